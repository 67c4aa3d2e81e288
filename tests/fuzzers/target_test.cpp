#include "codegen/compile/program.h"
#include "fuzzers/difference.h"
#include "fuzzers/examine.h"
#include "fuzzers/ir_text.h"
#include "fuzzers/knobs.h"
#include "support/files.h"
#include "tests/fuzzers/scratch.h"

#include <gmock/gmock.h>
#include <llvm/IR/Module.h>

#include <dlfcn.h>

namespace wavecheck {
namespace {

using testing::HasSubstr;

std::map<std::string, Examined> examine(const std::string& ir, const std::vector<std::string>& flags,
                                        const Compiler& compiler = {}) {
  llvm::LLVMContext context;
  const std::unique_ptr<llvm::Module> module = parseModule({"test", ir}, {}, context);
  std::map<std::string, Examined> results;
  for (Examined& examined : Examiner(compiler, {}).examine(*module, LlcFlags(flags)))
    results[examined.function] = examined;
  return results;
}

std::string binary(const std::string& name, const std::string& operation) {
  return "define i32 @" + name + "(i32 %a, i32 %b) {\n %r = " + operation + "\n ret i32 %r\n}\n";
}

TEST(Examiner, LosesOneFunctionToACrash) {
  const std::string crashes = R"(define i128 @crashes(float %a) {
    %r = call i128 @llvm.fptoui.sat.i128.f32(float %a)
    ret i128 %r
  })";
  auto results =
      examine(binary("before", "add i32 %a, %b") + crashes + miscompiled + binary("after", "xor i32 %a, %b"),
              {"-mcpu=gfx900"});
  ASSERT_EQ(results.size(), 4);
  EXPECT_TRUE(results["before"].passed());
  EXPECT_EQ(results["crashes"].verdict, Verdict::Crash);
  EXPECT_EQ(results["f"].verdict, Verdict::Miscompile);
  EXPECT_THAT(results["after"].mnemonics, testing::ElementsAre("v_xor_b32"));
}

TEST(Examiner, LosesOneFunctionToTheTimeLimit) {
  std::string slow = "define <16 x i128> @slow(<16 x i128> %v0, <16 x i128> %b) {\n";
  for (int step = 0; step < 20; ++step)
    slow += "%v" + std::to_string(step + 1) + " = sdiv <16 x i128> %v" + std::to_string(step) + ", %b\n";
  slow += "ret <16 x i128> %v20\n}\n";
  llvm::LLVMContext context;
  const std::unique_ptr<llvm::Module> module =
      parseIfValid(binary("quick", "add i32 %a, %b") + slow, context);
  const std::vector<Examined> results =
      Examiner({}, {.compileSeconds = LLVM_ADDRESS_SANITIZER_BUILD ? 3 : 0.4})
          .examine(*module, LlcFlags({"-mcpu=gfx900"}));
  ASSERT_EQ(results.size(), 2);
  for (const Examined& examined : results)
    EXPECT_EQ(examined.verdict, examined.function == "slow" ? Verdict::Crash : Verdict::Tested);
  // Bisection would have come to the quick one first.
  EXPECT_EQ(results[0].function, "slow");
}

TEST(Examiner, ChecksIrPassesAlone) {
  auto results = examine(binary("right", "udiv i32 %a, %b") + R"(define float @wrong(float %x) {
    %floor = call float @llvm.floor.f32(float %x)
    %rest = fsub float %x, %floor
    %r = call nnan float @llvm.minnum.f32(float %rest, float 0x3FEFFFFFE0000000)
    %nan = fcmp uno float %x, 0.0
    %s = select i1 %nan, float %x, float %r
    ret float %s
  })",
                         {"-mcpu=gfx900", "-passes=amdgpu-codegenprepare"});
  EXPECT_EQ(results["right"].verdict, Verdict::Tested) << results["right"].reason;
  EXPECT_EQ(results["wrong"].verdict, Verdict::Miscompile) << results["wrong"].reason;
  EXPECT_THAT(results["wrong"].mnemonics, testing::Contains("amdgcn.fract"));
}

TEST(Examiner, CanRunEachPassThatTheKnobsChoose) {
  const Knobs knobs({}, {});
  Dice dice(1);
  std::set<std::string> pipelines;
  for (int draw = 0; draw < 20'000; ++draw) {
    LlcFlags flags;
    knobs.maybeChoosePass(flags, /*forPrograms=*/draw % 2 == 0, dice);
    if (flags.has("passes"))
      pipelines.insert(flags.value("passes"));
  }
  EXPECT_GT(pipelines.size(), 10);
  for (const std::string& pipeline : pipelines) {
    const Examined examined =
        examine(binary("f", "udiv i32 %a, %b"), {"-mcpu=gfx900", "-passes=" + pipeline}).at("f");
    EXPECT_TRUE(examined.passed()) << pipeline << ": " << examined.reason;
  }
}

