#include "codegen/mir/mir_program.h"
#include "verify/driver/mir_check.h"

#include <gmock/gmock.h>
#include <llvm/ADT/StringExtras.h>

namespace wavecheck {
namespace {

std::string function(llvm::StringRef body, const std::string& fields) {
  std::string text = "---\nname: f\n" + fields + "\nbody: |\n  bb.0:\n";
  for (llvm::StringRef line : llvm::split(body, '\n'))
    text += (line.starts_with("bb.") ? "  " : "    ") + line.str() + "\n";
  return text + "...\n";
}

std::string replaced(std::string text, const std::string& old, const std::string& fresh) {
  return text.replace(text.find(old), old.size(), fresh);
}

Result judge(MirProgram& program, const MirOutput& output) {
  const llvm::MachineFunction& before = *program.file().find("f");
  return checkMirFunction({before, output.functionNamed("f"), program.targetOf(before)}, {});
}

Verdict compare(const std::string& before, const std::string& after, const std::string& fields = "") {
  MirProgram program({"a.mir", function(before, fields)}, LlcFlags({"-mcpu=gfx900"}));
  return judge(program, program.take({"b.mir", function(after, fields)})).verdict;
}

/// The verdict on what llc makes of it, and then on that with one piece of text replaced.
std::pair<Verdict, Verdict> runAndBreak(const std::string& body, const std::string& fields,
                                        std::vector<std::string> flags, const std::string& old,
                                        const std::string& fresh) {
  flags.emplace_back("-mcpu=gfx900");
  MirProgram program({"a.mir", function(body, fields)}, LlcFlags(flags));
  const MirOutput output = program.run();
  return {judge(program, output).verdict,
          judge(program, program.take({"b.mir", replaced(output.compilation.output, old, fresh)})).verdict};
}

const auto rightThenWrong = testing::Pair(testing::Le(Verdict::Tested), Verdict::Miscompile);

const std::string tracked = "tracksRegLiveness: true";

const std::string pair = R"(%0:vgpr_32 = COPY $vgpr0
%1:sreg_32 = COPY $sgpr20
%2:vgpr_32 = V_SUB_U32_e64 %0, %1, 0, implicit $exec
%3:vreg_64 = REG_SEQUENCE %2, %subreg.sub0, %0, %subreg.sub1
S_ENDPGM 0, implicit %3)";

TEST(TargetMir, FollowsSubregisters) {
  const std::string coalesced = R"(undef %0.sub1:vreg_64 = COPY $vgpr0
%0.sub0:vreg_64 = V_SUBREV_U32_e32 $sgpr20, %0.sub1, implicit $exec
S_ENDPGM 0, implicit %0)";
  EXPECT_EQ(compare(pair, coalesced), Verdict::Proved);
  EXPECT_EQ(compare(pair, replaced(coalesced, "SUBREV", "SUB")), Verdict::Miscompile);
  EXPECT_EQ(compare(pair, replaced(coalesced, "%0.sub0", "undef %0.sub0")), Verdict::Miscompile);
  EXPECT_EQ(compare(pair, replaced(coalesced, ", %0.sub1", ", undef %0.sub1")), Verdict::Miscompile);
}

TEST(TargetMir, JudgesRegisterAllocation) {
  const std::string allocated = R"($vgpr1 = COPY $vgpr0
$vgpr0 = V_SUB_U32_e64 $vgpr0, $sgpr20, 0, implicit $exec
S_ENDPGM 0, implicit $vgpr0_vgpr1)";
  EXPECT_EQ(compare(pair, allocated), Verdict::Proved);
  EXPECT_EQ(compare(pair, replaced(allocated, "S_ENDPGM", "$vgpr1 = COPY $vgpr0\nS_ENDPGM")),
            Verdict::Miscompile);

  const std::string slots =
      "stack:\n  - { id: 0, type: spill-slot, size: 4 }\n  - { id: 1, type: spill-slot, size: 4 }";
  const std::string spilt =
      "SI_SPILL_V32_SAVE $vgpr0, %stack.0, $sgpr32, 0, implicit $exec\n" +
      replaced(allocated, "S_ENDPGM",
               "$vgpr1 = SI_SPILL_V32_RESTORE %stack.0, $sgpr32, 0, implicit $exec\nS_ENDPGM");
  EXPECT_EQ(compare(pair, spilt, slots), Verdict::Proved);
  EXPECT_EQ(compare(pair, replaced(spilt, "RESTORE %stack.0", "RESTORE %stack.1"), slots),
            Verdict::Miscompile);
}

