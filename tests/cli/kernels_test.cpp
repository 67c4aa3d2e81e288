#include "tests/cli/harness.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace wavecheck {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

const std::string kernels = WAVECHECK_SOURCE_DIR "/tests/kernels/groups/";
const Words verify = {"verify", "--no-prove", "--timeout=5", "-mcpu=gfx942"};

/// Stores only where a key is found that no search will guess.
constexpr const char* keyed = R"(
define amdgpu_kernel void @f(ptr addrspace(1) %keys, ptr addrspace(1) %out, i32 %n) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr i32, ptr addrspace(1) %keys, i32 %id
  %key = load i32, ptr addrspace(1) %at
  %square = mul i32 %key, %key
  %mixed = xor i32 %square, %key
  %found = icmp eq i32 %mixed, 152394888
  br i1 %found, label %hit, label %end
hit:
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %n, ptr addrspace(1) %to
  br label %end
end:
  ret void
})";

class Kernels : public EndToEnd {
protected:
  /// A HIP kernel for groups of 64 work-items, in which `t` is the work-item's id and `s` an array in LDS.
  std::string hipKernel(const std::string& parameters, const std::string& body) const {
    return write("k.hip", "#include \"" + kernels + "common.h\"\nKERNEL(64) void f(" + parameters +
                              ") { SHARED int s[64]; int t = TID; " + body + " }");
  }

  /// Checks a kernel's code after the first match of `pattern` in it has been replaced.
  Finished withFault(const Words& input, const std::string& pattern, const std::string& replacement,
                     const Words& options = {}) {
    Finished clean = wavecheck(verify + input + Words{"--timeout=0.01", "-o", path("clean.s")});
    const std::string code = readFile(path("clean.s")),
                      changed = llvm::Regex(pattern, llvm::Regex::Newline).sub(replacement, code);
    EXPECT_NE(code, changed) << pattern << clean.errors;
    return wavecheck(verify + input + options + Words{"--asm=" + write("wrong.s", changed)});
  }
};

TEST_F(Kernels, RunsWhatClangEmitsInWholeGroups) {
  for (const Words& input :
       {Words{kernels + "matmul.hip"}, Words{kernels + "producer_consumer.hip", "-mcpu=gfx950"},
        Words{kernels + "softmax.hip", "-mcpu=gfx1100"}, Words{kernels + "bfs_frontier.cl"},
        Words{kernels + "nbody.hip", "-ffast-math", "-mcpu=gfx1030"}}) {
    Finished run = wavecheck(verify + input + Words{"--json", "--require=tested,75%"});
    EXPECT_EQ(run.code, 0) << run.output << run.errors;
    EXPECT_THAT(run.column("verdict"), ElementsAre("tested")) << input[0];
    EXPECT_THAT(run.column("groups"), ElementsAre(Not(""))) << input[0];
  }
}

TEST_F(Kernels, CatchesFaultsBehindBarriersAtomicsAndRounding) {
  const std::tuple<Words, const char*, const char*, const char*> faults[] = {
      {{kernels + "matmul.hip"}, "s_barrier", "s_nop 0", "barrier"},
      {{kernels + "matmul.hip"}, "ds_write_b32.*", "", "wrong value stored"},
      {{kernels + "softmax.hip"}, "v_exp_f32", "v_log_f32", "wrong value stored"},
      {{kernels + "bfs_frontier.cl"}, "global_store_dword.*", "", "a store is missing"},
      {{kernels + "nbody.hip", "-ffast-math"}, "v_rsq_f32", "v_rcp_f32", "wrong value stored"},
      {{kernels + "nbody.hip", "-ffast-math"}, "global_store_dwordx4.*", "", "a store is missing"}};
  for (const auto& [input, pattern, replacement, reason] : faults) {
    Finished run = withFault(input, pattern, replacement, {"--json"});
    EXPECT_THAT(run.column("verdict"), ElementsAre("miscompile")) << input[0] << ": " << pattern;
    EXPECT_THAT(run.column("reason"), ElementsAre(HasSubstr(reason))) << input[0] << ": " << pattern;
  }
}

TEST_F(Kernels, ShowsTheWayToAWrongValueAndReplaysIt) {
  const Words input = {kernels + "matmul.hip", "-g"};
  Finished run = withFault(input, "v_fmac_f32", "v_max_f32");
  EXPECT_EQ(run.code, 1);
  EXPECT_THAT(run.output, AllOf(ContainsRegex("in work-group .* of size 256x1x1, work-item .*lane"),
                                ContainsRegex("at .*matmul.hip:[0-9]+"), ContainsRegex("v_max_f32.* = 0x"),
                                HasSubstr("--listing shows all"), Not(HasSubstr("s_endpgm"))));
  Finished again = paste(llvm::StringRef(run.output).split("replay: ").second.split('\n').first.str());
  EXPECT_EQ(again.code, 1) << again.errors;
  EXPECT_THAT(again.output, HasSubstr("wrong value stored"));
  EXPECT_THAT(withFault(input, "v_fmac_f32", "v_max_f32", {"--listing"}).output, HasSubstr("s_endpgm"));
}