TEST(Examiner, ProvesOnlyTheModuleForWhichItIsAsked) {
  llvm::LLVMContext context;
  const std::unique_ptr<llvm::Module> module = parseIfValid(binary("f", "add i32 %a, %b"), context);
  const LlcFlags flags({"-mcpu=gfx900"});
  Examiner examiner({}, {.modulesPerChild = 2});
  EXPECT_EQ(examiner.examine(*module, flags, {.proofSeconds = 5}).at(0).verdict, Verdict::Proved);
  EXPECT_EQ(examiner.examine(*module, flags).at(0).verdict, Verdict::Tested);
}

TEST(Features, IncludeWhatTheCompilerSays) {
  std::string diagnostics =
      "remark: <unknown>:0:0: 9 spills 1.5e+00 total spills cost generated in function\n"
      "remark: <unknown>:0:0: Greedy: Function: f: MI Instruction count changed from 5 to 14; Delta: 9\n"
      "error: no registers\n"
      "remark: <unknown>:0:0: Sink: IR instruction count changed from 9 to 8; Delta: -1\n"
      "remark: <unknown>:0:0: Sink: Function: g: IR instruction count changed from 3 to 2; Delta: -1\n"
      "error: last";
  const Remarks remarks = takeRemarks(diagnostics);
  EXPECT_THAT(remarks.at("f"), testing::ElementsAre(HasSubstr("spills"), "Greedy +"));
  EXPECT_THAT(remarks.at("g"), testing::ElementsAre("Sink -"));
  EXPECT_EQ(diagnostics, "error: no registers (in function: g)\nerror: last");

  // Only the backend's remarks tell these apart.
  auto results =
      examine(binary("plain", "add i32 %a, %b") + binary("dead", "add i32 %a, %b\n %unused = add i32 %b, %b"),
              {"-mcpu=gfx900"});
  EXPECT_EQ(results["plain"].mnemonics, results["dead"].mnemonics);
  EXPECT_NE(results["plain"].features, results["dead"].features);
}

TEST(Features, FollowTheInstructionsAndNotTheRegistersOrLiterals) {
  const std::string ir = binary("first", "add i32 %a, 1000") + binary("second", "add i32 %b, 2000") +
                         binary("inline", "add i32 %a, 1") + binary("other", "xor i32 %a, 1000");
  auto results = examine(ir, {"-mcpu=gfx900"});
  EXPECT_EQ(results["first"].features, results["second"].features);
  EXPECT_NE(results["first"].features, results["inline"].features);
  EXPECT_NE(results["first"].features, results["other"].features);
  EXPECT_NE(results["first"].features, examine(ir, {"-mcpu=gfx900", "-global-isel"})["first"].features);
}

#ifdef WAVECHECK_INSTRUMENTED
TEST(Edges, OfAnInstrumentedLibraryAreEachNewOnceEvenInAChild) {
  void* library = dlopen(WAVECHECK_INSTRUMENTED, RTLD_NOW);
  ASSERT_NE(library, nullptr) << dlerror();
  const auto classify = reinterpret_cast<int (*)(int)>(dlsym(library, "classify"));
  const Edges edges;
  const auto countNew = [&](int value) {
    edges.clear();
    classify(value);
    const std::vector<uint32_t> passed = edges.unmarked();
    edges.mark(passed);
    return passed.size();
  };
  EXPECT_NE(runIsolated([&] { return std::to_string(countNew(200)); }, {}).output, "0");
  EXPECT_EQ(countNew(300), 0U);
  EXPECT_GT(countNew(-1), 0U);
}
#endif

TEST(Corpus, HoldsNoMiscompile) {
  llvm::LLVMContext context;
  llvm::Module joined("", context);
  for (const std::string& seed : builtInSeeds())
    copyFunction(*parseIfValid(seed, context)->getFunction("f"), joined).setName("seed");
  for (const char* processor : {"-mcpu=gfx700", "-mcpu=gfx906", "-mcpu=gfx1200"})
    for (const char* selector : {"-global-isel=0", "-global-isel"})
      for (const auto& [name, examined] : examine(printModule(joined), {processor, selector}))
        EXPECT_TRUE(examined.passed() || examined.verdict == Verdict::Rejected)
            << processor << " " << selector << ": " << examined.reason << "\n"
            << printAlone(*joined.getFunction(name));
}