TEST(TargetMir, ReachesLds) {
  const std::string store =
      "%0:vgpr_32 = COPY $vgpr0\nDS_WRITE_B32_gfx9 %0, $vgpr1, 4, 0, implicit $exec\nS_ENDPGM 0";
  EXPECT_EQ(compare(store, replaced(store, "gfx9 %0", "gfx9 $vgpr0")), Verdict::Proved);
  EXPECT_EQ(compare(store, replaced(store, ", 4,", ", 8,")), Verdict::Miscompile);
}

TEST(TargetMir, JudgesInstructionSelection) {
  const std::string generic = R"(%0:vgpr(s32) = COPY $vgpr0
%1:vgpr(s32) = COPY $vgpr1
%2:vcc(s1) = G_ICMP intpred(slt), %0, %1
%3:vgpr(s32) = G_SELECT %2, %0, %1
S_ENDPGM 0, implicit %3, implicit %2)";
  EXPECT_THAT(runAndBreak(generic, "legalized: true\nregBankSelected: true", {"-run-pass=instruction-select"},
                          "LT_I32", "LT_U32"),
              rightThenWrong);
}

TEST(TargetMir, RunsEachLaneThroughItsOwnBranch) {
  const std::string branching = R"(liveins: $vgpr0
%0:vgpr_32 = COPY $vgpr0
%1:sreg_64 = V_CMP_LT_U32_e64 %0, 9, implicit $exec
%2:sreg_64 = SI_IF %1, %bb.2, implicit-def dead $exec, implicit-def dead $scc, implicit $exec
S_BRANCH %bb.1
bb.1:
%3:vgpr_32 = V_NOT_B32_e32 %0, implicit $exec
bb.2:
%4:vgpr_32 = PHI %0, %bb.0, %3, %bb.1
SI_END_CF %2, implicit-def dead $exec, implicit-def dead $scc, implicit $exec
S_ENDPGM 0, implicit %4)";
  const std::string selecting = R"(liveins: $vgpr0
%0:vgpr_32 = COPY $vgpr0
%1:sreg_64_xexec = V_CMP_LT_U32_e64 %0, 9, implicit $exec
%3:vgpr_32 = V_NOT_B32_e32 %0, implicit $exec
%4:vgpr_32 = V_CNDMASK_B32_e64 0, %0, 0, %3, %1, implicit $exec
S_ENDPGM 0, implicit %4)";
  EXPECT_LE(compare(selecting, branching, tracked), Verdict::Tested);
  EXPECT_EQ(compare(selecting, replaced(branching, "PHI %0, %bb.0, %3", "PHI %0, %bb.0, %0"), tracked),
            Verdict::Miscompile);
  EXPECT_THAT(runAndBreak(branching, tracked, {"-run-pass=phi-node-elimination,si-lower-control-flow"},
                          "= S_AND_B64", "= S_ANDN2_B64"),
              rightThenWrong);
}

TEST(TargetMir, KeepsTheValuesOfLanesThatLeftALoop) {
  const std::string counting = R"(liveins: $vgpr0
%0:vgpr_32 = V_AND_B32_e32 3, $vgpr0, implicit $exec
%1:sreg_64 = S_MOV_B64 0
%2:vgpr_32 = V_MOV_B32_e32 0, implicit $exec
bb.1:
%3:vgpr_32 = PHI %2, %bb.0, %5, %bb.1
%4:sreg_64 = PHI %1, %bb.0, %7, %bb.1
%5:vgpr_32 = V_ADD_U32_e32 1, %3, implicit $exec
%6:sreg_64 = V_CMP_EQ_U32_e64 %3, %0, implicit $exec
%7:sreg_64 = SI_IF_BREAK %6, %4, implicit-def dead $scc
SI_LOOP %7, %bb.1, implicit-def dead $exec, implicit-def dead $scc, implicit $exec
S_BRANCH %bb.2
bb.2:
SI_END_CF %7, implicit-def dead $exec, implicit-def dead $scc, implicit $exec
S_ENDPGM 0, implicit %3)";
  const std::string direct =
      "liveins: $vgpr0\n%0:vgpr_32 = V_AND_B32_e32 3, $vgpr0, implicit $exec\nS_ENDPGM 0, implicit %0";
  EXPECT_LE(compare(direct, counting, tracked), Verdict::Tested);
  EXPECT_EQ(compare(direct, replaced(counting, "implicit %3", "implicit %5"), tracked), Verdict::Miscompile);
}

