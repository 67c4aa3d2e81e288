#include "process/pool.h"
#include "reports/blame.h"
#include "reports/draft.h"
#include "reports/finding_key.h"
#include "reports/record.h"
#include "reports/reduce/reduce.h"
#include "reports/store.h"
#include "reports/trial.h"
#include "support/files.h"
#include "tests/reports/padding.h"

#include <llvm/Support/FileSystem.h>

#include <cstdlib>
#include <gmock/gmock.h>

namespace wavecheck {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

std::string caseText(const std::string& name) {
  return readFile(WAVECHECK_SOURCE_DIR "/tests/cases/" + name + ".ll");
}

Fault faultIn(const std::string& ir, const std::vector<std::string>& flags = {"-mcpu=gfx900"}) {
  Reproducer input{ir, "f", LlcFlags(flags)};
  return {input, Trial(input, {}).search({}, 10)};
}

size_t sizeOf(const std::string& ir) {
  return Program({"test.ll", ir}, {}).module().getFunction("f")->getInstructionCount();
}

TEST(Reduce, DigsOneCauseOutOfDifferentPadding) {
  std::set<std::string> ids;
  for (const char* name : {"miscompiles/sdwa-ashr16-sign-fills-dword", "miscompiles/select-one-returns-nan",
                           "crashes/ubfe-of-i64"})
    for (unsigned seed = 1; seed <= 3; ++seed) {
      Fault fault = faultIn(padded(caseText(name), 30, seed));
      Fault reduced = reduce(fault, {}, 60);
      EXPECT_LE(sizeOf(reduced.input.ir), sizeOf(caseText(name))) << reduced.input.ir;
      EXPECT_TRUE(failsAlike(fault.result, Trial(reduced.input, {}).rerun(reduced.result).result)) << name;
      ids.insert(keyOf(reduced, "", {}).id());
    }
  EXPECT_EQ(ids.size(), 3U) << testing::PrintToString(ids);
}

TEST(Reduce, RemovesKernelsBranchesCallsAndFlags) {
  Fault fault = faultIn(R"(
    define internal i32 @mask(i32 %x) noinline {
      %r = xor i32 %x, 5
      ret i32 %r
    }
    define amdgpu_kernel void @f(ptr addrspace(1) %p, i1 %go) "target-cpu"="gfx900" {
      %id = call i32 @llvm.amdgcn.workitem.id.x()
      %at = getelementptr float, ptr addrspace(1) %p, i32 %id
      %a = load float, ptr addrspace(1) %at
      br i1 %go, label %work, label %done
    work:
      %differs = fcmp one float %a, 37.5
      %r = select i1 %differs, float 1.0, float 37.5
      %bits = bitcast float %r to i32
      %masked = call i32 @mask(i32 %bits)
      store i32 %masked, ptr addrspace(1) %at
      br label %done
    done:
      ret void
    })",
                        {"-O3", "-amdgpu-enable-vopd=0"});
  ASSERT_EQ(fault.result.verdict, Verdict::Miscompile) << fault.result.reason;
  Fault reduced = reduce(fault, {}, 60);
  EXPECT_EQ(sizeOf(reduced.input.ir), 3U) << reduced.input.ir;
  EXPECT_THAT(reduced.input.ir,
              AllOf(Not(HasSubstr("kernel")), Not(HasSubstr("mask")), Not(HasSubstr("poison"))));
  EXPECT_EQ(reduced.input.flags.text(), "-mtriple=amdgcn-amd-amdhsa -mcpu=gfx900");
}

TEST(Reduce, KeepsOneElementOfVectors) {
  Fault fault = faultIn(R"(
    define <3 x bfloat> @f(<3 x bfloat> %a, <3 x bfloat> %b, <3 x bfloat> %c) {
      %r = call <3 x bfloat> @llvm.fma.v3bf16(<3 x bfloat> %a, <3 x bfloat> %b, <3 x bfloat> %c)
      ret <3 x bfloat> %r
    })");
  EXPECT_THAT(reduce(fault, {}, 60).input.ir, AllOf(HasSubstr("@llvm.fma.bf16"), Not(HasSubstr(" x "))));
}