TEST_F(Kernels, SaysWhatNeverRan) {
  const Words input = {write("keyed.ll", keyed)};
  Finished run = wavecheck(verify + input + Words{"--coverage"});
  EXPECT_THAT(run.output, AllOf(HasSubstr("inconclusive"), HasSubstr("0 of 1 store"),
                                ContainsRegex("never ran:.*global_store_dword")));
  EXPECT_THAT(wavecheck(verify + input + Words{"--json"}).column("coverage"),
              ElementsAre(AllOf(HasSubstr("\"stores\":1,\"stores_run\":0"), Not(HasSubstr("never_ran")))));
  for (const std::string& contents :
       Words{"keys=12345,1", "0=12340..12350", "%keys=@" + write("keys", std::string("\x39\x30\0\0", 4))})
    EXPECT_THAT(wavecheck(verify + input + Words{"--contents", contents}).output,
                AllOf(HasSubstr("tested"), HasSubstr("1 of 1 store")))
        << contents;
}

TEST_F(Kernels, RequiresAShareOfTheCode) {
  const Words input = {kernels + "matmul.hip", "--arg=K=0"};
  EXPECT_EQ(wavecheck(verify + input + Words{"--require=10%"}).code, 0);
  Finished run = wavecheck(verify + input + Words{"--require=tested,90%", "--junit=" + path("j.xml")});
  EXPECT_EQ(run.code, 1);
  EXPECT_THAT(run.errors, HasSubstr("less than the required 90%"));
  EXPECT_THAT(readFile(path("j.xml")), HasSubstr("failures=\"1\""));
}

TEST_F(Kernels, KeepsToWhatTheUserKnows) {
  // The code is wrong from %n = 16 up, and for ids from 8 up.
  const std::string source = write("k.ll", R"(
define amdgpu_kernel void @f(ptr addrspace(1) %p, i32 %n) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %low = and i32 %n, 63
  %item = and i32 %id, 31
  %at = getelementptr i32, ptr addrspace(1) %p, i32 %item
  store i32 %low, ptr addrspace(1) %at
  ret void
})");
  const auto verdict = [&](const char* pattern, const char* replacement, const Words& options) {
    return withFault({source}, pattern, replacement, options + Words{"--json"}).column("verdict").at(0);
  };
  EXPECT_EQ(verdict(", 63$", ", 15", {"--arg=n=0..16"}), "miscompile");
  EXPECT_EQ(verdict(", 63$", ", 15", {"--arg=n=-1..4294967295"}), "miscompile");
  EXPECT_EQ(verdict(", 63$", ", 15", {"--arg=n=0..15"}), "tested");
  EXPECT_EQ(verdict(", 63$", ", 15", {"--arg=1=3,79"}), "tested");
  EXPECT_EQ(verdict(", 31, ", ", 7, ", {"--group-size=9"}), "miscompile");
  EXPECT_EQ(verdict(", 31, ", ", 7, ", {"--group-size=8"}), "tested");
  EXPECT_EQ(verdict(", 31, ", ", 7, ", {"--buffer=p=36"}), "miscompile");
  EXPECT_EQ(verdict(", 31, ", ", 7, ", {"--buffer=p=32"}), "tested");
}

TEST_F(Kernels, RunsOneGroupOnGivenData) {
  Finished run = wavecheck({"run", "-mcpu=gfx942", kernels + "matmul.hip", "--group-size=256", "--arg=M=2",
                            "--arg=N=2", "--arg=K=2", "--contents=A=1,2,3,4", "--contents=B=5,6,7,8"});
  EXPECT_THAT(run.output, ContainsRegex("expected .* 19.0\nactual .* 19.0\nThe code is right")) << run.errors;
  EXPECT_THAT(
      wavecheck({"run", "-mcpu=gfx900", casePath("work-groups/lds-exchange-no-write"), "0x1000", "5"}).output,
      HasSubstr("give --group-size"));
}

TEST_F(Kernels, RefusesKnowledgeThatCannotHold) {
  const std::pair<const char*, const char*> mistakes[] = {
      {"--arg=size=3", "no function has an argument 'size'"},
      {"--arg=n=1.5", "does not fit i32 %n"},
      {"--contents=keys=0..99999999999", "does not fit the 32 bits"},
      {"--arg=n=9..1", "not a range"},
      {"--arg=n=many", "'many' is not a number"},
      {"--buffer=n=4", "is no pointer"},
      {"--group-size=64,64", "at most 1024"},
      {"--groups=0", "not a number from 1"},
      {"--require=tested,101%", "takes a share"}};
  for (const auto& [option, cause] : mistakes) {
    Finished run = wavecheck(verify + Words{write("keyed.ll", keyed), option});
    EXPECT_EQ(run.code, 2) << option;
    EXPECT_THAT(run.errors, HasSubstr(cause));
  }
}