TEST(TargetMir, FindsStackObjectsWhereTheFrameHasThem) {
  const std::string fields = R"(tracksRegLiveness: true
stack:
  - { id: 0, size: 16, alignment: 16 }
  - { id: 1, size: 4, alignment: 4 }
machineFunctionInfo:
  scratchRSrcReg: '$sgpr0_sgpr1_sgpr2_sgpr3'
  frameOffsetReg: '$sgpr33'
  stackPtrOffsetReg: '$sgpr32')";
  EXPECT_THAT(runAndBreak("$vgpr0 = V_ADD_U32_e32 12, %stack.1, implicit $exec\nSI_RETURN implicit $vgpr0",
                          fields, {"-run-pass=prologepilog"}, "V_ADD_U32_e32 28", "V_ADD_U32_e32 24"),
              rightThenWrong);
  EXPECT_THAT(runAndBreak("liveins: $vgpr0\nBUFFER_STORE_DWORD_OFFEN $vgpr0, %stack.1, "
                          "$sgpr0_sgpr1_sgpr2_sgpr3, 0, 0, 0, 0, implicit $exec\nSI_RETURN",
                          fields, {"-run-pass=prologepilog"}, "$sgpr32, 16,", "$sgpr32, 12,"),
              rightThenWrong);
}

TEST(TargetMir, LeavesTheSourceItsFreedoms) {
  const std::string sum =
      "%0:vgpr_32 = V_ADD_F32_e32 $vgpr0, $vgpr1, implicit $mode, implicit $exec\nS_ENDPGM 0, implicit %0";
  EXPECT_LE(compare(sum, replaced(sum, "$vgpr0, $vgpr1", "$vgpr1, $vgpr0")), Verdict::Tested);
  const std::string open =
      "%0:vgpr_32 = IMPLICIT_DEF\n%1:vgpr_32 = V_NOT_B32_e32 %0, implicit $exec\nS_ENDPGM 0, implicit %1";
  EXPECT_EQ(compare(open, replaced(open, "e32 %0", "e64 %0")), Verdict::Proved);
  EXPECT_EQ(compare(open, replaced(open, "V_NOT", "V_MOV")), Verdict::Inconclusive);
}

TEST(TargetMir, LetsPseudoInstructionsClobberConditions) {
  const auto swapped = [](const std::string& pseudo, const std::string& writer, const std::string& reader) {
    const std::string end = "\n" + reader + "\nS_ENDPGM 0, implicit %1";
    return std::pair(compare(pseudo + "\n" + writer + end, pseudo + "\nS_NOP 0\n" + writer + end),
                     compare(pseudo + "\n" + writer + end, writer + "\n" + pseudo + end));
  };
  for (const char* pseudo : {"%0:sreg_64 = S_ADD_U64_PSEUDO $sgpr4_sgpr5, 1, implicit-def $scc",
                             "SI_END_CF $sgpr4_sgpr5, implicit-def $exec, implicit-def $scc, implicit $exec"})
    EXPECT_THAT(swapped(pseudo, "S_CMP_EQ_U32 $sgpr0, 0, implicit-def $scc",
                        "%1:sreg_32 = S_CSELECT_B32 1, 2, implicit $scc"),
                rightThenWrong);
  EXPECT_THAT(swapped("%0:vreg_64 = V_ADD_U64_PSEUDO $vgpr2_vgpr3, 1, implicit-def $vcc, implicit $exec",
                      "$vcc = S_MOV_B64 0", "%1:sreg_64 = COPY $vcc"),
              rightThenWrong);
}

TEST(TargetMir, KeepsFencesAndVolatileAccesses) {
  const std::string fenced = R"(S_CMP_EQ_U32 $sgpr0, 0, implicit-def $scc
ATOMIC_FENCE 5, 1
S_CBRANCH_SCC1 %bb.2, implicit $scc
bb.1:
S_NOP 0
bb.2:
S_ENDPGM 0)";
  const std::string unfenced = replaced(fenced, "ATOMIC_FENCE 5, 1\n", "");
  EXPECT_EQ(compare(fenced, replaced(fenced, "S_NOP 0", "S_NOP 1")), Verdict::Proved);
  EXPECT_EQ(compare(fenced, unfenced), Verdict::Inconclusive);
  EXPECT_EQ(compare(fenced, replaced(unfenced, "S_NOP 0", "ATOMIC_FENCE 5, 1")), Verdict::Inconclusive);

  const std::string load =
      "GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 0, 0, implicit $exec :: (volatile load (s32), addrspace 1)";
  const std::string once =
      "%0:vgpr_32 = " + load + "\n%1:vgpr_32 = COPY %0\nS_ENDPGM 0, implicit %0, implicit %1";
  const std::string twice = replaced(once, "COPY %0", load);
  EXPECT_EQ(compare(twice, twice), Verdict::Proved);
  EXPECT_EQ(compare(twice, once), Verdict::Miscompile);
}