TEST(Difference, IsFoundBetweenTwoCompilations) {
  const auto differenceTo = [](const std::string& operation, const char* flag) {
    const Program first({"first", binary("f", "mul i32 %a, %b")}, LlcFlags({"-mcpu=gfx900"}));
    const Program second({"second", binary("f", operation)}, LlcFlags({"-mcpu=gfx900", flag}));
    const llvm::Function& function = *first.find("f");
    return findDifference({function, readCode(first.compile().output, "first"), first.targetOf(function)},
                          {function, readCode(second.compile().output, "second"), second.targetOf(function)},
                          {.prove = false});
  };
  EXPECT_EQ(differenceTo("mul i32 %a, %b", "-global-isel"), "");
  EXPECT_EQ(differenceTo("mul i32 %a, %b", "-O0"), "");
  EXPECT_THAT(differenceTo("add i32 %a, %b", "-O2"), HasSubstr("%b=0x"));
}

TEST(Difference, IsNotSoughtWhereCompilersMayDiffer) {
  const auto isSought = [](const std::string& operation) {
    llvm::LLVMContext context;
    return hasOneRightAnswer(*parseIfValid(binary("f", operation), context)->getFunction("f"));
  };
  EXPECT_TRUE(isSought("call i32 @llvm.amdgcn.lerp(i32 %a, i32 %b, i32 0)"));
  EXPECT_FALSE(isSought("shl i32 %a, %b"));
  EXPECT_FALSE(isSought("add nsw i32 %a, %b"));
  EXPECT_FALSE(isSought("udiv i32 %a, %b"));
  EXPECT_FALSE(isSought("add i32 %a, undef"));
}

using Rival = InScratchFolder;

TEST_F(Rival, JudgesWhatTheIrSideCannot) {
  const auto differenceWith = [&](const std::string& edit) {
    const std::string llc = scratch + "/llc";
    writeFile(llc, "#!/bin/sh\n" + Compiler().command() + " \"$@\" | sed '" + edit + "'\n");
    EXPECT_FALSE(llvm::sys::fs::setPermissions(llc, llvm::sys::fs::owner_all));
    llvm::LLVMContext context;
    const std::unique_ptr<llvm::Module> module =
        parseIfValid(binary("f", "call i32 @llvm.clmul.i32(i32 %a, i32 %b)"), context);
    const Examined examined =
        Examiner({}, {.rival = Compiler(llc)}).examine(*module, LlcFlags({"-mcpu=gfx900"})).at(0);
    EXPECT_EQ(examined.verdict, Verdict::Unsupported);
    return examined.difference;
  };
  EXPECT_EQ(differenceWith(""), "");
  EXPECT_THAT(differenceWith("s/v_xor_b32/v_or_b32/"), HasSubstr("%a=0x"));
}

class StandardBinary : public InScratchFolder {
protected:
  // To merge, libFuzzer hands its paths to a shell unquoted.
  StandardBinary() { prefix = "wavecheck"; }

  ChildResult run(std::vector<std::string> words) {
    words.insert(words.begin(),
                 {WAVECHECK_BINARY_DIR "/wavecheck-fuzzer", "-artifact_prefix=" + scratch + "/"});
    return runProgram(words, "", {.memoryBytes = 0});
  }
};

TEST_F(StandardBinary, ReproducesOneFile) {
  writeFile(scratch + "/wrong", std::string("; flags: -mcpu=gfx900\n") + miscompiled);
  writeFile(scratch + "/right", "; flags: -mcpu=gfx900\n" + binary("f", "add i32 %a, %b"));
  writeFile(scratch + "/junk", "; flags: \xff\n\x01");
  const ChildResult wrong = run({scratch + "/wrong"});
  EXPECT_NE(wrong.ending, Ending::Returned);
  EXPECT_THAT(wrong.errors, HasSubstr("miscompile in @f"));
  EXPECT_EQ(run({scratch + "/right", scratch + "/junk"}).ending, Ending::Returned);
}

TEST_F(StandardBinary, MergesByItsExtraCounters) {
  makeFolder(scratch + "/from");
  makeFolder(scratch + "/to");
  for (const char* operation : {"add i32 %a, 1000", "add i32 %a, 2000", "xor i32 %a, %b"})
    writeFile(scratch + "/from/" + digest(operation), "; flags: -mcpu=gfx900\n" + binary("f", operation));
  EXPECT_THAT(run({"-merge=1", scratch + "/to", scratch + "/from"}).errors, HasSubstr(" 2 new files"));
}

// With some seeds, the first input is already miscompiled.
TEST_F(StandardBinary, GrowsACorpusFromNothing) {
  EXPECT_THAT(run({"-runs=8", "-seed=2", "--", "-mcpu=gfx1030", "-global-isel=0"}).errors, HasSubstr("NEW "));
}

} // namespace
} // namespace wavecheck
