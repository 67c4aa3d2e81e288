#include "tests/cases/cases.h"
#include "tests/cli/harness.h"

namespace wavecheck {

void PrintTo(const Expectation& expectation, std::ostream* out) { *out << expectation.name; }

namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

const std::string adds = "define i32 @add(i32 %a, i32 %b) {\n  %r = add i32 %a, %b\n  ret i32 %r\n}\n";
const std::string subtracts = "define i32 @sub(i32 %a, i32 %b) {\n  %r = sub i32 %a, %b\n  ret i32 %r\n}\n";
const std::string wrongAdd = "add:\n s_waitcnt 0\n v_or_b32 v0, v0, v1\n s_setpc_b64 s[30:31]\n";

class Cases : public EndToEnd, public testing::WithParamInterface<Expectation> {};

TEST_P(Cases, GetTheVerdictInTheirHeader) {
  const Expectation& expectation = GetParam();
  if (findTool(expectation.llc).empty())
    GTEST_SKIP() << expectation.llc << " is not installed";
  Words words =
      Words{"verify", "--json", "--function=f", "--timeout=60", expectation.path} + expectation.flags;
  if (expectation.llc != "llc-22")
    words.push_back("--llc=" + expectation.llc);
  const auto compile = [&](const std::string& ir) {
    return execute(Words{findTool(expectation.llc)} + expectation.flags, ir).output;
  };
  if (expectation.key.ends_with("-asm"))
    words.push_back("--asm=" + expectation.assemblyPath());
  else if (expectation.key.starts_with("refute") || expectation.key == "unproved-edit")
    words.push_back("--asm=" + write("planted.s", expectation.offeredCode(compile)));
  // These need no proof, and some would take the whole time.
  if (expectation.acceptedVerdicts().size() > 1)
    words.emplace_back("--timeout=1");

  Finished run = wavecheck(words);
  const Words accepted = expectation.acceptedVerdicts();
  ASSERT_THAT(run.column("verdict"), ElementsAre(testing::AnyOfArray(accepted))) << run.output << run.errors;
  if (std::string replay = run.column("replay")[0]; !replay.empty() && accepted == Words{"miscompile"})
    EXPECT_THAT(paste(replay + " --json").column("verdict"), ElementsAre("miscompile")) << replay;
}

std::string nameOf(const testing::TestParamInfo<Expectation>& info) { return info.param.name; }
INSTANTIATE_TEST_SUITE_P(Allowed, Cases, testing::ValuesIn(expectationsIn("allowed")), nameOf);
INSTANTIATE_TEST_SUITE_P(Calls, Cases, testing::ValuesIn(expectationsIn("calls")), nameOf);
INSTANTIATE_TEST_SUITE_P(Crashes, Cases, testing::ValuesIn(expectationsIn("crashes")), nameOf);
INSTANTIATE_TEST_SUITE_P(NewerLlvm, Cases, testing::ValuesIn(expectationsIn("newer-llvm")), nameOf);
INSTANTIATE_TEST_SUITE_P(FalseAlarms, Cases, testing::ValuesIn(expectationsIn("false-alarms")), nameOf);
INSTANTIATE_TEST_SUITE_P(FalseProofs, Cases, testing::ValuesIn(expectationsIn("false-proofs")), nameOf);
INSTANTIATE_TEST_SUITE_P(Matrices, Cases, testing::ValuesIn(expectationsIn("matrices")), nameOf);
INSTANTIATE_TEST_SUITE_P(Miscompiles, Cases, testing::ValuesIn(expectationsIn("miscompiles")), nameOf);
INSTANTIATE_TEST_SUITE_P(NearMisses, Cases, testing::ValuesIn(expectationsIn("near-misses")), nameOf);
INSTANTIATE_TEST_SUITE_P(Pieces, Cases, testing::ValuesIn(expectationsIn("pieces")), nameOf);
INSTANTIATE_TEST_SUITE_P(Planted, Cases, testing::ValuesIn(expectationsIn("planted")), nameOf);
INSTANTIATE_TEST_SUITE_P(Shaders, Cases, testing::ValuesIn(expectationsIn("shaders")), nameOf);
INSTANTIATE_TEST_SUITE_P(WorkGroups, Cases, testing::ValuesIn(expectationsIn("work-groups")), nameOf);
INSTANTIATE_TEST_SUITE_P(Proofs, Cases, testing::ValuesIn(expectationsIn("proofs")), nameOf);

using Verify = EndToEnd;

TEST_F(Verify, StandsInForLlc) {
  Finished run = wavecheck({"verify", "-mtriple", "amdgcn",
                            "@" + write("flags", "--mcpu=fiji\n-verify-machineinstrs"), "-o", path("out.s")},
                           adds + subtracts);
  EXPECT_EQ(run.code, 0);
  EXPECT_THAT(run.output, AllOf(HasSubstr("proved       @add"), HasSubstr("2 checks: 2 proved")));
  EXPECT_EQ(readFile(path("out.s")),
            execute({findTool("llc-22"), "-mtriple=amdgcn", "-mcpu=fiji"}, adds + subtracts).output);
}

TEST_F(Verify, ReadsFoldersAndBitcodeInOrder) {
  makeFolder(path("in/deeper"));
  write("in/b.ll", adds + subtracts);
  write("in/notes.txt", "not IR");
  write("in/deeper/a.bc", execute({findTool("llvm-as-22")}, subtracts).output);
  Finished run = wavecheck({"verify", "--json", "-j4", "-mcpu=gfx900", path("in")});
  EXPECT_THAT(run.column("function"), ElementsAre("add", "sub", "sub"));
  EXPECT_THAT(run.column("file"), ElementsAre(path("in/b.ll"), path("in/b.ll"), path("in/deeper/a.bc")));
  EXPECT_THAT(run.column("verdict"), Each("proved"));
}

TEST_F(Verify, ReadsFilesAsWindowsSavesThem) {
  std::string file = write(
      "caf\xc3\xa9 1.ll",
      "\xef\xbb\xbf; RUN: llc -mcpu=gfx900 \\\r\n; RUN: %s\r\ndefine i32 @f(i32 %a) {\r\n  ret i32 %a\r\n}");
  for (const Words& compiler : {Words{}, Words{"--llc=llc-22"}})
    EXPECT_THAT(wavecheck(Words{"verify", "--json", "--run-lines", file} + compiler).column("verdict"),
                ElementsAre("proved"));
}

TEST_F(Verify, TakesConfigurationsFromRunLines) {
  std::string file = write("test.ll", "; RUN: llc -mcpu=tahiti < %s | FileCheck %s\n"
                                      "; RUN: llc -mcpu=gfx900 -stop-after=finalize-isel -o - %s\n"
                                      "; RUN: llc -mtriple=r600 < %s\n"
                                      "; RUN: llc -no-such-flag < %s\n"
                                      "; RUN: llc -mcpu=gfx1251 < %s\n"
                                      "; RUN: touch '" +
                                          path("touched") + "'\n" + adds);
  Finished run = wavecheck({"verify", "--json", "--run-lines", file});
  EXPECT_EQ(run.code, 0);
  EXPECT_THAT(run.column("mcpu"), ElementsAre("tahiti", "gfx900", "gfx1251"));
  EXPECT_THAT(run.column("verdict"), ElementsAre("proved", "proved", "unsupported"));
  EXPECT_THAT(run.errors,
              AllOf(HasSubstr(":2: carrying on"), HasSubstr(":3: RUN line not used: it is for r600"),
                    HasSubstr(":4: RUN line not used: unknown flag"), HasSubstr(":6: RUN line not used")));
  EXPECT_FALSE(llvm::sys::fs::exists(path("touched")));
}

TEST_F(Verify, OneCrashCostsOneVerdict) {
  std::string file = write("test.ll", adds + readFile(casePath("crashes/ubfe-of-i64")) + subtracts);
  for (const Words& compiler : {Words{}, Words{"--llc=llc-22"}}) {
    Finished run = wavecheck(Words{"verify", "--json", "-mcpu=gfx900", file} + compiler);
    EXPECT_EQ(run.code, 1);
    EXPECT_THAT(run.column("verdict"), ElementsAre("proved", "crash", "proved"));
  }
}

TEST_F(Verify, GivesNoVerdictOnAFunctionThatTheCompilerRemoves) {
  std::string ir = "define internal void @gone() alwaysinline { ret void }\n"
                   "define void @\"a \\22b\"() { call void @gone() ret void }";
  Finished run = wavecheck({"verify", "--json"}, ir);
  EXPECT_THAT(run.column("function"), ElementsAre("a \"b"));
  EXPECT_THAT(run.errors, HasSubstr("no code for @gone"));
}

TEST_F(Verify, CallsAHangACrash) {
  std::string llc =
      write("llc", "#!/bin/sh\n[ \"$1\" = --version ] && exec llc-22 --version\nwhile :; do :; done\n");
  ASSERT_FALSE(llvm::sys::fs::setPermissions(llc, llvm::sys::fs::owner_all));
  Finished run = wavecheck({"verify", "--json", "--llc", llc, "--compile-timeout=0.1"}, adds);
  EXPECT_THAT(run.column("verdict"), ElementsAre("crash"));
  EXPECT_THAT(run.column("reason"), ElementsAre(HasSubstr("in time")));
}

TEST_F(Verify, ShowsAMiscompile) {
  Finished run =
      wavecheck({"verify", "-mcpu=gfx900", "--asm", write("wrong.s", wrongAdd), write("test.ll", adds)});
  EXPECT_EQ(run.code, 1);
  EXPECT_THAT(run.output, AllOf(HasSubstr("miscompile   @add"), HasSubstr("expected"), HasSubstr("v_or_b32"),
                                HasSubstr("replay: wavecheck run")));
}

TEST_F(Verify, RequiresAVerdict) {
  EXPECT_EQ(wavecheck({"verify", "--no-prove", "--require=tested"}, adds).code, 0);
  EXPECT_EQ(wavecheck({"verify", "--no-prove", "--require=proved"}, adds).code, 1);
  EXPECT_EQ(wavecheck({"verify", "--require=proved"}, adds).code, 0);
}

TEST_F(Verify, ShowsOnlyWhatGotWorseThanABaseline) {
  Words command = {"verify", "--json", "-mcpu=gfx900", write("test.ll", adds)};
  Words broken = command + Words{"--asm", write("wrong.s", wrongAdd)};
  Words good = {"--baseline", write("good.jsonl", wavecheck(command).output)};
  Words bad = {"--baseline", write("bad.jsonl", wavecheck(broken).output)};
  EXPECT_THAT(wavecheck(broken + good).column("baseline"), ElementsAre("proved"));
  EXPECT_EQ(wavecheck(broken + good).code, 1);
  for (const Words& words : {command + good, command + bad, broken + bad}) {
    Finished run = wavecheck(words);
    EXPECT_EQ(run.output, "");
    EXPECT_EQ(run.code, 0);
  }
}

TEST_F(Verify, ABadFileLosesNoOther) {
  Finished run = wavecheck(
      {"verify", "--json", write("bad.ll", "\n\nnonsense"), path("missing.ll"), write("good.ll", adds)});
  EXPECT_EQ(run.code, 2);
  EXPECT_THAT(run.column("verdict"), ElementsAre("proved"));
  EXPECT_THAT(run.errors, AllOf(HasSubstr("bad.ll:3: "), HasSubstr("missing.ll: No such file")));
}

TEST_F(Verify, BadUsageGetsOneLineAndStatusTwo) {
  std::string file = write("test.ll", adds);
  const std::pair<Words, const char*> table[] = {
      {{}, "no command"},
      {{"prove"}, "unknown command 'prove'"},
      {{"verify", file, "-mcpu=gfx9000"}, "unknown processor 'gfx9000'"},
      {{"verify", file, "-mcpu=gfx9000", "--llc=llc-22"}, "unknown processor 'gfx9000'"},
      {{"verify", file, "-mattr=+nothing"}, "unknown feature 'nothing'"},
      {{"verify", file, "--frobnicate"}, "unknown flag -frobnicate"},
      {{"verify", file, "--frobnicate", "--llc=llc-22"}, "unknown flag -frobnicate"},
      {{"verify", file, "-fp-contract=maybe"}, "maybe"},
      {{"verify", file, "-mtriple=x86_64"}, "not an AMDGPU triple"},
      {{"verify", file, "--llc=/no/such/llc"}, "no such program"},
      {{"verify", file, "--llc=/bin/true"}, "not an llc"},
      {{"verify", file, "--timeout=soon"}, "'soon' is not a number"},
      {{"verify", file, "-j0"}, "-j must be"},
      {{"verify", file, "--require=crash"}, "--require takes"},
      {{"verify", file, "--function=absent"}, "no function @absent"},
      {{"verify", file, "--asm", write("bad.s", "add:\n v_add_u32 v0, v[3:\n")}, "bad.s:2"},
      {{"verify", file, "--baseline", file}, "test.ll:1"},
      {{"verify", write("wide.ll", "\xff\xfe"
                                   "d")},
       "UTF-16"},
      {{"run", file, "1"}, "(i32 %a, i32 %b)"},
      {{"run", file, "1", "4294967296"}, "'4294967296' is not a number that fits"},
      {{"reduce", file}, "--dir is required"},
      {{"report", path("nowhere")}, "no such folder"}};
  for (const auto& [words, cause] : table) {
    Finished run = wavecheck(words);
    EXPECT_EQ(run.code, 2) << cause;
    EXPECT_THAT(run.errors, HasSubstr(cause));
    EXPECT_EQ(llvm::StringRef(run.errors).count('\n'), 1U) << run.errors;
  }
}

TEST_F(Verify, EveryCommandHasHelp) {
  for (const char* command : {"verify", "run", "reduce", "replay", "report", "mark"}) {
    EXPECT_THAT(wavecheck({"--help"}).output, HasSubstr(std::string("\n  ") + command + " "));
    EXPECT_THAT(wavecheck({command, "--help"}).output,
                testing::StartsWith(std::string("Usage: wavecheck ") + command));
  }
}

using Replays = EndToEnd;

TEST_F(Replays, TakeNumbersBitsAndVectors) {
  std::string file = write("test.ll", "define <2 x half> @f(<2 x half> %a, <2 x half> %b) {\n"
                                      "  %r = fmul <2 x half> %a, %b\n  ret <2 x half> %r\n}\n");
  for (const char* processor : {"-mcpu=gfx700", "-mcpu=gfx900"}) {
    Finished run = wavecheck({"run", processor, file, "-1.5,0x4000", "2", "--json"});
    EXPECT_THAT(run.column("verdict"), ElementsAre("tested"));
    EXPECT_THAT(run.column("actual"), ElementsAre(HasSubstr("<0xc200, 0x4400>")));
  }
}

using Choices = EndToEnd;

TEST_F(Choices, DoNotExcuseAStoreToAnotherElementOfAFormattedBuffer) {
  const std::string file = write("f.ll", R"(define amdgpu_cs void @f(<4 x i32> inreg %buffer) {
    %index = call i32 @llvm.amdgcn.struct.buffer.atomic.add(i32 1, <4 x i32> %buffer, i32 0, i32 0, i32 0, i32 0)
    call void @llvm.amdgcn.struct.buffer.store.format(<4 x i32> %buffer, <4 x i32> %buffer, i32 %index, i32 0, i32 0, i32 0)
    ret void
  })");
  EXPECT_THAT(wavecheck({"verify", "--json", "--no-prove", "-mtriple=amdgcn--", "-global-isel", file})
                  .column("reason"),
              ElementsAre(HasSubstr("rests on atomic-out-of-range")));
}

