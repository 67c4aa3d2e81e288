#include "fuzzers/campaign/avoidance.h"
#include "fuzzers/campaign/board.h"
#include "fuzzers/campaign/corpus.h"
#include "fuzzers/campaign/findings.h"
#include "fuzzers/campaign/samples.h"
#include "fuzzers/campaign/slurm.h"
#include "fuzzers/campaign/triage.h"
#include "fuzzers/ir_text.h"
#include "process/child.h"
#include "reports/store.h"
#include "support/files.h"
#include "tests/fuzzers/scratch.h"

#include <llvm/Support/FileSystem.h>

#include <gmock/gmock.h>

#include <csignal>
#include <sched.h>
#include <sys/mount.h>

namespace wavecheck {
namespace {

using Shelf = CampaignFolder::Shelf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

using Folder = InScratchFolder;

TEST_F(Folder, RefusesAnotherFormat) {
  writeFile(scratch + "/campaign.txt", "wavecheck-campaign 2\n");
  EXPECT_THAT([&] { CampaignFolder{scratch}; },
              testing::ThrowsMessage<InputError>(HasSubstr("campaign.txt:1")));
}

TEST_F(Folder, MinimizingKeepsEveryFeatureInSmallEntries) {
  const CampaignFolder folder(scratch);
  const auto add = [&](const char* name, const char* stamp, const std::vector<Feature>& features) {
    FuzzInput entry{.ir = name};
    recordFeatures(entry, stamp, features);
    folder.write(Shelf::Corpus, name, entry);
  };
  add("a", "one", {1, 2});
  add("bb", "one", {3});
  add("covered", "one", {1, 3});
  add("large-but-needed", "one", {2, 4});
  add("other-compiler", "two", {1});
  EXPECT_EQ(folder.minimizeCorpus(), 4);
  EXPECT_THAT(folder.list(Shelf::Corpus), ElementsAre("a", "bb", "large-but-needed", "other-compiler"));
}

TEST_F(Folder, NewEntriesUnseatOldOnesAndAllStayOnDisk) {
  const CampaignFolder folder(scratch);
  const std::shared_ptr<Board> board = Board::make();
  const Configurations configurations({}, linkedRelease);
  Corpus corpus(folder, *board, configurations, "stamp", [](std::string_view) { return true; }, 2);
  for (Feature feature = 0; feature < 5; ++feature)
    corpus.admit({LlcFlags({"-mcpu=gfx900"}), "entry " + std::to_string(feature)}, {feature});
  EXPECT_EQ(corpus.offers.size(), 2U);
  EXPECT_THAT((std::vector{corpus.entryIn(0).ir, corpus.entryIn(1).ir}), testing::Contains("entry 4"));
  EXPECT_EQ(corpus.entryIn(2).ir, "");
  EXPECT_EQ(folder.list(Shelf::Corpus).size(), 5U);
}

TEST(RecordedFeatures, HoldOnlyForTheirCompilerAndIfIntact) {
  FuzzInput entry;
  recordFeatures(entry, "one", {1, 0xabc});
  EXPECT_THAT(*recordedFeatures(entry, "one"), ElementsAre(1, 0xabc));
  EXPECT_FALSE(recordedFeatures(entry, "two"));
  entry.notes["features"] = "1 fffffff";
  EXPECT_FALSE(recordedFeatures(entry, "one"));
}

TEST_F(Folder, TriagePutsTheUnfamiliarFirstAndDropsTheExplained) {
  const CampaignFolder folder(scratch);
  const Symptoms fused{.operations = {"fma.bf16"}, .mnemonics = {"v_fma_f32"}};
  const Symptoms repeat{.operations = {"fma.bf16", "fneg.bf16"}, .mnemonics = {"v_fma_f32", "v_xor_b32"}};
  Triage triage(folder, "stamp");
  EXPECT_FALSE(triage.add({.ir = "repeat"}, repeat));
  triage.add({.ir = "alike"}, {.operations = {"fma.f16"}, .mnemonics = {"v_fma_f32"}});
  triage.add({.ir = "unlike, and longer"}, {.operations = {"or.i64"}, .mnemonics = {"v_or_b32"}});
  EXPECT_EQ(triage.next()->input.ir, "alike");
  triage.learn("id", {.ir = "fused"}, fused);
  EXPECT_EQ(triage.next()->input.ir, "unlike, and longer");
  EXPECT_THAT(folder.list(Shelf::Pending), SizeIs(2));

  Triage resumed(folder, "stamp");
  resumed.refresh();
  resumed.adoptPending([](std::string_view) { return true; });
  EXPECT_EQ(resumed.add({.ir = "again"}, repeat), "id");
  EXPECT_EQ(resumed.next()->input.ir, "unlike, and longer");

  Triage withAnotherCompiler(folder, "other");
  withAnotherCompiler.refresh();
  EXPECT_FALSE(withAnotherCompiler.add({.ir = "again"}, repeat));
}

TEST_F(Folder, KeepsOneSampleForEachReasonWhateverItQuotes) {
  const CampaignFolder folder(scratch);
  Samples samples(folder, linkedRelease);
  for (const char* reason : {"undefined at `udiv`, line 3", "undefined at `load`, line 14", "recursion"})
    samples.keepUnjudged({}, {.verdict = Verdict::Inconclusive, .reason = reason});
  EXPECT_EQ(folder.list(Shelf::Samples).size(), 2U);
}

TEST_F(Folder, TriageSharesTheTimeBetweenProgramsAndSmallFunctions) {
  const CampaignFolder folder(scratch);
  Triage triage(folder, "stamp");
  for (const char* name : {"a", "bb", "ccc"})
    triage.add({.ir = name}, {.operations = {"add.i32"}});
  for (const char* name : {"program", "longer program"})
    triage.add({.ir = name}, {.operations = {"+if", "br"}});
  for (const char* name : {"program", "a", "bb", "longer program", "ccc"}) {
    EXPECT_EQ(triage.next()->input.ir, name);
    triage.finishNext(triage.next()->symptoms.isOfProgram() ? 2 : 1);
  }
}

TEST_F(Folder, TriageKnowsAHazardByItsRuleAlone) {
  const CampaignFolder folder(scratch);
  Triage triage(folder, "stamp");
  triage.learn("value", {.ir = "value"}, {.operations = {"or.i32"}});
  EXPECT_FALSE(triage.add({.ir = "first"}, {.hazard = "valu-dpp", .operations = {"or.i32"}}));
  triage.learn("hazard", {.ir = "hazard"}, {.hazard = "valu-dpp", .operations = {"and.i32"}});

  Triage resumed(folder, "stamp");
  resumed.refresh();
  EXPECT_EQ(resumed.add({.ir = "second"}, {.hazard = "valu-dpp", .operations = {"xor.i64"}}), "hazard");
  EXPECT_FALSE(resumed.add({.ir = "third"}, {.operations = {"and.i32"}}));
}

TEST_F(Folder, TriageSuspectsATypeThatHasFailedTwice) {
  const CampaignFolder folder(scratch);
  Triage triage(folder, "stamp");
  triage.add({.ir = "third"},
             {.operations = {"smax.i<64"}, .mnemonics = {"v_cmp"}, .emulatedTypes = {"i<64"}});
  for (const char* operation : {"sext.i<64", "ashr.i<64"}) {
    EXPECT_LT(triage.next()->familiarity, Triage::familiar);
    triage.learn(operation, {.ir = operation}, {.operations = {operation}, .emulatedTypes = {"i<64"}});
  }
  EXPECT_GE(triage.next()->familiarity, Triage::familiar);
}

TEST_F(Folder, FailuresCannotFillTheDisk) {
  const CampaignFolder folder(scratch);
  Triage triage(folder, "stamp");
  for (size_t count = 0; count < 3 * Triage::mostPending; ++count)
    triage.add({.ir = std::to_string(count)}, {});
  EXPECT_THAT(folder.list(Shelf::Pending), SizeIs(Triage::mostPending));
}

TEST(Board, CountsEachFeatureOnceAndKnowsTheRareOnes) {
  const std::shared_ptr<Board> board = Board::make();
  EXPECT_TRUE(board->mark({1, 2}));
  EXPECT_FALSE(board->mark({1}));
  EXPECT_EQ(board->features, 2);
  EXPECT_GT(board->rarityOf({2}), board->rarityOf({1}));
}

TEST(Avoidance, ThinsOutWhatFailsOften) {
  Avoidance avoidance;
  const Target dag;
  for (int round = 0; round < 1000; ++round) {
    if (round < 10)
      avoidance.record({"add.i32", "fma.bf16"}, dag, false);
    avoidance.record({"add.i32"}, dag, true);
  }
  EXPECT_EQ(avoidance.percentToKeep({"fma.bf16", "xor.i32"}, dag), 3);
  EXPECT_EQ(avoidance.percentToKeep({"add.i32"}, dag), 100);
  EXPECT_EQ(avoidance.percentToKeep({"fma.bf16"}, {.globalISel = true}), 100);
}

TEST(Avoidance, ThinsOutOperationsThatFailOnlyTogether) {
  Avoidance avoidance;
  avoidance.suspect({"add.i32", "mul.i32"});
  for (int round = 0; round < 1000; ++round) {
    if (round < 10)
      avoidance.record({"add.i32", "mul.i32"}, {}, false);
    avoidance.record({round % 2 ? "add.i32" : "mul.i32"}, {}, true);
  }
  EXPECT_EQ(avoidance.percentToKeep({"add.i32", "and.i32", "mul.i32"}, {}), 3);
  EXPECT_EQ(avoidance.percentToKeep({"and.i32", "mul.i32"}, {}), 100);
}

TEST_F(Folder, BaselineIsTheFirstWordOfEachLine) {
  writeFile(scratch + "/known.txt", "\xef\xbb\xbf# Known\r\nabc  reported\r\n\r\n  def");
  EXPECT_THAT(readBaseline(scratch + "/known.txt"), ElementsAre("abc", "def"));
}

TEST(Slurm, ScriptKeepsWordsWholeAndGivesEachTaskASeed) {
  const JobArray array{
      .command = {"/bin/echo", "a  b", "$(false)"}, .folder = "/100%", .tasks = 4, .seconds = 61, .seed = 10};
  EXPECT_THAT(sbatchArguments(array),
              testing::IsSupersetOf({"--array=0-3", "--time=4", "--output=/100%%/slurm/%A_%a.log"}));
  EXPECT_EQ(runProgram({"/usr/bin/env", "SLURM_ARRAY_TASK_ID=3", "sh"}, batchScript(array), {}).output,
            "a  b $(false) --seed=13\n");
}

class Campaign : public InScratchFolder {
protected:
  /// Starts from one miscompile, so that there soon is a finding to lose.
  CampaignOptions options(uint64_t functions) const {
    CampaignOptions options{.folder = scratch, .flags = LlcFlags({"-mcpu=gfx900", "-O2", "-global-isel=0"})};
    options.seeds = builtInSeeds();
    options.seeds.emplace_back(miscompiled);
    options.functions = functions;
    options.solverShare = options.programShare = 0;
    return options;
  }

