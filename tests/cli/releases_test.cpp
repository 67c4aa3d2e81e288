#include "tests/cli/harness.h"

#include <gmock/gmock.h>

namespace wavecheck {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

std::string functionOf(const std::string& instructions) {
  return "f:\n s_waitcnt 0\n " + instructions + "\n s_setpc_b64 s[30:31]\n";
}

class Releases : public EndToEnd {
protected:
  Finished verify(const std::string& ir, const std::string& code, const Words& flags) const {
    return wavecheck(Words{"verify", "--json", write("f.ll", ir), "--asm=" + write("f.s", code)} + flags);
  }
  std::string script(const std::string& name, const std::string& body) const {
    std::ignore = llvm::sys::fs::setPermissions(write(name, "#!/bin/sh\n" + body), llvm::sys::fs::all_all);
    return path(name);
  }
};

class Release23 : public Releases {
protected:
  void SetUp() override {
    Releases::SetUp();
    if (findTool("llc-23").empty() || findTool("clang-23").empty())
      GTEST_SKIP() << "llc-23 or clang-23 is not installed";
  }
};

TEST_F(Releases, ChooseTheConventionOfGivenCode) {
  const std::string ir = "define half @f(half %a) {\n %r = fneg half %a\n ret half %r\n}";
  const std::string code = functionOf("v_xor_b32 v0, 0x8000, v0");
  EXPECT_THAT(verify(ir, code, {"-mcpu=gfx700"}).column("verdict"), ElementsAre("miscompile"));
  EXPECT_THAT(verify(ir, code, {"-mcpu=gfx700", "--release=23"}).column("verdict"), ElementsAre("proved"));
  const std::string stated = ".amdgcn_target \"amdgcn-amd-amdhsa-unknown-gfx700\"\n" + code;
  EXPECT_THAT(verify(ir, stated, {}).column("verdict"), ElementsAre("proved"));

  Finished wrong = verify(ir, functionOf("v_xor_b32 v0, 0x80000000, v0"), {"-mcpu=gfx700", "--release=23"});
  ASSERT_THAT(wrong.column("verdict"), ElementsAre("miscompile"));
  EXPECT_THAT(paste(wrong.column("replay")[0] + " --json").column("verdict"), ElementsAre("miscompile"));
}

TEST_F(Releases, CannotBeAssumedOfACompiler) {
  const std::string file = write("f.ll", "define void @f() { ret void }");
  for (const auto& [flags, cause] : {std::pair{Words{"--release=23"}, "name its llc with --llc"},
                                     {Words{"--release=23", "--llc=llc-22"}, "of release 22, not 23"},
                                     {Words{"--release=9"}, "older than 13"}}) {
    Finished run = wavecheck(Words{"verify", file} + flags);
    EXPECT_EQ(run.code, 2);
    EXPECT_THAT(run.errors, HasSubstr(cause));
  }
}

TEST_F(Releases, GiveFlagsAndIntrinsicsTheirMeaning) {
  const struct {
    const char* body;
    const char* code;
    const char* release;
    const char* verdict;
  } cases[] = {
      {"%x = bitcast i32 %a to float %y = call nsz float @llvm.fabs.f32(float %x) %r = bitcast float %y to "
       "i32",
       "v_cmp_eq_f32 vcc, 0, v0\n v_and_b32 v1, 0x7fffffff, v0\n v_cndmask_b32 v0, v1, v0, vcc", "23",
       "miscompile"},
      {"%y = sitofp i32 %a to float %r = bitcast float %y to i32",
       "v_cvt_f32_i32 v0, v0\n v_sub_f32 v0, 0, v0\n v_xor_b32 v0, 0x80000000, v0", "23", "miscompile"},
      {"%r = call i32 @llvm.umulh.i32(i32 %a, i32 %b)", "v_mul_hi_u32 v0, v0, v1", "24", "proved"},
      {"%r = call i32 @llvm.smulh.i32(i32 %a, i32 %b)", "v_mul_hi_i32 v0, v0, v1", "24", "proved"},
      {"%r = call i32 @llvm.smulh.i32(i32 %a, i32 %b)", "v_mul_hi_u32 v0, v0, v1", "24", "miscompile"},
  };
  auto verdicts = [&](const std::string& body, const char* code, const std::string& release) {
    return verify("define i32 @f(i32 %a, i32 %b) { " + body + " ret i32 %r }", functionOf(code),
                  {"-mcpu=gfx900", "--timeout=2", "--release=" + release})
        .column("verdict");
  };
  for (const auto& each : cases)
    EXPECT_THAT(verdicts(each.body, each.code, each.release), ElementsAre(each.verdict)) << each.body;
  const auto isRight = ElementsAre(testing::AnyOf("proved", "tested"));
  EXPECT_THAT(verdicts(cases[0].body, cases[0].code, "22"), isRight);
  EXPECT_THAT(verdicts("%y = sitofp nsz i32 %a to float %r = bitcast float %y to i32", cases[1].code, "23"),
              isRight);
}

TEST_F(Releases, NameWhatTheirVerdictsAssume) {
  const Words flags = {"-mcpu=gfx900", "--release=23"};
  EXPECT_THAT(verify("define b32 @f(b32 %a) { ret b32 %a }", functionOf(""), flags).column("assumes"),
              ElementsAre(HasSubstr("bytes-as-integers")));
  EXPECT_THAT(verify("define float @f(float %a) { %r = fadd nsz float %a, %a ret float %r }",
                     functionOf("v_add_f32 v0, v0, v0"), flags)
                  .column("assumes"),
              ElementsAre(HasSubstr("nsz-frees-results")));
}

TEST_F(Release23, LeavesErrorsTheirLines) {
  Finished run =
      wavecheck({"verify", "--llc=llc-23", write("f.ll", "\ndefine half @f() {\n rte half +inf\n}")});
  EXPECT_EQ(run.code, 2);
  EXPECT_THAT(run.errors, HasSubstr("f.ll:3: "));
}

TEST_F(Release23, CompilesKernels) {
  const Words kernel = {"verify",
                        "--json",
                        "--no-prove",
                        "-mcpu=gfx900",
                        "-g",
                        "-cl-denorms-are-zero",
                        write("k.cl", "kernel void k(global float* p, int n) { *p = *p * 0.1f + n; }")};
  for (const Words& tools : {Words{"--clang=clang-23"},
                             {"--clang=clang-22", "--llc=llc-23"},
                             {"--clang=clang-23", "--llc=llc-22"}})
    EXPECT_THAT(wavecheck(kernel + tools).column("verdict"), ElementsAre("tested")) << tools.back();
}

TEST_F(Release23, HasItsBitcodeReadByItsOwnDisassembler) {
  const Words clang = {findTool("clang-23"),
                       "--target=amdgcn-amd-amdhsa",
                       "-nogpulib",
                       "-O2",
                       "-emit-llvm",
                       write("f.c", "float f(int a) { return a; }"),
                       "-o"};
  execute(clang + Words{path("f.bc"), "-c"});
  execute(clang + Words{path("f.ll"), "-S"});
  const Words command = {"verify", "--json", "-mcpu=gfx900", path("f.bc"),
                         "--llc=" + script("llc", "exec llc-23 \"$@\"")};
  if (findTool("llvm-dis-23").empty())
    EXPECT_THAT(wavecheck(command).errors, HasSubstr("llvm-dis beside it"));
  script("llvm-dis", "cat '" + path("f.ll") + "'");
  EXPECT_THAT(wavecheck(command).column("verdict"), ElementsAre("proved"));
}

TEST_F(Release23, IsGivenDenormalModesByTheFuzzerAndTheReducer) {
  const std::string llc = script("llc", "[ \"$1\" = --version ] && exec llc-23 --version\ntee -a '" +
                                            path("log") + "' | llc-23 \"$@\"");
  const std::string seed =
      write("seed.ll", R"(define float @f(float %a) "denormal-fp-math-f32"="preserve-sign" {
                                                 %r = fmul float %a, 0.5 ret float %r })");
  wavecheck({"fuzz", "-j1", "--seed=1", "--functions=1", "-mcpu=gfx900", "-global-isel=0", "--llc=" + llc,
             "--dir=" + path("campaign"), seed});
  EXPECT_THAT(readFile(path("log")), testing::AllOf(HasSubstr("denormal_fpenv(float: preservesign)"),
                                                    Not(HasSubstr("denormal-fp-math"))));

  // This compiler is wrong only where it flushes.
  const std::string faulty = script("faulty", "llc-23 \"$@\" | sed s/v_mad_f32/v_med3_f32/");
  const std::string flushing =
      write("f.ll", R"(define float @f(float %a, float %b) denormal_fpenv(preservesign) {
                                                  %m = fmul float %a, %b %r = fadd float %m, 1.0 ret float %r })");
  Finished run =
      wavecheck({"reduce", "--json", "-mcpu=gfx900", "--llc=" + faulty, "--dir=" + path("out"), flushing});
  ASSERT_THAT(run.column("path"), testing::SizeIs(1)) << run.errors;
  EXPECT_THAT(readFile(run.column("path")[0] + "/issue.md"), HasSubstr("denormal_fpenv("));
}

} // namespace
} // namespace wavecheck