TEST_F(Kernels, NamesTheInstructionThatLeavesNothingToCompare) {
  const auto reason = [&](const std::string& body) {
    const std::string source =
        "define amdgpu_kernel void @f(ptr addrspace(1) %p) \"amdgpu-flat-work-group-size\"=\"128,128\" {\n"
        "  %id = call i32 @llvm.amdgcn.workitem.id.x()\n" +
        body + "  ret void\n}\n";
    Finished run = wavecheck(verify + Words{write("k.ll", source), "--json"});
    return run.column("verdict").at(0) + ": " + run.column("reason").at(0);
  };
  EXPECT_THAT(reason("  %d = udiv i32 %id, 0\n  store i32 %d, ptr addrspace(1) %p\n"),
              ContainsRegex("^undefined: .*`%d = udiv i32 %id, 0`"));
  EXPECT_THAT(reason("  %v = load i32, ptr addrspace(1) %p\n  %w = add i32 %v, %id\n  store i32 %w, ptr "
                     "addrspace(1) %p\n"
                     "  call void @llvm.amdgcn.s.barrier()\n"),
              ContainsRegex("^tested: only single waves ran, since the work-items race at `store i32 %w"));
}

TEST_F(Kernels, DoesNotPassARacyKernelWhoseGroupsDiffer) {
  const std::string source = casePath("work-groups/racy-exchange-no-write");
  const Words command = {"verify", "--json", "--no-prove", "-mcpu=gfx900", source};
  EXPECT_THAT(wavecheck(command).column("verdict"), ElementsAre("tested"));
  EXPECT_THAT(
      wavecheck(command + Words{"--asm=" + source.substr(0, source.size() - 2) + "s"}).column("verdict"),
      ElementsAre("inconclusive"));
}

TEST_F(Kernels, AllowsFastMathAtTheEndsOfTheRange) {
  for (const Words& flags :
       {Words{"-ffast-math"}, Words{"-mcpu=gfx1100", "-fapprox-func", "-freciprocal-math"}})
    EXPECT_THAT(
        wavecheck(verify + flags + Words{kernels + "range_ends.hip", "--contents=in=-105..105", "--json"})
            .column("verdict"),
        AllOf(testing::SizeIs(5), testing::Each("tested")))
        << flags[0];
}

TEST_F(Kernels, JudgesFastMathWithoutABarrier) {
  for (const std::string index : {"t", "BX * 64 + t"}) {
    const Words input = {
        hipKernel("const float* in, float* out",
                  llvm::join_items(index, "float x = in[", "]; out[", "] = x / (1 + __builtin_expf(-x));")),
        "-ffast-math"};
    EXPECT_THAT(wavecheck(verify + input + Words{"--json"}).column("verdict"), ElementsAre("tested"));
    EXPECT_THAT(withFault(input, "v_rcp_f32", "v_rsq_f32", {"--json"}).column("verdict"),
                ElementsAre("miscompile"));
  }
}

TEST_F(Kernels, ShowsStoredFloatsAndOnlyTheInputsThatMatter) {
  const std::string source = write("k.ll", R"(
define void @f(ptr addrspace(1) %p, i1 %first, float %x) {
  %table = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %offset = select i1 %first, i64 24, i64 28
  %at = getelementptr i8, ptr addrspace(4) %table, i64 %offset
  %word = load float, ptr addrspace(4) %at
  %sum = fadd float %word, %x
  store float %sum, ptr addrspace(1) %p
  ret void
})");
  // With knowledge of the inputs, nothing else makes the witness smaller.
  EXPECT_THAT(withFault({source}, "v_add_f32", "v_mul_f32", {"--arg=x=3"}).output,
              AllOf(ContainsRegex("expected +memory at 0x[0-9a-f]+ +float"), HasSubstr("replay:"),
                    Not(HasSubstr("implicit[30]"))));
}