TEST_F(Choices, OfAnUnwrittenScalarOutputAreNamedInTheVerdict) {
  const std::string file =
      write("f.ll", R"(define i32 @f() { %r = call i32 asm "; def $0", "=s"() ret i32 %r })");
  EXPECT_THAT(wavecheck({"verify", "--json", "-mcpu=gfx900", file}).column("assumes"),
              ElementsAre(HasSubstr("lanes-choose-alike")));
}

using Order = EndToEnd;

TEST_F(Order, IsDoubtedWhereAnAccessPassesAnAcquireOrARelease) {
  for (const std::string name : {"load-before-acquire", "store-after-lds-release"}) {
    const std::string file = casePath("false-proofs/" + name);
    const Words command = {"verify", "--json", "-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx900", file};
    EXPECT_THAT(wavecheck(command).column("verdict"), ElementsAre("proved"));
    Finished wrong = wavecheck(command + Words{"--asm=" + file.substr(0, file.size() - 2) + "s"});
    EXPECT_THAT(wrong.column("verdict"), ElementsAre("inconclusive"));
    EXPECT_THAT(wrong.column("method"), ElementsAre("order"));
  }
}

TEST_F(Replays, SwitchEveryLaneOnForAMatrix) {
  const Words command = {"run", "--json", "-mcpu=gfx942", casePath("matrices/mfma-broadcasts-other-block"),
                         "1",   "2"};
  EXPECT_THAT(wavecheck(command).column("verdict"), ElementsAre("tested"));
  EXPECT_THAT(wavecheck(command + Words{"--set=exec=1"}).column("verdict"), ElementsAre("undefined"));
}

