#include "codegen/mir/mir.h"
#include "verify/driver/compiled_program.h"
#include "verify/driver/mir_blame.h"
#include "verify/driver/mir_check.h"

#include <gtest/gtest.h>

namespace wavecheck {
namespace {

std::string mirFile(const std::string& body, const std::string& header = "") {
  return "---\nname: f\n" + header + "body: |\n  bb.0:\n" + body + "\n...\n";
}

Result compare(const std::string& before, const std::string& after, const std::string& processor = "gfx900") {
  const MirTarget target{"amdgcn-amd-amdhsa", processor, ""};
  const MirFile first(before, "before.mir", target);
  const MirFile second(after, "after.mir", target);
  return checkMirFunction({*first.find("f"), *second.find("f"), describeTarget(target.triple, processor)},
                          {});
}

std::string afterPass(const std::string& mir, const std::string& pass, const std::string& processor) {
  const LlcFlags flags({"-mtriple=amdgcn-amd-amdhsa", "-mcpu=" + processor, "-x=mir", "-run-pass=" + pass});
  const Compilation compilation = Compiler().runLlc({"input.mir", mir}, flags);
  EXPECT_TRUE(compilation.succeeded()) << compilation.message;
  return compilation.output;
}

std::string edited(std::string text, const std::string& from, const std::string& to) {
  const size_t at = text.rfind(from);
  EXPECT_NE(at, std::string::npos) << from << " is not in\n" << text;
  return at == std::string::npos ? text : text.replace(at, from.size(), to);
}

std::string_view verdictOf(const Result& result) { return nameOf(result.verdict); }

TEST(GenericMir, ProvesACastAndRefutesAWrongNullOrAperture) {
  const std::string cast = mirFile(R"(
    %0:_(p3) = COPY $vgpr0
    %1:_(p0) = G_ADDRSPACE_CAST %0
    $vgpr0_vgpr1 = COPY %1)");
  const std::string modern = afterPass(cast, "legalizer", "gfx900");
  EXPECT_EQ(verdictOf(compare(cast, modern)), "proved");
  EXPECT_EQ(verdictOf(compare(cast, edited(modern, "i32 -1", "i32 0"))), "miscompile");
  EXPECT_EQ(verdictOf(compare(cast, edited(modern, "i64 0", "i64 -1"))), "miscompile");
  EXPECT_EQ(verdictOf(compare(cast, edited(modern, "src_shared_base", "src_private_base"))), "miscompile");

  const std::string versioned =
      "--- |\n  define void @f() { ret void }\n  !llvm.module.flags = !{!0}\n"
      "  !0 = !{i32 1, !\"amdhsa_code_object_version\", i32 400}\n...\n" +
      edited(cast,
             "body:", "machineFunctionInfo: { argumentInfo: { queuePtr: { reg: '$sgpr6_sgpr7' } } }\nbody:");
  const std::string old = afterPass(versioned, "legalizer", "fiji");
  EXPECT_EQ(verdictOf(compare(versioned, old, "fiji")), "proved");
  EXPECT_EQ(verdictOf(compare(versioned, edited(old, "i64 64", "i64 68"), "fiji")), "miscompile");
}

TEST(GenericMir, LetsUndefinedBitsBecomeDefinedButNotTheReverse) {
  const auto widening = [](const std::string& opcode) {
    return mirFile("    %0:_(s32) = COPY $vgpr0\n    %1:_(s7) = G_TRUNC %0\n    %2:_(s32) = " + opcode +
                   " %1\n    $vgpr0 = COPY %2");
  };
  EXPECT_EQ(verdictOf(compare(widening("G_ANYEXT"), widening("G_SEXT"))), "proved");
  EXPECT_EQ(verdictOf(compare(widening("G_ANYEXT"), widening("G_ANYEXT"))), "proved");
  EXPECT_EQ(verdictOf(compare(widening("G_ZEXT"), widening("G_ANYEXT"))), "miscompile");
}

TEST(GenericMir, TakesTheOutputsArithmeticToQuietNaNs) {
  const std::string canonical = mirFile(R"(
    %0:_(s32) = COPY $vgpr0
    %1:_(s32) = G_FMUL %0, %0
    %2:_(s32) = G_FCANONICALIZE %1
    $vgpr0 = COPY %2)");
  EXPECT_LE(compare(canonical, edited(canonical, "G_FCANONICALIZE", "COPY")).verdict, Verdict::Tested);
  const std::string negated = edited(canonical, "G_FMUL %0, %0", "G_FNEG %0");
  EXPECT_EQ(verdictOf(compare(negated, edited(negated, "G_FCANONICALIZE", "COPY"))), "miscompile");
}

TEST(GenericMir, TakesAWideFlatAtomicToMissPrivateMemory) {
  const std::string atomic = edited(mirFile(R"(
    %0:vgpr(p0) = COPY $vgpr0_vgpr1
    %1:vgpr(s64) = COPY $vgpr2_vgpr3
    %2:vgpr(s64) = G_ATOMICRMW_ADD %0, %1 :: (load store monotonic (s64))
    $vgpr0_vgpr1 = COPY %2)"),
                                    "body:", "legalized: true\nregBankSelected: true\nbody:");
  EXPECT_LE(compare(atomic, afterPass(atomic, "instruction-select", "gfx900")).verdict, Verdict::Tested);
}

TEST(GenericMir, DoubtsAFlagThatAPassAdded) {
  const std::string plain = mirFile(R"(
    %0:_(s32) = COPY $vgpr0
    %1:_(s32) = G_ADD %0, %0
    S_ENDPGM 0, implicit %1)");
  const std::string flagged = edited(plain, "G_ADD", "nsw G_ADD");
  EXPECT_EQ(verdictOf(compare(flagged, plain)), "proved");
  EXPECT_EQ(verdictOf(compare(plain, flagged)), "inconclusive");
  EXPECT_EQ(verdictOf(compare(plain, edited(plain, "G_ADD", "G_OR"))), "miscompile");
}

TEST(GenericMir, FollowsLoopsAndMemory) {
  const std::string loop = mirFile(R"(
    liveins: $vgpr0_vgpr1
    %0:_(p1) = COPY $vgpr0_vgpr1
    %1:_(s32) = G_CONSTANT i32 1
    %2:_(s32) = G_LOAD %0 :: (load (s32), addrspace 1)
    %7:_(s32) = G_CONSTANT i32 3
  bb.1:
    %3:_(s32) = G_PHI %7(s32), %bb.0, %5(s32), %bb.1
    %4:_(s32) = G_PHI %2(s32), %bb.0, %6(s32), %bb.1
    %5:_(s32) = G_SUB %3, %1
    %6:_(s32) = G_ROTL %4, %3
    %8:_(s1) = G_ICMP intpred(ne), %3(s32), %1
    G_BRCOND %8(s1), %bb.1
  bb.2:
    G_STORE %6, %0 :: (store (s24), align 4, addrspace 1))",
                                   "tracksRegLiveness: true\n");
  const std::string legal = afterPass(loop, "legalizer", "gfx900");
  EXPECT_EQ(verdictOf(compare(loop, legal)), "proved");
  EXPECT_EQ(verdictOf(compare(loop, edited(legal, "G_CONSTANT i32 3", "G_CONSTANT i32 2"))), "miscompile");
}

TEST(GenericMir, NamesAnOpcodeWithoutAMeaning) {
  const std::string clock = mirFile("    %0:_(s64) = G_READCYCLECOUNTER");
  EXPECT_EQ(compare(clock, clock).reason, "MIR opcode G_READCYCLECOUNTER");
}

/// The pass that is blamed when `code` is held to be what `ir` compiled to, though the passes ran on `given`.
std::optional<std::string> blame(const std::string& ir, const std::string& given, const std::string& code) {
  const LlcFlags flags({"-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx700", "-global-isel"});
  const Program program({"input.ll", ir}, flags);
  const CompiledProgram compiled(program, {"code.s", Program({"code.ll", code}, flags).compile().output});
  const Result result = compiled.check(*program.find("f"), {});
  EXPECT_EQ(verdictOf(result), "miscompile");
  if (!result.counterexample)
    return std::nullopt;
  return firstWrongGlobalISelPass(program.compiler(), {"given.ll", given}, flags,
                                  compiled.subject(*program.find("f")), result.counterexample->witness);
}

TEST(MirBlame, NamesTheFirstWrongPass) {
  const std::string sum = "define i32 @f(i32 %a, i32 %b) {\n  %r = add i32 %a, %b\n  ret i32 %r\n}\n";
  const std::string difference = edited(sum, "add", "sub");
  EXPECT_EQ(blame(sum, difference, difference), "irtranslator or an earlier pass");
  EXPECT_EQ(blame(sum, sum, difference), "instruction-select or a later pass");

  // Release 22's legalizer rounds this twice where there is no f16 instruction.
  const std::string fma = "define half @f(half %a, half %b, half %c) {\n"
                          "  %r = call half @llvm.fma.f16(half %a, half %b, half %c)\n  ret half %r\n}\n";
  EXPECT_EQ(blame(fma, fma, fma), "legalizer");
}

} // namespace
} // namespace wavecheck
