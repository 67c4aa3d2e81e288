#include "tests/cli/harness.h"

#include <llvm/ADT/StringExtras.h>

namespace wavecheck {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

using SuperoptCommand = EndToEnd;

/// Its loop runs too often for a proof of the whole kernel.
const std::string kernel = R"(
  define amdgpu_kernel void @f(ptr addrspace(1) %p, i32 %n) {
    %id = call i32 @llvm.amdgcn.workitem.id.x()
    br label %loop
  loop:
    %i = phi i32 [0, %0], [%next, %loop]
    %x = phi i32 [%id, %0], [%d, %loop]
    %most = call i32 @llvm.umax.i32(i32 %x, i32 %i)
    %least = call i32 @llvm.umin.i32(i32 %x, i32 %i)
    %d = sub i32 %most, %least
    %next = add i32 %i, 1
    %again = icmp ult i32 %next, %n
    br i1 %again, label %loop, label %end
  end:
    %a = getelementptr i32, ptr addrspace(1) %p, i32 %id
    store i32 %d, ptr addrspace(1) %a
    ret void
  })";

TEST_F(SuperoptCommand, WritesCodeThatVerifyAccepts) {
  const std::string source = write("kernel.ll", kernel);
  for (const auto& [processor, type] :
       {std::pair("-mcpu=gfx1100", "-filetype=asm"), {"-mcpu=gfx900", "-filetype=obj"}}) {
    const Finished run =
        wavecheck({"superopt", processor, type, "--length=1", "--timeout=3", "-o", path("code"), source});
    EXPECT_THAT(run.output, HasSubstr("; proved")) << run.errors;
    EXPECT_THAT(run.output, HasSubstr("at loop depth 1:"));
    const Finished check = wavecheck(
        {"verify", processor, "--json", "--no-prove", "--timeout=1", "--asm", path("code"), source});
    EXPECT_THAT(check.column("verdict"), ElementsAre("tested")) << check.output << check.errors;
    if (type == std::string("-filetype=asm"))
      EXPECT_THAT(readFile(path("code")), HasSubstr("v_sad_u32"));
  }
  const Finished refused =
      wavecheck({"superopt", "-mcpu=gfx900", "--asm", path("code"), "-o", path("again"), source});
  EXPECT_EQ(refused.code, 2);
  EXPECT_THAT(refused.errors, HasSubstr("cannot rewrite a code object"));
}

TEST_F(SuperoptCommand, AssemblesForTheProcessorThatOnlyTheFunctionsName) {
  const std::string source = write("named.ll", R"(
    define i32 @f(i32 %a, i32 %b) "target-cpu"="gfx1100" {
      %r = add i32 %a, %b
      ret i32 %r
    })");
  const Finished run = wavecheck({"superopt", "-filetype=obj", "--length=1", "-o", path("code.o"), source});
  ASSERT_EQ(run.code, 0) << run.errors;
  EXPECT_THAT(wavecheck({"lint", "--json", path("code.o")}).column("mcpu"), ElementsAre("gfx1100"));
}

TEST_F(SuperoptCommand, TakesTheWaveSizeAndTheCallersOfAssemblyFromItsFile) {
  const std::string source = write("calls.ll", R"(
    define internal i64 @square(i64 %a) noinline {
      %r = mul i64 %a, %a
      ret i64 %r
    }
    define amdgpu_kernel void @call(ptr addrspace(1) %p, i64 %x) {
      %r = call i64 @square(i64 %x)
      store i64 %r, ptr addrspace(1) %p
      ret void
    }
    define amdgpu_kernel void @products(ptr addrspace(1) %p) {
      %id = call i32 @llvm.amdgcn.workitem.id.x()
      %q = getelementptr <4 x float>, ptr addrspace(1) %p, i32 %id
      %v = load <4 x float>, ptr addrspace(1) %q
      %w = fmul <4 x float> %v, %v
      store <4 x float> %w, ptr addrspace(1) %q
      ret void
    })");
  const Words verify = {"verify",     "-mcpu=gfx1100", "-mattr=+wavefrontsize64",
                        "--no-prove", "--timeout=1",   source};
  ASSERT_EQ(wavecheck(verify + Words{"-o", path("old.s")}).code, 0);
  const Finished run =
      wavecheck({"superopt", "--length=1", "--timeout=2", "-o", path("new.s"), path("old.s")});
  EXPECT_THAT(run.output, Not(HasSubstr("skipped"))) << run.errors;
  EXPECT_THAT(readFile(path("new.s")), Not(HasSubstr("v_dual")));
  const Finished check = wavecheck(verify + Words{"--asm", path("new.s")});
  EXPECT_EQ(check.code, 0) << check.output << check.errors;
}

TEST_F(SuperoptCommand, ReportsLitTestsThatFailOnLlcAndPassOnTheImprovedCode) {
  const std::string llc = findTool("llc-22"), fileCheck = findTool("FileCheck-22");
  if (llc.empty() || fileCheck.empty())
    GTEST_SKIP() << "llc-22 or FileCheck-22 is not installed";
  const std::string source = write("folds.ll", R"(
    define i32 @distance(i32 %a, i32 %b) "target-cpu"="gfx1200" {
      %most = call i32 @llvm.umax.i32(i32 %a, i32 %b)
      %least = call i32 @llvm.umin.i32(i32 %a, i32 %b)
      %r = sub i32 %most, %least
      ret i32 %r
    }
    define ptr addrspace(1) @index(ptr addrspace(1) %p, i32 %i) "target-cpu"="gfx1030" {
      %w = sext i32 %i to i64
      %r = getelementptr double, ptr addrspace(1) %p, i64 %w
      ret ptr addrspace(1) %r
    }
    define float @select(float %a, float %b) "target-cpu"="gfx900" {
      %c = fcmp olt float %a, 100.0
      %r = select i1 %c, float %a, float %b
      ret float %r
    })");
  wavecheck({"superopt", "--length=1", "--timeout=2", "--report", path("report.md"), source});
  const std::string report = readFile(path("report.md"));
  size_t count = 0;
  for (llvm::StringRef block : llvm::drop_begin(llvm::split(report, "```llvm\n"))) {
    const std::string test = write("test.ll", block.split("```").first.str());
    const llvm::StringRef run = block.split("; RUN: llc ").second.split(" < %s | FileCheck %s\n").first;
    const auto flags = llvm::split(run, ' ');
    const Words options(flags.begin(), flags.end());
    const Finished old = execute(Words{llc} + options, readFile(test));
    const Finished improved =
        wavecheck(Words{"superopt", "--length=1", "--timeout=2", "-o", "-", test} + options);
    ASSERT_EQ(old.code, 0) << old.errors;
    EXPECT_EQ(execute({fileCheck, test}, old.output).code, 1) << readFile(test);
    EXPECT_EQ(execute({fileCheck, test}, improved.output).code, 0) << readFile(test) << improved.output;
    ++count;
  }
  EXPECT_GE(count, 3U) << report;
}

} // namespace
} // namespace wavecheck
