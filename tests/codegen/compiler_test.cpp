#include "codegen/compile/linked_backend.h"
#include "codegen/compile/program.h"
#include "codegen/compile/run_lines.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>

#include <gmock/gmock.h>

namespace wavecheck {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

LlcFlags flagsOf(llvm::StringRef line) {
  auto words = llvm::to_vector(llvm::split(line, ' '));
  return line.empty() ? LlcFlags() : LlcFlags({words.begin(), words.end()});
}

Program programOf(const std::string& ir, llvm::StringRef flags) { return {{"test.ll", ir}, flagsOf(flags)}; }

constexpr const char* arithmetic = R"(
define half @f(half %a, half %b, i64 %c, ptr addrspace(1) %p) {
  %q = udiv i64 %c, 7
  store i64 %q, ptr addrspace(1) %p
  %m = fmul half %a, %b
  %r = fadd half %m, %a
  ret half %r
})";

TEST(Target, DescribesProcessorsByNumberNameOrDefault) {
  EXPECT_EQ(describeTarget("amdgcn", "fiji").processor, "gfx803");
  EXPECT_EQ(describeTarget("amdgcn", "tahiti").generation, Generation::Gfx6);
  EXPECT_EQ(describeTarget("amdgcn", "gfx10-1-generic").generation, Generation::Gfx10);
  EXPECT_EQ(describeTarget("amdgcn", "").processor, "generic");
  EXPECT_EQ(describeTarget("amdgcn", "").generation, Generation::Gfx6);
  EXPECT_EQ(describeTarget("amdgcn-amdhsa", "").generation, Generation::Gfx7);
  EXPECT_EQ(describeTarget("amdgcn--amdpal", "gfx1200").os, OperatingSystem::Pal);
}

TEST(Target, AppliesFeatures) {
  EXPECT_EQ(describeTarget("amdgcn", "").waveSize, 64U);
  EXPECT_EQ(describeTarget("amdgcn", "gfx900").waveSize, 64U);
  EXPECT_EQ(describeTarget("amdgcn", "gfx1100").waveSize, 32U);
  EXPECT_EQ(describeTarget("amdgcn", "gfx1100", "+wavefrontsize64").waveSize, 64U);
  for (std::string_view name : targetFeatureNames)
    EXPECT_NO_THROW(describeTarget("amdgcn", "gfx1100", "-" + std::string(name))) << name;
  EXPECT_TRUE(describeTarget("amdgcn", "gfx900").has("16-bit-insts"));
  EXPECT_TRUE(describeTarget("amdgcn", "fiji").has("flat-for-global"));
  EXPECT_FALSE(describeTarget("amdgcn", "fiji", "-flat-for-global").has("flat-for-global"));
}

TEST(Target, RefusesWhatItDoesNotKnowOrModel) {
  EXPECT_THROW(describeTarget("amdgcn", "gfx9000"), InputError);
  EXPECT_THROW(describeTarget("amdgcn", "gfx900", "+no-such-feature"), InputError);
  EXPECT_THROW(describeTarget("x86_64", ""), InputError);
  EXPECT_THROW(describeTarget("amdgcn", "gfx1251"), Unsupported);
  EXPECT_THROW(describeTarget("r600", "redwood"), Unsupported);
}

TEST(Flags, TakeAllOfLlcsSpellings) {
  LlcFlags flags =
      flagsOf("--mtriple amdgcn -mcpu gfx900 --mattr=+xnack -mattr -sramecc -O 1 -global-isel -O=3");
  EXPECT_EQ(flags.text(), "-mtriple=amdgcn -mcpu=gfx900 -mattr=+xnack -mattr=-sramecc -O1 -global-isel -O3");
  EXPECT_EQ(flags.features(), "+xnack,-sramecc");
  EXPECT_EQ(flags.optLevel(), 3U);
  EXPECT_TRUE(flags.globalISel());
  EXPECT_FALSE(flagsOf("-global-isel -global-isel=false").globalISel());
  EXPECT_EQ(flagsOf("-flag-of-another-release 5 -O0").text(), "-flag-of-another-release=5 -O0");
  EXPECT_THROW(flagsOf("-mcpu"), FlagError);
  EXPECT_THROW(flagsOf("-Os"), FlagError);
}

