#include "tests/cli/harness.h"

#include <gmock/gmock.h>

namespace wavecheck {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

using Lint = EndToEnd;

constexpr const char* threeFunctions = "bad:\r\n"
                                       "  v_readfirstlane_b32 s4, v1\r\n"
                                       "  ds_read_b32 v0, v1\r\n"
                                       "  v_readlane_b32 s4, v0, s4\r\n"
                                       "  s_endpgm\r\n"
                                       "doubtful:\r\n"
                                       "  v_mov_b32 v0, 0\r\n"
                                       "  v_mov_b32_dpp v0, v1 row_shr:1\r\n"
                                       "  s_endpgm\r\n"
                                       "slow:\r\n"
                                       "  s_nop 3\r\n"
                                       "  s_endpgm";

TEST_F(Lint, ShowsEveryFaultAndAdvice) {
  Finished run = wavecheck({"lint", "-mcpu=gfx900", write("by hand.s", threeFunctions)});
  EXPECT_EQ(run.code, 1);
  EXPECT_THAT(run.output,
              AllOf(HasSubstr("@bad  (2 faults)"), HasSubstr("missing-wait"),
                    HasSubstr("valu-lane-select  (miscompile; Vega guide, 4.5)"),
                    HasSubstr("3  ds_read_b32 v0, v1"), HasSubstr("It needs `s_nop 2` before line 4."),
                    HasSubstr("11  s_nop 3  advice: no rule needs this no-op")));
}

TEST_F(Lint, GivesJsonAndFailsOnDoubtOnlyIfAsked) {
  Finished run = wavecheck({"lint", "-mcpu=gfx900", "--json"}, threeFunctions);
  EXPECT_THAT(run.column("verdict"), ElementsAre("miscompile", "inconclusive", "proved"));
  EXPECT_THAT(run.column("faults").at(1), HasSubstr(R"("rule":"valu-dpp-old-value")"));
  EXPECT_THAT(run.column("advice").at(2), HasSubstr(R"("kind":"unneeded")"));
  Words doubtful{"lint", "-mcpu=gfx900", "--function=doubtful"};
  EXPECT_EQ(wavecheck(doubtful, threeFunctions).code, 0);
  EXPECT_EQ(wavecheck(doubtful + Words{"--require=proved"}, threeFunctions).code, 1);
}

TEST_F(Lint, ExpandsMacrosAndKeepsTheirLines) {
  write("lanes.inc", ".macro pick to, lane=s4\n  v_readlane_b32 \\to, v0, \\lane\n.endm\n");
  const auto withGap = [&](int gap) {
    return wavecheck({"lint", "-mcpu=gfx900",
                      write("by hand é.s", "gap = " + std::to_string(gap) +
                                               "\r\n"
                                               ".include \"lanes.inc\"\r\n"
                                               "f:\r\n"
                                               "1: pick s5 ; on the second turn, s4 is new\r\n"
                                               "  v_readfirstlane_b32 s4, /* any */ v1\r\n"
                                               "  .rept gap\r\n"
                                               "    .if gap > 1\r\n"
                                               "      v_mov_b32 v[gap + 1], 1.0\r\n"
                                               "    .endif\r\n"
                                               "  .endr\r\n"
                                               "  s_cbranch_scc0 1b\r\n"
                                               "  s_endpgm")});
  };
  EXPECT_EQ(withGap(3).code, 0);
  EXPECT_THAT(withGap(2).output, AllOf(HasSubstr("`v_readlane_b32 s5, v0, s4` (line 4) reads s4"),
                                       HasSubstr("(line 5) writes it, with 3 of 4 wait states"),
                                       HasSubstr("8   v_mov_b32 v[gap + 1], 1.0")));
}

TEST_F(Lint, NamesTheLineOfAFaultInMacros) {
  const auto errorIn = [](const std::string& text) {
    return wavecheck({"lint", "-mcpu=gfx900"}, text).errors;
  };
  EXPECT_THAT(errorIn("s_nop 0\n.if unset\n.endif\n"), HasSubstr(":2: expected absolute expression"));
  EXPECT_THAT(errorIn("s_nop 0\n.macro m\ns_nop 0\n"), HasSubstr(":2: no matching '.endmacro'"));
  EXPECT_THAT(errorIn(".macro m\nv_mov_b32 v[, 0\n.endm\nm\n"), HasSubstr(":2: "));
  EXPECT_THAT(errorIn(".macro m\nm\n.endm\nm\n"), HasSubstr("macros cannot be nested"));
}

TEST_F(Lint, LeavesWaitsAsItWas) {
  EXPECT_THAT(wavecheck({"waits", "-mcpu=gfx900", "--json"}, threeFunctions).column("verdict"),
              ElementsAre("miscompile", "proved", "proved"));
}

TEST_F(Lint, ProvesNoControlFlowThatItDoesNotFollow) {
  const auto verdicts = [](const char* command, const std::string& code) {
    return wavecheck({command, "-mcpu=gfx900", "--json"}, code).column("verdict");
  };
  const std::string runsOn = "k: s_call_b64 s[30:31], a\ns_endpgm\n"
                             "a: ds_read_b32 v1, v0\n.type b,@function\nb: v_mov_b32 v0, v1\ns_endpgm\n";
  for (const char* command : {"lint", "waits"})
    EXPECT_THAT(verdicts(command, runsOn), ElementsAre("unsupported", "unsupported", "proved"));
  EXPECT_THAT(verdicts("lint", "s_setpc_b64 s[0:1]\nv_mov_b32 v0, v1\ns_endpgm\n"),
              ElementsAre("unsupported"));
  EXPECT_THAT(verdicts("lint", "s_mov_b32 s2, 0\n.Lcase: s_setpc_b64 s[0:1]\n.data\ntable: .quad .Lcase\n"),
              ElementsAre("unsupported"));
  EXPECT_THAT(verdicts("lint", "a: s_trap 2\n.type b,@function\nb: s_endpgm\n"),
              ElementsAre("proved", "proved"));
  EXPECT_THAT(verdicts("lint", "s_setpc_b64 s[0:1]\ns_nop 0\n"), ElementsAre("proved"));
}

TEST_F(Lint, CountsTheRegistersOfWhatAKernelJumpsTo) {
  EXPECT_THAT(wavecheck({"lint", "-mcpu=gfx900"},
                        "k: s_mov_b32 s8, g@abs32@lo\ns_setpc_b64 s[8:9]\n"
                        "g: v_mov_b32 v20, 0\ns_endpgm\n.rodata\n.amdhsa_kernel k\n"
                        ".amdhsa_next_free_vgpr 4\n.amdhsa_next_free_sgpr 16\n.end_amdhsa_kernel\n")
                  .output,
              HasSubstr("vgpr-count"));
}

TEST_F(Lint, KeepsANoOpThatAJumpMayNeed) {
  const std::string code = "k: s_mov_b32 s8, g@abs32@lo\nv_readfirstlane_b32 s4, v1\ns_setpc_b64 s[8:9]\n"
                           "g: s_nop 2\nv_readlane_b32 s5, v0, s4\ns_endpgm\n";
  EXPECT_THAT(wavecheck({"lint", "-mcpu=gfx900", "--json"}, code).column("advice"), ElementsAre("[]", "[]"));
}

TEST_F(Lint, ProvesNoCodeOfAnotherProcessor) {
  const std::string code = "v_mfma_f32_32x32x2_f32 v[0:15], v20, v21, v[0:15]\ns_endpgm\n";
  EXPECT_THAT(wavecheck({"lint", "-mcpu=gfx900"}, code).output,
              HasSubstr("(line 1), which gfx900 does not have"));
  EXPECT_THAT(wavecheck({"lint", "-mcpu=gfx942", "--json"}, code).column("verdict"), ElementsAre("proved"));
}

TEST_F(Lint, DoesNotBlameTheCompilerForTheSourcesOwnRelease) {
  std::string source = "define amdgpu_kernel void @f(ptr addrspace(1) %p) {\n"
                       "  call void @llvm.amdgcn.s.sendmsg(i32 3, i32 0)\n"
                       "  store volatile i32 1, ptr addrspace(1) %p\n"
                       "  ret void\n}\n";
  EXPECT_THAT(wavecheck({"lint", "-mcpu=gfx1100", "--json"}, source).column("verdict"),
              ElementsAre("inconclusive"));
}

TEST_F(Lint, AsksMirOnlyForWhatItsPassesAdd) {
  std::string file = write("f.mir", "---\nname: f\nbody: |\n  bb.0:\n"
                                    "    $sgpr4 = V_READFIRSTLANE_B32 $vgpr1, implicit $exec\n"
                                    "    $sgpr4 = V_READLANE_B32 $vgpr0, $sgpr4\n"
                                    "    S_ENDPGM 0\n...\n");
  auto verdicts = [&](const char* command, const Words& flags) {
    return wavecheck(Words{command, "-mcpu=gfx900", "--json", file} + flags).column("verdict");
  };
  EXPECT_THAT(verdicts("lint", {}), ElementsAre("miscompile"));
  EXPECT_THAT(wavecheck({"lint", "-mcpu=gfx900", file}).output,
              AllOf(HasSubstr("before line 2"), HasSubstr("3  s_endpgm")));
  EXPECT_THAT(verdicts("lint", {"-run-pass=post-RA-hazard-rec"}), ElementsAre("proved"));
  EXPECT_THAT(verdicts("lint", {"-run-pass=si-insert-waitcnts"}), ElementsAre("proved"));
  EXPECT_THAT(verdicts("verify", {"-run-pass=none"}), ElementsAre("proved"));
  EXPECT_THAT(verdicts("verify", {"-start-after=post-RA-hazard-rec"}), ElementsAre("miscompile"));
}

} // namespace
} // namespace wavecheck