TEST(TargetMir, HandsModeBackToTheCaller) {
  const std::string rounding = "S_SETREG_IMM32_B32 1, 2049, implicit-def $mode, implicit $mode\n";
  EXPECT_EQ(compare("SI_RETURN", rounding + "SI_RETURN"), Verdict::Miscompile);
  EXPECT_EQ(compare("S_ENDPGM 0", rounding + "S_ENDPGM 0"), Verdict::Proved);
  MirProgram program({"a.mir", function("S_ENDPGM 0", "")}, LlcFlags({"-mcpu=gfx900"}));
  const std::string flushing = "machineFunctionInfo:\n  mode:\n    fp32-input-denormals: false";
  EXPECT_EQ(judge(program, program.take({"b.mir", function("S_ENDPGM 0", flushing)})).verdict,
            Verdict::Unsupported);
}

TEST(TargetMir, ComparesAMarkerOnEveryVisit) {
  const std::string loop = R"($sgpr0 = S_MOV_B32 0
bb.1:
$sgpr0 = S_ADD_U32 $sgpr0, 1, implicit-def $scc
$sgpr1 = COPY $sgpr0
S_NOP 0, implicit $sgpr1
S_CMP_LT_U32 $sgpr0, 4, implicit-def $scc
S_CBRANCH_SCC1 %bb.1, implicit $scc
bb.2:
S_ENDPGM 0)";
  EXPECT_EQ(compare(loop, replaced(loop, "COPY", "S_MOV_B32")), Verdict::Proved);
  EXPECT_EQ(compare(loop, replaced(loop, "COPY $sgpr0", "S_MOV_B32 4")), Verdict::Miscompile);
}

TEST(TargetMir, FindsMarkersInBlocksThatMoved) {
  const auto branching = [](const std::string& branch, const std::string& first, const std::string& second) {
    return "S_CMP_EQ_U32 $sgpr0, 0, implicit-def $scc\n" + branch +
           " %bb.2, implicit $scc\nbb.1:\nS_NOP 0, implicit " + first +
           "\nS_ENDPGM 0\nbb.2:\nS_NOP 0, implicit " + second + "\nS_ENDPGM 0";
  };
  const std::string before = branching("S_CBRANCH_SCC1", "$sgpr1", "$sgpr2");
  EXPECT_EQ(compare(before, branching("S_CBRANCH_SCC0", "$sgpr2", "$sgpr1")), Verdict::Proved);
  EXPECT_EQ(compare(before, branching("S_CBRANCH_SCC1", "$sgpr2", "$sgpr1")), Verdict::Miscompile);
}

TEST(TargetMir, GrantsOnlyTheFreedomsThatAnInputUses) {
  const std::string store = R"(%0:vgpr_32 = IMPLICIT_DEF
%1:vgpr_32 = nuw V_ADD_U32_e32 1, $vgpr2, implicit $exec
GLOBAL_STORE_DWORD $vgpr0_vgpr1, %1, 0, 0, implicit $exec :: (store (s32), addrspace 1)
%2:vgpr_32 = GLOBAL_LOAD_DWORD $vgpr4_vgpr5, 0, 0, implicit $exec :: (invariant load (s32), addrspace 1)
S_ENDPGM 0, implicit %2)";
  EXPECT_EQ(compare(store, replaced(store, "e32 1,", "e32 2,")), Verdict::Miscompile);
  // These differ only where the sum wraps, and only where the store changes what is called invariant.
  EXPECT_EQ(compare(store, replaced(store, "V_ADD_U32_e32 1, $vgpr2", "V_ADD_U32_e64 1, $vgpr2, 1")),
            Verdict::Inconclusive);
  const std::string overlapping = replaced(store, "$vgpr4_vgpr5", "$vgpr0_vgpr1");
  EXPECT_EQ(compare(overlapping, replaced(overlapping, "implicit %2", "implicit $vgpr2")),
            Verdict::Inconclusive);
  const std::string declared = replaced(overlapping, "invariant ", "");
  EXPECT_EQ(compare(declared, replaced(declared, "implicit %2", "implicit $vgpr2")), Verdict::Miscompile);
}

} // namespace
} // namespace wavecheck
