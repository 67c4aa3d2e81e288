#include "support/shell.h"
#include "tests/cli/harness.h"

namespace wavecheck {
namespace {

using testing::AnyOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::SizeIs;
using testing::UnorderedElementsAre;

const std::string kernels = WAVECHECK_SOURCE_DIR "/tests/kernels/";
const Words includes = {"-I", kernels + "include", "-DOFFSET=7"};
const Words hip = Words{"clang-22", "-nogpuinc", "-nogpulib", "-O2"} + includes;
const Words twoProcessors = {"--offload-arch=gfx900", "--offload-arch=gfx1100"};
const Words verify = {"verify", "--json", "--no-prove", "--timeout=2"};
const auto isRight = AnyOf("proved", "bounded", "tested");

class Clang : public EndToEnd {
protected:
  /// Runs a compiler's command with `-o NAME`, and returns the path.
  std::string build(const std::string& name, Words command) const {
    command[0] = findTool(command[0]);
    Finished run = execute(command + Words{"-o", path(name)});
    EXPECT_EQ(run.code, 0) << run.errors;
    return path(name);
  }

  static void expectRefusal(const Words& words, const std::string& cause) {
    Finished run = wavecheck(words);
    EXPECT_EQ(run.code, 2) << cause;
    EXPECT_THAT(run.errors, HasSubstr(cause));
    EXPECT_EQ(llvm::StringRef(run.errors).count('\n'), 1U) << run.errors;
  }
};

TEST_F(Clang, CompilesKernelsAndChecksWhatTheyCall) {
  Finished run =
      wavecheck(verify + includes +
                Words{"-mcpu=gfx942", kernels + "scale.hip", kernels + "reverse.hip", kernels + "clamp.cl"});
  EXPECT_EQ(run.code, 0) << run.errors;
  EXPECT_THAT(run.column("function"),
              UnorderedElementsAre("_Z5scalePKiPi", "_ZL6scaledi", "reverse", "clamp_all"));
  EXPECT_THAT(run.column("verdict"), Each(isRight));
  EXPECT_THAT(run.errors, HasSubstr("1 function that no kernel calls"));
}

TEST_F(Clang, ChecksOtherFunctionsOnRequest) {
  Words command = verify + Words{"-mcpu=gfx1030", kernels + "clamp.cl"};
  EXPECT_THAT(wavecheck(command + Words{"--all-functions"}).column("function"),
              UnorderedElementsAre("limited", "clamp_all", "__clang_ocl_kern_imp_clamp_all"));
  EXPECT_THAT(wavecheck(command + Words{"--function=limited"}).column("function"), ElementsAre("limited"));
  Finished byName =
      wavecheck(verify + includes + Words{"-mcpu=gfx1030", kernels + "scale.hip", "--function=scale"});
  EXPECT_EQ(byName.code, 0);
  EXPECT_THAT(byName.column("function"), ElementsAre("_Z5scalePKiPi"));
}

TEST_F(Clang, KeepsTheRowOfAKernelsCopyInAnIrFile) {
  std::string file = write("f.ll", "define void @__clang_ocl_kern_imp_f() {\n  ret void\n}\n");
  for (const char* command : {"verify", "waits", "lint"})
    EXPECT_THAT(wavecheck({command, "-mcpu=gfx900", "--json", file}).column("function"),
                ElementsAre("__clang_ocl_kern_imp_f"))
        << command;
}

TEST_F(Clang, TakesOpenClBuiltInsFromALibrary) {
  Finished run = wavecheck(verify + Words{"-mcpu=gfx1100", kernels + "saxpy.cl"});
  EXPECT_THAT(run.column("verdict"), ElementsAre(isRight)) << run.errors;
}

TEST_F(Clang, HasAWorkItemWithTheGlobalIdZero) {
  std::string source =
      write("first.cl", "kernel void first(global int* p) { if (get_global_id(0) == 0) *p = 1; }");
  Finished run = wavecheck(verify + Words{"-mcpu=gfx1100", "--no-prove", "--require=tested,100%", source});
  EXPECT_EQ(run.code, 0) << run.output << run.errors;
}

TEST_F(Clang, ChecksTheCodeThatTheCommandEmits) {
  Words command = hip + Words{"--offload-arch=gfx1100",
                              "-mwavefrontsize64",
                              "-ffp-contract=fast",
                              "-Os",
                              "-mllvm",
                              "-amdgpu-enable-delay-alu=0",
                              "-fuse-cuid=none",
                              "--cuda-device-only",
                              "-fno-discard-value-names",
                              "-S",
                              kernels + "reverse.hip"};
  Finished run = wavecheck(verify + Words{"-o", path("checked.s"), "--"} + command);
  EXPECT_THAT(run.column("flags"), ElementsAre("-mcpu=gfx1100 -mattr=+wavefrontsize64 -O2 -fp-contract=fast "
                                               "-amdgpu-enable-delay-alu=0"));
  EXPECT_EQ(readFile(path("checked.s")), readFile(build("built.s", command)));
}

TEST_F(Clang, TakesALineOfABuildLogAndWritesNothing) {
  Words outputs = Words{"-MD", "-MF", path("shift.d"), "-save-temps=obj", "-c", "-o", path("shift.o")} +
                  Words{"-MJ", path("shift.json"), "--serialize-diagnostics", write("shift.dia", "kept")};
  Finished run = wavecheck(verify + Words{"ccache"} + hip + outputs +
                           Words{"@" + write("flags", "--offload-arch=gfx900\n--offload-arch=gfx1100\n"),
                                 kernels + "shift.hip", "--no-cache"});
  EXPECT_EQ(run.code, 1) << run.errors;
  EXPECT_THAT(run.column("mcpu"), ElementsAre("gfx1100", "gfx900"));
  EXPECT_THAT(run.column("verdict"), ElementsAre(isRight, "miscompile"));
  EXPECT_EQ(paste("ls '" + path("") + "'").output, "flags\nshift.dia\n");
}

TEST_F(Clang, TakesHipByOtherNamesAndACommandInQuotes) {
  std::string source = write("my kernel.cpp", readFile(kernels + "shift.hip"));
  std::string quoted = shellCommand(hip + Words{"-x", "hip", "--offload-arch=gfx900", source});
  for (const Words& input : {includes + Words{"-mcpu=gfx900", source}, Words{quoted}})
    EXPECT_THAT(wavecheck(verify + input).column("verdict"), ElementsAre("miscompile")) << input[0];
}

TEST_F(Clang, TakesTheCommandOfACrashReport) {
  Finished run = wavecheck(verify + Words{"clang-22", "-cc1", "-triple", "amdgcn-amd-amdhsa", "-target-cpu",
                                          "gfx900", "-finclude-default-header", "-emit-obj", "-o",
                                          path("x.o"), "-x", "cl", kernels + "clamp.cl"});
  EXPECT_THAT(run.column("verdict"), ElementsAre(isRight)) << run.errors;
}

TEST_F(Clang, PrintsReplayCommandsThatWork) {
  std::string source = write("a b'.hip", readFile(kernels + "shift.hip"));
  for (const Words& input :
       {includes + Words{"-mcpu=gfx900", source}, includes + twoProcessors + Words{source},
        hip + twoProcessors + Words{"-c", source, kernels + "reverse.hip"}}) {
    Words replays = wavecheck(verify + Words{"--function=shift"} + input).column("replay");
    std::erase(replays, "");
    ASSERT_THAT(replays, SizeIs(1));
    EXPECT_THAT(paste(replays[0] + " --json").column("verdict"), ElementsAre("miscompile")) << replays[0];
  }
}

TEST_F(Clang, ReducesToAFindingForLlc) {
  Finished run = wavecheck(Words{"reduce", "--json", "--dir", path("out"), "--time=1"} + hip +
                           Words{"--offload-arch=gfx900", "-c", kernels + "shift.hip"});
  ASSERT_THAT(run.column("pass"), ElementsAre("si-peephole-sdwa")) << run.errors;
  EXPECT_THAT(wavecheck({"replay", "--json", path("out")}).column("outcome"), ElementsAre("fails"));
}

TEST_F(Clang, BlamesACrashOnOneKernel) {
  std::string source = write("two.cl", "long ubfe(long, int, int) __asm(\"llvm.amdgcn.ubfe.i64\");\n"
                                       "kernel void fine(global int* p) { *p = 1; }\n"
                                       "kernel void fatal(global long* p, int n) { *p = ubfe(*p, n, n); }\n");
  Finished run = wavecheck(verify + Words{"-mcpu=gfx900", source});
  EXPECT_THAT(run.column("verdict"), ElementsAre(isRight, "crash")) << run.errors;
  EXPECT_THAT(run.column("reason"), testing::Contains(HasSubstr("Cannot select")));
}

TEST_F(Clang, NamesWhatIsMissing) {
  std::string scale = kernels + "scale.hip";
  std::string needsLibrary =
      write("sine.hip", "extern \"C\" __attribute__((device)) float __ocml_sin_f32(float);\n"
                        "__attribute__((global)) void f(float* p) { *p = __ocml_sin_f32(*p); }\n");
  expectRefusal({"verify", scale}, "-mcpu=");
  expectRefusal({"verify", "-mcpu=gfx942", scale}, "scale.hip:2: 'spellings.h' file not found");
  expectRefusal({"verify", "-mcpu=gfx942", path("absent.cl")}, "absent.cl: No such file");
  expectRefusal({"verify", "-mcpu=gfx942", "--clang=/no/such/clang", scale},
                "/no/such/clang: no such program");
  expectRefusal({"verify", "-mcpu=gfx942", "--clang=/bin/true", scale}, "not a clang");
  expectRefusal({"verify", "-mcpu=gfx942", "-fno-such-flag", scale}, "-fno-such-flag");
  expectRefusal({"verify", "-mcpu=gfx942", "-nogpulib", "-mllvm", "-nothing", scale},
                "unknown flag -nothing");
  expectRefusal({"verify", "-mcpu=gfx942", "--rocm-path=" + path(""), needsLibrary}, "ROCm device library");
  expectRefusal({"verify", "/no/such/hipcc", "-c", scale}, "/no/such/hipcc: no such program");
  expectRefusal({"verify", "clang-22", "-c", write("host.c", "")}, "nothing for an AMDGPU processor");
  expectRefusal(Words{"verify", "-mcpu=gfx942"} + hip + twoProcessors + Words{scale},
                "gfx1100, gfx900, not for");
  expectRefusal(Words{"run"} + hip + twoProcessors + Words{scale}, "choose one processor");
}

TEST_F(Clang, FindsTheCodeInEveryKindOfFatBinary) {
  Words compile = hip + twoProcessors;
  std::string shift = kernels + "shift.hip";
  std::string ir = build(
      "shift.ll", hip + Words{"--offload-arch=gfx900", "--cuda-device-only", "-S", "-emit-llvm", shift});
  std::string object = build("shift.o", compile + Words{"-fPIC", "-c", shift});
  std::string packed =
      build("packed.o", compile + Words{"--offload-compress", "-fPIC", "-c", kernels + "reverse.hip"});
  ASSERT_EQ(execute({findTool("llvm-ar-22"), "rc", path("both.a"), packed, object}).code, 0);
  for (const std::string& code :
       {object, path("both.a"), build("both.so", {"ld.lld-22", "-shared", packed, object}),
        build("shift.hipfb", compile + Words{"--cuda-device-only", "-c", shift}),
        build("packed.hipfb", compile + Words{"--cuda-device-only", "--offload-compress", "-c", shift}),
        build("shift.s", compile + Words{"--cuda-device-only", "--gpu-bundle-output", "-S", shift})}) {
    Finished run = wavecheck(verify + Words{"--asm", code, ir});
    EXPECT_THAT(run.column("verdict"), ElementsAre("miscompile")) << code << run.errors;
  }
  EXPECT_THAT(wavecheck(verify + Words{"--asm", path("both.so")} + compile + Words{kernels + "reverse.hip"})
                  .column("verdict"),
              ElementsAre(isRight, isRight));

  expectRefusal({"verify", "--asm", packed, ir}, "holds none of the functions of");
  expectRefusal({"verify", "-mcpu=gfx942", "--asm", object, ir}, "for gfx1100, gfx900, not for gfx942");
  expectRefusal({"verify", "--asm", build("host.o", {"clang-22", "-c", write("host.c", "")}), ir},
                "no AMDGPU code");
  expectRefusal({"verify", "--asm", build("rdc.o", compile + Words{"-fgpu-rdc", "-c", shift}), ir},
                "still bitcode");
  for (const char* name : {"shift.hipfb", "packed.hipfb", "shift.o"})
    for (size_t length : {26, 40, 300})
      expectRefusal({"verify", "--asm", write("cut", readFile(path(name)).substr(0, length)), ir}, "cut: ");
}

} // namespace
} // namespace wavecheck