TEST_F(Kernels, NeverProvesAnExchangeWithinAWave) {
  const std::pair<const char*, const char*> separators[] = {
      {R"hip(asm volatile("s_waitcnt lgkmcnt(0)" ::: "memory");)hip", "miscompile"},
      {R"(asm volatile("" ::: "memory");)", "miscompile"},
      {"__builtin_amdgcn_s_waitcnt(0xc07f);", "miscompile"},
      {"", "inconclusive"}};
  for (const auto& [separator, whenWrong] : separators) {
    const std::string source = hipKernel("const int* in, int* out",
                                         "s[t] = in[t]; " + std::string(separator) + " out[t] = s[63 - t];");
    Finished right = wavecheck({"verify", "--timeout=1", "-mcpu=gfx942", "--json", source});
    EXPECT_THAT(right.column("verdict"), ElementsAre("tested")) << separator;
    EXPECT_EQ(llvm::StringRef(right.column("reason").at(0)).contains("race"), *separator == '\0');
    EXPECT_THAT(withFault({source}, "ds_write_b32.*", "", {"--json"}).column("verdict"),
                ElementsAre(whenWrong))
        << separator;
  }
}

TEST_F(Kernels, GivesTwoPointersOneBuffer) {
  const std::string body = "s[t] = t; sync(); b[t] = s[63 - t]; c[t] = a[t];";
  const std::string apart = hipKernel("const int* __restrict a, int* b, int* c", body);
  // This code loads before it stores.
  EXPECT_EQ(wavecheck(verify + Words{apart, "--require=tested", "-o", path("apart.s")}).code, 0);
  const std::string source = hipKernel("const int* a, int* b, int* c", body);
  EXPECT_EQ(wavecheck(verify + Words{source, "--require=tested"}).code, 0);
  EXPECT_THAT(wavecheck(verify + Words{source, "--json", "--asm=" + path("apart.s")}).column("verdict"),
              ElementsAre("miscompile"));
}

TEST_F(Kernels, AlignsPointersNoMoreThanTheSourceNeeds) {
  const Words input = {hipKernel("const char* in, char* out", "s[t] = in[t]; sync(); out[t] = s[63 - t];"),
                       "-mcpu=gfx803"};
  EXPECT_THAT(withFault(input, "v_add_u32_e32 (v[0-9]+), vcc, (s[0-9]+, v0)$",
                        "v_add_u32_e32 \\1, vcc, \\2\nv_or_b32_e32 \\1, \\2", {"--json"})
                  .column("verdict"),
              ElementsAre("miscompile"));
}

TEST_F(Kernels, ComparesWhatWorkItemsStoreInNoOrder) {
  const std::tuple<const char*, const char*, const char*, const char*> faults[] = {
      {"int* last", "s[t ^ 1] * 7", ", 7$", ", 9"},
      {"float* last", "s[t ^ 1] / 3.0f * 5 + 1", "0x40a00000", "0x40e00000"}};
  for (const auto& [parameter, value, pattern, replacement] : faults) {
    const std::string source =
        hipKernel("const int* in, int* out, " + std::string(parameter),
                  "s[t] = in[t]; sync(); out[t] = s[63 - t]; *last = " + std::string(value) + ";");
    EXPECT_EQ(wavecheck(verify + Words{source, "--require=tested"}).code, 0) << value;
    EXPECT_THAT(withFault({source}, pattern, replacement, {"--json"}).column("verdict"),
                ElementsAre("miscompile"))
        << value;
  }
}

TEST_F(Kernels, TriesTheMostNegativeSize) {
  const Words input = {hipKernel("int* out, int n", "s[t] = t; sync(); if (t < n / 2) out[t] = s[63 - t];")};
  EXPECT_THAT(withFault(input, "s_add_i32", "s_sub_i32", {"--json"}).column("verdict"),
              ElementsAre("miscompile"));
}

TEST_F(Kernels, SaysWhenTheGivenCodeIsOfAnotherProgram) {
  const std::string source = hipKernel("int* out", "out[t] = t;");
  const Words empty = {source, "--asm=" + write("empty.s", "")};
  Finished run = wavecheck(verify + empty);
  EXPECT_EQ(run.code, 0);
  EXPECT_THAT(run.output, HasSubstr("empty.s holds none of the functions of"));
  EXPECT_EQ(wavecheck(verify + empty + Words{"--require=tested"}).code, 1);
}

TEST_F(Kernels, ReducesAFaultThatNeedsAWholeGroup) {
  // This llc loses every barrier.
  const std::string llc = write("llc", "#!/bin/sh\n" + findTool("llc-22") + " \"$@\" | sed '/s_barrier/d'\n");
  ASSERT_FALSE(llvm::sys::fs::setPermissions(llc, llvm::sys::fs::owner_all));
  Finished run = wavecheck({"reduce", "-mcpu=gfx900", "--llc=" + llc, "--dir=" + path("out"), "--time=2",
                            "--group-size=128", "--json", casePath("work-groups/barrier-before-write")});
  EXPECT_EQ(run.code, 1) << run.errors;
  EXPECT_THAT(run.column("verdict"), ElementsAre("miscompile"));
}

} // namespace
} // namespace wavecheck