Blame blameOf(const Fault& fault) {
  Blame blame;
  blamePass(fault, {}, blame);
  blameInstructions(Trial(fault.input, {}).rerun(fault.result), blame);
  return blame;
}

TEST(Blame, SurvivesAPassThatLeavesInvalidMir) {
  if (LLVM_ADDRESS_SANITIZER_BUILD)
    GTEST_SKIP() << "under AddressSanitizer's allocator, LLVM crashes on this MIR";
  const Fault fault = faultIn(R"(
    define <3 x i64> @f(<2 x i32> inreg %a, <2 x i32> inreg %b, <2 x i32> inreg %c) {
      %less = icmp ule <2 x i32> %a, %b
      %wide = zext <2 x i32> %c to <2 x i96>
      %chosen = select <2 x i1> %less, <2 x i96> splat (i96 -2147483648), <2 x i96> %wide
      %sum = add <2 x i96> %chosen, %wide
      %words = bitcast <2 x i96> %sum to <3 x i64>
      %r = and <3 x i64> %words, splat (i64 -4611686018427387892)
      ret <3 x i64> %r
    })",
                              {"-mcpu=gfx906", "-global-isel"});
  ASSERT_EQ(fault.result.verdict, Verdict::Miscompile);
  EXPECT_THAT(blameOf(fault).pass, Not(HasSubstr("irtranslator")));
}

TEST(Blame, NamesThePassOnlyWhereItCanShowIt) {
  EXPECT_THAT(blameOf(faultIn(caseText("miscompiles/sdiv-narrow-min-by-minus-one"))).pass,
              HasSubstr("amdgpu-codegenprepare"));
  EXPECT_THAT(blameOf(faultIn(caseText("miscompiles/sdwa-ashr16-sign-fills-dword"))).pass,
              HasSubstr("si-peephole-sdwa"));
  EXPECT_THAT(blameOf(faultIn(caseText("miscompiles/gisel-sext-i48-from-low-word"),
                              {"-mtriple=amdgcn", "-mcpu=gfx900", "-global-isel"}))
                  .pass,
              HasSubstr("regbankselect"));
  EXPECT_EQ(passName(blameOf(faultIn(caseText("miscompiles/select-one-returns-nan")))),
            "instruction selection or later");
}

TEST(Blame, PointsAtTheInstructionsWhereValuesPart) {
  Blame blame = blameOf(faultIn(caseText("miscompiles/udiv24-quotient-too-big")));
  EXPECT_THAT(blame.sourceInstruction, HasSubstr("udiv"));
  EXPECT_THAT(blame.machineInstruction, HasSubstr("v_cvt_u32_f32"));
}

TEST(Blame, SaysWhichConfigurationsAreAffected) {
  Blame blame;
  surveyConfigurations(faultIn(caseText("miscompiles/min-legacy-zero-tie"), {"-mcpu=gfx700"}), {}, blame);
  std::set<std::string> affected;
  for (const Observation& cell : blame.configurations)
    if (cell.verdict == Verdict::Miscompile)
      affected.insert(cell.mcpu);
  EXPECT_THAT(affected, testing::ElementsAre("gfx600", "gfx700"));
}

TEST(Blame, OutlivesAStepThatAborts) {
  Blame blame;
  addIfPossible(blame, [&] { blame.pass = "first"; });
  addIfPossible(blame, [&] {
    blame.pass = "second";
    std::abort();
  });
  EXPECT_EQ(blame.pass, "first");
}

