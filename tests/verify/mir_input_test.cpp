#include "codegen/mir/mir_program.h"
#include "support/files.h"
#include "verify/driver/allocated_mir.h"
#include "verify/driver/static_inputs.h"
#include "verify/driver/units.h"

#include <gmock/gmock.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

namespace wavecheck {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string function(const std::string& name, llvm::StringRef body) {
  std::string text = "---\nname: " + name + "\nbody: |\n  bb.0:\n";
  for (llvm::StringRef line : llvm::split(body, '\n'))
    text += "    " + line.str() + "\n";
  return text + "...\n";
}

/// Each row as `verdict` or `verdict: reason`, and each refusal.
struct Collector : UnitListener {
  std::vector<std::string> lines;

  void compiled(const Unit&, const std::string&) override {}
  void checked(const Unit&, Row row) override {
    lines.push_back(std::string(nameOf(row.result.verdict)) +
                    (row.result.reason.empty() ? "" : ": " + row.result.reason));
  }
  void refused(const Unit&, const std::string& cause, bool) override { lines.push_back(cause); }
};

std::vector<std::string> verify(const std::string& text, std::vector<std::string> flags,
                                const VerifyOptions& options = {}) {
  flags.emplace_back("-mcpu=gfx900");
  Collector collector;
  verifyUnits({{"a.mir", LlcFlags(flags), 0, std::make_shared<std::string>(text)}}, options, collector);
  return collector.lines;
}

const std::string loadAndUse = function("f", "$vgpr0 = GLOBAL_LOAD_DWORD $vgpr2_vgpr3, 0, 0, implicit $exec\n"
                                             "$vgpr1 = V_NOT_B32_e32 $vgpr0, implicit $exec\n"
                                             "S_ENDPGM 0, implicit $vgpr1");

TEST(MirInput, NeedsWaitsOnlyPastTheirPass) {
  EXPECT_THAT(verify(loadAndUse, {"-run-pass=si-insert-waitcnts"}), ElementsAre("proved"));
  EXPECT_THAT(verify(loadAndUse, {"-start-before=si-insert-waitcnts"}), ElementsAre("proved"));
  EXPECT_THAT(verify(loadAndUse, {"-start-after=postrapseudos", "-stop-after=si-memory-legalizer"}),
              ElementsAre("proved"));
  EXPECT_THAT(verify(loadAndUse, {"-start-after=si-insert-waitcnts"}),
              ElementsAre(HasSubstr("miscompile: missing wait")));
}

TEST(MirInput, JudgesEachFunctionByItsStage) {
  std::string text =
      function("generic", "%0:_(s32) = COPY $vgpr0\n%1:_(s32) = G_ADD %0, %0\n$vgpr0 = COPY %1") +
      function("virtual", "%0:vgpr_32 = V_MOV_B32_e32 0, implicit $exec\nS_ENDPGM 0") +
      function("pseudo", "$sgpr0_sgpr1 = S_ADD_U64_PSEUDO $sgpr0_sgpr1, 1, implicit-def $scc") +
      function("lacking", "$vgpr0 = DS_READ_B32 $vgpr0, 0, 0, implicit $m0, implicit $exec\n"
                          "BUFFER_INVL2 implicit $exec");
  EXPECT_THAT(verify(text, {"-run-pass=none"}), testing::Each("proved"));
  // Waits can be checked only in what LLVM prints as assembly.
  EXPECT_THAT(verify(text, {"-run-pass=si-insert-waitcnts"}, {.functions = {"pseudo", "lacking"}}),
              ElementsAre("unsupported: pseudo-instruction S_ADD_U64_PSEUDO",
                          "unsupported: BUFFER_INVL2, which the processor lacks"));
}

TEST(MirInput, TakesAnOutputFromAFile) {
  auto cast = [](const std::string& null) {
    return function("f", "%0:_(p0) = COPY $vgpr0_vgpr1\n%1:_(p0) = G_CONSTANT i64 0\n"
                         "%2:_(s1) = G_ICMP intpred(ne), %0, %1\n%3:_(p3) = G_EXTRACT %0, 0\n"
                         "%4:_(p3) = G_CONSTANT i32 " +
                             null + "\n%5:_(p3) = G_SELECT %2, %3, %4\n$vgpr0 = COPY %5");
  };
  std::string before =
      function("f", "%0:_(p0) = COPY $vgpr0_vgpr1\n%1:_(p3) = G_ADDRSPACE_CAST %0\n$vgpr0 = COPY %1");
  EXPECT_THAT(verify(before, {}, {.code = InputFile{"b.mir", cast("-1")}}), ElementsAre("proved"));
  EXPECT_THAT(verify(before, {}, {.code = InputFile{"b.mir", cast("0")}}),
              ElementsAre(HasSubstr("miscompile")));
}

TEST(MirInput, LosesOneVerdictToAFailure) {
  std::string text = function("good", "%0:_(s32) = COPY $vgpr0\n$vgpr0 = COPY %0") +
                     function("bad", "%0:_(s32) = COPY $vgpr0\n%1:_(s32) = G_FATAN %0\n$vgpr0 = COPY %1");
  EXPECT_THAT(verify(text, {"-run-pass=legalizer"}), ElementsAre("proved", HasSubstr("rejected: ")));
}

TEST(MirInput, NeedsNoFinalNewline) {
  EXPECT_THAT(verify(llvm::StringRef(loadAndUse).rtrim().str(), {"-run-pass=none"}), ElementsAre("proved"));
}

TEST(MirInput, NamesTheCauseOfBadInput) {
  EXPECT_THAT(verify(function("f", "S_FROB 0"), {"-run-pass=none"}),
              ElementsAre("a.mir:5: unknown machine instruction name 'S_FROB'"));
  EXPECT_THAT(verify(function("f", "$sgpr0 = S_MOV_B32 $vgpr0"), {"-run-pass=none"}),
              ElementsAre(HasSubstr("a.mir: invalid MIR in f: ")));
  EXPECT_THAT(verify("", {}), ElementsAre("a.mir: it holds no machine function"));
  EXPECT_THAT(verify(loadAndUse, {"-run-pass=frob"}), ElementsAre(HasSubstr("frob is not registered")));
}

/// Offers `after` as what some pass made of the MIR `before`.
Verdict compare(llvm::StringRef before, const std::string& after) {
  MirProgram program({"a.mir", function("f", before)}, LlcFlags({"-mcpu=gfx900"}));
  const llvm::MachineFunction& source = *program.file().find("f");
  return checkAllocatedMir({.name = "f",
                            .before = *program.codeOf(source),
                            .after = readAssembly("f:\n" + after + "\ns_endpgm", "after"),
                            .target = program.targetOf(source),
                            .interface = [&] { return describeInterface(program.file(), source); }},
                           {})
      .verdict;
}

TEST(AllocatedMir, ComparesResultsAndMemoryAlone) {
  const char* sum = "$vgpr2 = COPY $vgpr0\n$vgpr3 = V_ADD_U32_e32 $vgpr2, $vgpr1, implicit $exec\n"
                    "S_ENDPGM 0, implicit $vgpr3";
  EXPECT_EQ(compare(sum, "v_add_u32 v3, v1, v0"), Verdict::Proved);
  EXPECT_EQ(compare(sum, "v_add_u32 v3, v1, v2"), Verdict::Miscompile);
  const char* store = "GLOBAL_STORE_DWORD $vgpr0_vgpr1, $vgpr2, 4, 0, implicit $exec\nS_ENDPGM 0";
  EXPECT_EQ(compare(store, "v_mov_b32 v3, v2\nglobal_store_dword v[0:1], v3, off offset:4"), Verdict::Proved);
  EXPECT_EQ(compare(store, "global_store_dword v[0:1], v2, off offset:8"), Verdict::Miscompile);
  const char* scalar =
      "$sgpr0 = S_LOAD_DWORD_IMM $sgpr4_sgpr5, 0, 0\n$sgpr1 = S_LOAD_DWORD_IMM $sgpr4_sgpr5, 4, 0\n"
      "S_ENDPGM 0, implicit $sgpr0_sgpr1";
  EXPECT_LE(compare(scalar, "s_load_dwordx2 s[0:1], s[4:5], 0"), Verdict::Tested);
  EXPECT_EQ(compare(scalar, "s_load_dword s0, s[4:5], 4\ns_load_dword s1, s[4:5], 0"), Verdict::Miscompile);
  const char* scratch =
      "SCRATCH_STORE_DWORD $vgpr0, $vgpr1, 0, 0, implicit $exec, implicit $flat_scr\nS_ENDPGM 0";
  EXPECT_EQ(compare(scratch, "s_nop 0"), Verdict::Miscompile);
}

TEST(AllocatedMir, DoesNotBlameAPassForItsFreedoms) {
  EXPECT_EQ(compare("$vgpr1 = IMPLICIT_DEF\n$vgpr0 = COPY $vgpr1\nS_ENDPGM 0, implicit $vgpr0", ""),
            Verdict::Inconclusive);
  const char* sum =
      "$vgpr0 = V_ADD_F32_e32 $vgpr0, $vgpr1, implicit $mode, implicit $exec\nS_ENDPGM 0, implicit $vgpr0";
  EXPECT_EQ(compare(sum, "v_add_f32 v0, v1, v0"), Verdict::Inconclusive);
}

std::vector<Verdict> waitVerdicts(const InputFile& input, const std::vector<std::string>& flags) {
  std::vector<Verdict> verdicts;
  forEachStaticSubject(input, LlcFlags(flags), {}, {}, [&](const Row& row, const StaticSubject* subject) {
    verdicts.push_back(subject ? checkStatically(*subject).result().verdict : row.result.verdict);
  });
  return verdicts;
}

TEST(WaitInputs, AreToldApartByNameOrContents) {
  std::string code = "ds_read_b32 v0, v0\nv_not_b32 v0, v0";
  EXPECT_THAT(waitVerdicts({"-", loadAndUse}, {"-mcpu=gfx900"}), ElementsAre(Verdict::Miscompile));
  EXPECT_THAT(
      waitVerdicts({"-", "define i32 @f(ptr %p) {\n%v = load i32, ptr %p\nret i32 %v }"}, {"-mcpu=gfx900"}),
      ElementsAre(Verdict::Proved));
  EXPECT_THAT(waitVerdicts({"a.s", ".amdgcn_target \"amdgcn-amd-amdhsa--gfx906:xnack-\"\n" + code}, {}),
              ElementsAre(Verdict::Miscompile));
  EXPECT_THROW(waitVerdicts({"a.s", code}, {}), InputError);
}

TEST(WaitInputs, NeedThePassInLlvmsLoopTest) {
  std::string path = WAVECHECK_SOURCE_DIR "/../shared/upstream/core/waitcnt-vmcnt-loop.mir";
  if (!llvm::sys::fs::exists(path))
    GTEST_SKIP() << path << " is absent";
  InputFile input{path, readFile(path)};
  EXPECT_EQ(waitVerdicts(input, {"-mcpu=gfx1200", "-run-pass=si-insert-waitcnts"}),
            std::vector(18, Verdict::Proved));
  // One function already has its wait.
  EXPECT_EQ(llvm::count(waitVerdicts(input, {"-mcpu=gfx1200"}), Verdict::Miscompile), 17);
}

} // namespace
} // namespace wavecheck