TEST(Flags, BecomeAttributesAndTheTarget) {
  Program program = programOf(R"(
    define void @f() { ret void }
    define void @g() "target-cpu"="gfx1100" "target-features"="+wavefrontsize64,+long-gone" { ret void })",
                              "-mcpu=fiji -denormal-fp-math-f32=preserve-sign -fp-contract=fast -O1");
  EXPECT_THAT(program.find("f")->getFnAttribute("denormal-fp-math-f32").getValueAsString().str(),
              HasSubstr("preserve-sign"));
  Target f = program.targetOf(*program.find("f"));
  EXPECT_EQ(f.processor, "gfx803");
  EXPECT_EQ(f.os, OperatingSystem::Hsa);
  EXPECT_EQ(f.optLevel, 1U);
  EXPECT_TRUE(f.fuseAnywhere);
  Target g = program.targetOf(*program.find("g"));
  EXPECT_EQ(g.processor, "gfx1100");
  EXPECT_EQ(g.waveSize, 64U);
  // Nothing is left over from the first program.
  EXPECT_FALSE(
      programOf("define void @f() { ret void }", "").find("f")->hasFnAttribute("denormal-fp-math-f32"));
}

TEST(LinkedBackend, MatchesLlcAsFlagsChangeWithinOneProcess) {
  LinkedBackend backend;
  for (const char* line :
       {"-mtriple=amdgcn -mcpu=gfx900", "-mtriple=amdgcn -mcpu=gfx900 -global-isel -O0",
        "-mtriple=amdgcn--amdpal -mcpu=gfx1100 -mattr=-real-true16 -amdgpu-enable-delay-alu=0",
        "-mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -fp-contract=fast -show-mc-encoding",
        "-mtriple=amdgcn -asm-verbose=0", "-mtriple=amdgcn -mcpu=gfx900 -filetype=obj",
        "-mtriple=amdgcn -mcpu=gfx900"}) {
    InputFile input{"<stdin>", arithmetic};
    LlcFlags flags = flagsOf(line);
    llvm::LLVMContext context;
    std::unique_ptr<llvm::Module> module = parseModule(input, flags, context);
    applyFlags(*module, flags);
    Compilation linked = backend.compile(*module, flags);
    ASSERT_TRUE(linked.succeeded()) << line;
    EXPECT_EQ(linked.output, Compiler().runLlc(input, flags).output) << line;
  }
}

TEST(Compilation, TellsCrashesFromDiagnostics) {
  const char* crashes = "define float @f(float %a, i64 %b) { %r = call float @llvm.ldexp.f32.i64(float %a, "
                        "i64 %b) ret float %r }";
  Compilation crashed = programOf(crashes, "-mcpu=gfx900").compile();
  EXPECT_EQ(crashed.status, Compilation::Status::Crashed);
  EXPECT_THAT(crashed.message, testing::AllOf(HasSubstr("Cannot select"), Not(HasSubstr("0x"))));
  EXPECT_THAT(crashed.crashedPass(), HasSubstr("Instruction Selection"));
  EXPECT_EQ(crashed.crashedFunction(), "f");

  const char* declined = R"(define void @f() { call void asm sideeffect "", "{v9999}"(i32 0) ret void })";
  EXPECT_EQ(programOf(declined, "-mcpu=gfx900").compile().status, Compilation::Status::Rejected);
  EXPECT_THAT([] { programOf(arithmetic, "-misched=none-such").compile(); },
              ThrowsMessage<FlagError>(HasSubstr("none-such")));
}

TEST(Compilation, KnowsWhichFunctionsFellBackFromGlobalISel) {
  const char* ir = R"(
    define i32 @f(i32 %a) { ret i32 %a }
    define i32 @g() { %r = call i32 @llvm.get.rounding() ret i32 %r })";
  EXPECT_EQ(programOf(ir, "-mcpu=gfx700 -global-isel").compile().status, Compilation::Status::Rejected);
  Program program = programOf(ir, "-mcpu=gfx700 -global-isel -global-isel-abort=0");
  Compilation compiled = program.compile();
  EXPECT_TRUE(program.targetOf(*program.find("f"), compiled).globalISel);
  EXPECT_FALSE(program.targetOf(*program.find("g"), compiled).globalISel);
}

TEST(Program, CutsOutAFunctionWithWhatItCalls) {
  const char* ir = "define void @other() {\n ret void\n}\ndefine void @callee() {\n ret void\n}\n"
                   "define void @f() { ; as written\n call void @callee()\n ret void\n}\n";
  Program whole = programOf(ir, "");
  const llvm::Function* copy = nullptr;
  Program alone = whole.only(*whole.find("f"), copy);
  EXPECT_THAT(alone.functions(), ElementsAre(alone.find("callee"), copy));
  EXPECT_THAT(
      extractFunctionText(*whole.find("f"), ir).value_or(""),
      testing::AllOf(HasSubstr("as written"), HasSubstr("define void @callee"), Not(HasSubstr("@other"))));
}