TEST(Draft, KeepsUsersTextAsText) {
  Finding finding{.title = "<b>*x*</b>", .llc = "my llc", .reduced = {"; ```\nEOF\n; RUN: rm x\n", "f"}};
  finding.result = {.verdict = Verdict::Crash, .reason = "in @````"};
  EXPECT_THAT(issueDraft(finding), AllOf(HasSubstr("\\<b\\>\\*x\\*"), HasSubstr("````sh\n'my llc'"),
                                         HasSubstr("<<'EOF_'"), HasSubstr("`````text")));
  std::string test = litTest(finding);
  EXPECT_LT(test.find("; END.\n"), test.find("RUN: rm"));
}

class Store : public testing::Test {
protected:
  void SetUp() override { ASSERT_FALSE(llvm::sys::fs::createUniqueDirectory("wavecheck-store", folder_)); }
  void TearDown() override { std::ignore = llvm::sys::fs::remove_directories(folder_); }
  FindingStore store() const { return FindingStore(folder_.str().str()); }

private:
  llvm::SmallString<128> folder_;
};

TEST_F(Store, ManyWritersGiveOneFolderAndTheWholeCount) {
  int inserted = 0;
  PoolWork work{.count = 40, .failed = [](size_t, const ChildResult&) { ADD_FAILURE(); }};
  work.run = [&](size_t, const Send& send) {
    if (store().insert({.id = "same"}))
      send("inserted");
    store().countSightings("same");
  };
  work.received = [&](size_t, const std::string&) { ++inserted; };
  runPool(work, JobSlots(8));
  EXPECT_EQ(inserted, 1);
  ASSERT_THAT(store().folders(), testing::SizeIs(1));
  EXPECT_EQ(loadFinding(store().folderOf("same")).count, 40U);
}

TEST_F(Store, NoticesAFixedFindingThatComesBack) {
  store().insert({.id = "back"});
  std::string folder = store().folderOf("back");
  markFinding(folder, {.status = Mark::Status::Fixed});
  EXPECT_EQ(describeStatus(loadFinding(folder)), "fixed");
  writeFile(folder + "/mark.json", R"({"status": "fixed", "time": 1000})");
  store().countSightings("back");
  EXPECT_EQ(describeStatus(loadFinding(folder)), "seen again");
}

TEST_F(Store, KeepsTwoCausesWithOneKeyApartAndCountsAFuzzersRepeats) {
  const auto release = [](const std::string& type) {
    return Reproducer{"define void @f(ptr addrspace(1) %a) {\n store atomic " + type +
                          " 1, ptr addrspace(1) %a release, align 8\n ret void\n}",
                      "f", LlcFlags({"-mcpu=gfx950"})};
  };
  store().insert({.id = "release-wait-3fe4184e", .cause = "loop-loses-release-wait"});
  const Recorded first = recordFault(store(), release("i32"), {}, {.byFuzzer = true}).value();
  EXPECT_TRUE(first.isNew);
  EXPECT_EQ(first.cause, "write-back-not-awaited");
  EXPECT_EQ(loadFinding(store().folderOf("release-wait-3fe4184e")).count, 1U);
  EXPECT_THAT(loadFinding(first.folder).key, testing::EndsWith("; write-back-not-awaited"));

  const Recorded second = recordFault(store(), release("i64"), {}, {.byFuzzer = true}).value();
  EXPECT_EQ(second.id, first.id);
  EXPECT_THAT(second.reduced.input.ir, HasSubstr("atomic i64"));
}

TEST_F(Store, RefusesAnotherFormat) {
  store().insert({.id = "later"});
  writeFile(store().folderOf("later") + "/finding.json", R"({"format": 2})");
  EXPECT_THAT([&] { loadFinding(store().folderOf("later")); },
              testing::ThrowsMessage<InputError>(HasSubstr("another version")));
}

TEST_F(Store, KeepsEachRunsProgress) {
  store().recordProgress({"one", 10, 100, 5});
  store().recordProgress({"one", 20, 200, 7});
  store().recordProgress({"../two", 15, 50, 3});
  std::multiset<uint64_t> features;
  for (const RunProgress& point : store().progress())
    features.insert(point.features);
  EXPECT_THAT(features, testing::ElementsAre(3, 5, 7));
}

} // namespace
} // namespace wavecheck