TEST_F(Replays, TakeAValueForEachLane) {
  Words command = {"run", "-mcpu=gfx900", casePath("miscompiles/divergent-shl-add-on-salu")};
  EXPECT_EQ(wavecheck(command + Words{"1", "3"}).code, 0);
  EXPECT_EQ(wavecheck(command + Words{"1/2", "3"}).code, 1);
}

TEST_F(Replays, TakeMemoryAndShowATrace) {
  std::string file =
      write("test.ll",
            "define i16 @f(ptr addrspace(1) %p) {\n  %r = load i16, ptr addrspace(1) %p\n  ret i16 %r\n}\n");
  Words command = {"run", "-mcpu=gfx900", file, "0x1000", "--memory=0x1000=3412"};
  EXPECT_THAT(wavecheck(command).output, AllOf(HasSubstr("0x1234"), Not(HasSubstr("global_load"))));
  EXPECT_THAT(wavecheck(command + Words{"--trace"}).output,
              AllOf(HasSubstr("%r = 0x1234"), HasSubstr("global_load_ushort")));
}

TEST_F(Replays, TakeAStoredWitness) {
  Words input = {"-mcpu=gfx900", casePath("miscompiles/sdwa-ashr16-sign-fills-dword"), "--json"};
  Finished found = wavecheck(Words{"verify"} + input);
  Finished again = wavecheck(Words{"run", "--witness", write("row.json", found.output)} + input);
  EXPECT_EQ(again.code, 1);
  EXPECT_EQ(again.column("counterexample"), found.column("counterexample"));
}

} // namespace
} // namespace wavecheck