TEST(Program, SpellsVectorConstantsOutForOldReleases) {
  llvm::LLVMContext context;
  InputFile input{"test.ll",
                  "define <2 x i8> @f(<2 x i8> %a) { %r = add <2 x i8> %a, splat (i8 1) ret <2 x i8> %r }"};
  EXPECT_THAT(printPortable(*parseModule(input, {}, context), 16), HasSubstr("%a, <i8 1, i8 1>\n"));
}

TEST(Program, RefusesBadAndOversizedInput) {
  auto refuses = [](const std::string& ir, const char* cause) {
    EXPECT_THAT([&] { programOf(ir, ""); }, ThrowsMessage<InputError>(HasSubstr(cause)));
  };
  refuses("\ndefine i32 @f() { ret i64 0 }", "test.ll:2: ");
  refuses("define i32 @f() { %a = add i32 %a, 1 ret i32 %a }", "invalid IR");
  refuses("target triple = \"x86_64-linux\"", "not an AMDGPU triple");
  refuses("@g = global " + std::string(maxNesting + 1, '{'), "nested deeper");
}

TEST(RunLines, GiveFlagsOrSayWhyNot) {
  const std::pair<const char*, const char*> table[] = {
      {"; RUN: llc -mtriple=amdgcn -mcpu=fiji < %s | FileCheck %s", "-mtriple=amdgcn -mcpu=fiji"},
      {";RUN: llc <%s -mcpu fiji -verify-machineinstrs|FileCheck %s\r", "-mcpu=fiji -verify-machineinstrs"},
      {"# RUN: llc -O0 -o - %s 2>&1 | FileCheck %s", "-O0"},
      {"; RUN: llc -mattr='+a,-b' \\\n; RUN:   -O1 %s -o %t.s 2>%t", "-mattr=+a,-b -O1"},
      {"; RUN: rm -f %t && llc -pass-remarks-output=%t.yaml -O3 %s", "-O3"},
      {"; RUN: not --crash llc < %s", "it expects llc to fail"},
      {"; RUN: sed s/a/b/ %s | llc", "llc reads the output of sed"},
      {"; RUN: llc %t.bc", "llc reads %t.bc, not this file"},
      {"; RUN: opt -S -passes='sroa,dce' %s -o -", "-passes=sroa,dce"},
      {"; RUN: opt -passes=dot-cfg %s", "-passes=dot-cfg may write a file or run other code"},
      {"; RUN: llvm-as %s", "it runs neither llc nor opt"},
      {"; RUN: llc -load=plugin.so %s", "-load would run other code"},
      {"; RUN: llc -mcpu=%{cpu} %s", "-mcpu=%{cpu} needs a lit substitution"},
      {"; RUN: llc -mcpu='fiji %s", "a quotation is not closed"},
      {"; RUN: llc %s \\", "it ends in a backslash, and no RUN line follows"}};
  for (auto [text, wanted] : table) {
    std::vector<RunLine> lines = readRunLines(std::string("; XRUN: llc %s\n") + text);
    ASSERT_EQ(lines.size(), 1U) << text;
    EXPECT_EQ(lines[0].line, 2U);
    EXPECT_EQ(lines[0].problem + lines[0].flags.text(), wanted);
  }
}

TEST(RunLines, FollowTheTestThroughOpt) {
  std::vector<std::string> runs;
  for (const RunLine& line : readRunLines("; RUN: opt -O1 < %s | opt -O2 | llc -O3\n"
                                          "; RUN: opt -O1 %s -o %t.bc 2>%t.log\n"
                                          "; RUN: llc -O0 < %t.bc\n"
                                          "; RUN: llc %t.log\n"
                                          "; RUN: opt -O1 %s | sed s/a/b/ | llc\n")) {
    std::string& text = runs.emplace_back(line.problem);
    for (const LlcFlags& flags : line.earlier)
      text += flags.text() + " | ";
    text += (line.isOpt ? "opt " : "") + line.flags.text();
  }
  EXPECT_EQ(runs, (std::vector<std::string>{"opt -O1", "-O1 | opt -O2", "-O1 | -O2 | -O3", "opt -O1",
                                            "-O1 | -O0", "llc reads %t.log, not this file", "opt -O1",
                                            "llc reads the output of sed"}));
}

} // namespace
} // namespace wavecheck