  static CampaignStatus run(const CampaignOptions& options) {
    return runCampaign(options, [](const CampaignStatus&) {});
  }

  std::vector<std::string> storedIds() const {
    std::vector<std::string> ids;
    for (const std::string& folder : FindingStore(scratch).folders())
      ids.push_back(loadFinding(folder).id);
    return ids;
  }
};

TEST_F(Campaign, StoresFindingsAndResumes) {
  const CampaignStatus first = run(options(200));
  EXPECT_THAT(first.error, IsEmpty());
  EXPECT_GE(first.functions, 200);
  EXPECT_GT(first.corpus, builtInSeeds().size());
  ASSERT_THAT(first.findings, testing::Not(IsEmpty()));
  EXPECT_TRUE(readBaseline(scratch).contains(first.findings[0].cause));

  const CampaignStatus second = run(options(1));
  EXPECT_GE(second.features, first.features);
  EXPECT_GE(second.findings.size(), first.findings.size());
}

TEST_F(Campaign, KeepsAFaultOfSelectionDagThatShowedAfterASilentFallback) {
  const std::string llc = scratch + "/llc";
  writeFile(llc,
            "#!/bin/sh\ncase \"$*\" in *-global-isel*) echo 'error: declined' >&2; exit 1;; esac\nexec " +
                Compiler().command() + " \"$@\"\n");
  ASSERT_FALSE(llvm::sys::fs::setPermissions(llc, llvm::sys::fs::owner_all));
  const CampaignOptions external{.folder = scratch + "/out", .compiler = Compiler(llc)};
  const std::optional<StoredFinding> stored = storeFinding(
      CampaignFolder(external.folder), {LlcFlags({"-mcpu=gfx900", "-global-isel"}), miscompiled}, external);
  ASSERT_TRUE(stored);
  EXPECT_FALSE(stored->reduced.flags.globalISel());
  EXPECT_TRUE(stored->isKnown);
}

TEST_F(Campaign, ChecksWholeProgramsAndAccountsForItsTime) {
  CampaignOptions whole = options(140);
  whole.programShare = 0.9;
  whole.reduce = false;
  const CampaignStatus status = run(whole);
  EXPECT_GT(status.programs, 0);
  EXPECT_NEAR(llvm::sum_of(status.shares), 1, 1e-6);
  EXPECT_GT(status.shares[static_cast<size_t>(Activity::Compiling)], 0.1);
  EXPECT_GT(status.shares[static_cast<size_t>(Activity::Checking)], 0.01);
  // Resuming reads their recipes back.
  whole.functions = 1;
  EXPECT_THAT(run(whole).error, IsEmpty());
}

TEST_F(Campaign, WithoutFeedbackKeepsOnlySeeds) {
  CampaignOptions blind = options(150);
  blind.feedback = blind.reduce = false;
  EXPECT_LE(run(blind).corpus, blind.seeds.size());
}

TEST_F(Campaign, GivesTheSolverItsShare) {
  CampaignOptions proving = options(150);
  proving.reduce = false;
  proving.solverShare = 1;
  proving.solverSeconds = 0.2;
  CampaignStatus status = run(proving);
  EXPECT_GT(status.solverRuns, 0);
  EXPECT_GT(status.verdicts[Verdict::Proved], 0);
}

TEST_F(Campaign, ReplacesAKilledWorker) {
  CampaignOptions dying = options(200);
  dying.reduce = false;
  dying.observe = [&](const FuzzInput&) {
    if (!llvm::sys::fs::create_directory(scratch + "/died", /*IgnoreExisting=*/false))
      raise(SIGKILL);
  };
  const CampaignStatus status = run(dying);
  EXPECT_EQ(status.restarts, 1);
  EXPECT_GE(status.functions, 200);
}

TEST_F(Campaign, StopsCleanlyOnInterrupt) {
  const CampaignStatus status = runCampaign(options(0), [](const CampaignStatus&) { raise(SIGINT); });
  EXPECT_THAT(status.error, IsEmpty());
  EXPECT_EQ(status.restarts, 0);
}

TEST_F(Campaign, SurvivesBeingKilledAtRandomMoments) {
  Dice dice(1);
  std::vector<std::string> stored;
  for (int round = 0; round < 5; ++round) {
    const pid_t campaign = startChild([&] { run(options(0)); });
    usleep(dice.between(100'000, 1'200'000));
    kill(campaign, SIGKILL);
    awaitChild(campaign);
    EXPECT_THAT(storedIds(), testing::IsSupersetOf(stored));
    stored = storedIds();
  }
  EXPECT_THAT(run(options(150)).error, IsEmpty());
  EXPECT_THAT(storedIds(), testing::AllOf(testing::IsSupersetOf(stored), testing::Not(IsEmpty())));
}

TEST_F(Campaign, StopsOnAFullDiskAndResumesOnceThereIsRoom) {
  // A small file system that only this child sees.
  const ChildResult child = runIsolated(
      [&]() -> std::string {
        if (unshare(CLONE_NEWNS) != 0 || mount("none", "/", nullptr, MS_REC | MS_PRIVATE, nullptr) != 0 ||
            mount("none", scratch.c_str(), "tmpfs", 0, "size=640k") != 0)
          return "cannot mount";
        const std::string error = run(options(0)).error;
        const std::vector<std::string> stored = storedIds();
        mount("none", scratch.c_str(), "tmpfs", MS_REMOUNT, "size=64m");
        const bool resumed = run(options(50)).error.empty();
        const bool kept = !stored.empty() && testing::Value(storedIds(), testing::IsSupersetOf(stored));
        return error + (resumed ? ", resumed" : "") + (kept ? ", kept" : "");
      },
      {.memoryBytes = 0});
  if (child.output == "cannot mount")
    GTEST_SKIP() << "this user may not mount a file system";
  EXPECT_THAT(child.output, testing::EndsWith("No space left on device, resumed, kept")) << child.errors;
}

} // namespace
} // namespace wavecheck
