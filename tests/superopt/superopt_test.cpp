#include "superopt/code/hazards.h"
#include "superopt/report/ranking.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace wavecheck::superopt {
namespace {

using testing::HasSubstr;
using testing::Not;

/// Assembly with `;` between its lines, as a function that returns v0.
struct Code {
  Code(const char* processor, std::string lines, const std::vector<Register>& results = {registerAt(0)})
      : assembly(readAssembly(asFunction(std::move(lines)), "test")),
        task(taskFromAssembly(assembly, assembly.functions[0], describeTarget("amdgcn-amd-amdhsa", processor),
                              results)),
        machine(task.target, task.mode, Metric::Cycles), listing(machine, *task.code, task.liveOut, false) {}

  static std::string asFunction(std::string lines) {
    std::ranges::replace(lines, ';', '\n');
    return "f:\ns_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)\n" + lines + "\ns_setpc_b64 s[30:31]\n";
  }

  /// The cheaper code, or nothing.
  std::string improved(Options options = {.length = 1}) const {
    Improvement improvement = Optimizer(std::move(options)).improve(task);
    EXPECT_TRUE(!improvement.after || improvement.proof.verdict == Verdict::Proved);
    return improvement.after ? improvement.after->assembly : "";
  }

  Assembly assembly;
  Task task;
  Machine machine;
  Listing listing;
};

const std::string absoluteDifference = "v_min_u32 v2, v0, v1; v_max_u32 v0, v0, v1; v_sub_u32 v0, v0, v2";

TEST(Superopt, FindsOneInstruction) {
  struct Case {
    const char* processor;
    std::string code;
    const char* expected;
  };
  const Case cases[] = {
      {"gfx900", absoluteDifference, "v_sad_u32 v0, "},
      {"gfx600", "v_and_b32 v1, v0, v1; v_not_b32 v0, v0; v_and_b32 v0, v0, v2; v_or_b32 v0, v0, v1",
       "v_bfi_b32 v0, v0, v1, v2"},
      {"gfx803", "v_bfe_i32 v1, v1, 8, 8; v_xor_b32 v0, v0, v1", "sext(v1)"},
      {"gfx900", "v_add_co_u32 v0, vcc, v0, v1; v_cndmask_b32 v0, v0, -1, vcc", "clamp"},
      {"gfx900", "v_alignbit_b32 v1, v1, v1, 16; v_pk_add_u16 v0, v0, v1", "op_sel:"},
      {"gfx900", "v_and_b32 v1, 0x7fffffff, v1; v_xor_b32 v0, 0x80000000, v0; v_mul_f32 v0, v0, v1", "|"},
      {"gfx950", "v_xor_b32 v0, v0, v1; v_not_b32 v0, v0; v_and_b32 v0, v0, v2", "v_bitop3_b32"},
      {"gfx1100", "v_dual_mov_b32 v3, v0 :: v_dual_add_nc_u32 v2, v1, v2; v_add_nc_u32 v0, v3, v2",
       "v_add3_u32"},
  };
  for (const Case& each : cases)
    EXPECT_THAT(Code(each.processor, each.code).improved(), HasSubstr(each.expected)) << each.code;
}

TEST(Superopt, SolvesForConstantsThatTheCodeDoesNotName) {
  const std::pair<const char*, const char*> cases[] = {
      {"v_xor_b32 v0, 0x12345678, v0; v_xor_b32 v0, 0x0f0f0f0f, v0", "0x1d3b5977"},
      {"v_mul_lo_u32 v0, 0x10001, v0; v_mul_lo_u32 v0, 0x12345, v0", "0x23462345"},
      {"v_add_nc_u32 v0, 100, v0; v_min_u32 v0, 1000, v0; v_min_u32 v0, 777, v0", "0x309"},
      {"v_cmp_eq_f32 vcc_lo, 0x7f800000, v0; v_cmp_class_f32 s4, v0, 16; s_or_b32 vcc_lo, vcc_lo, s4; "
       "v_cndmask_b32 v0, v1, v2, vcc_lo",
       "0x210"},
  };
  for (auto [code, constant] : cases)
    EXPECT_THAT(Code("gfx1030", code).improved(), HasSubstr(constant)) << code;
}

TEST(Superopt, MovesALiteralToARegisterWhereTheEncodingHasNoRoom) {
  Code code("gfx900", "v_and_b32 v1, 0xff00ff, v0; v_and_b32 v0, 0xff00ff00, v0; v_lshrrev_b32 v0, 8, v0; "
                      "v_lshl_or_b32 v0, v1, 8, v0");
  EXPECT_THAT(code.improved(), HasSubstr("s_mov_b32 s4, 0x2030001\n  v_perm_b32 v0, v0, v0, s4"));
  std::vector<Rewrite> rewrites = Optimizer({.length = 1}).improve(code.task).rewrites;
  ASSERT_EQ(rewrites.size(), 1U) << "a change to a change is reported as one";
  EXPECT_EQ(rewrites[0].before.size(), 4U);
}

TEST(Superopt, FindsTwoInstructionsWithAnyNumberOfThreads) {
  // The majority of three bits, which no one instruction gives here.
  Code code("gfx700", "v_and_b32 v3, v0, v1; v_or_b32 v0, v0, v1; v_and_b32 v0, v0, v2; v_xor_b32 v1, v0, "
                      "v3; v_and_b32 v0, v0, v3; v_xor_b32 v0, v0, v1");
  Improvement alone = Optimizer({.threads = 1}).improve(code.task);
  ASSERT_TRUE(alone.after);
  EXPECT_EQ(alone.after->cost.instructions, 2);
  EXPECT_EQ(code.improved({.threads = 3}), alone.after->assembly);
}

TEST(Superopt, SearchesTheScalarUnit) {
  Code code("gfx900", "s_not_b32 s5, s5; s_and_b32 s4, s4, s5", {registerAt(firstScalar + 4)});
  EXPECT_THAT(code.improved(), HasSubstr("s_andn2_b32 s4, s4, s5"));
}

TEST(Superopt, RejectsACandidateThatIsWrongOnOneRareInput) {
  // It gives v0, except for the one v0 whose product is 0x1234567.
  Code code(
      "gfx1030",
      "v_mul_lo_u32 v1, 0x9e3779b1, v0; v_cmp_ne_u32 vcc_lo, 0x1234567, v1; v_cndmask_b32 v0, 0, v0, vcc_lo");
  Dataflow flow(code.listing);
  Slice slice(flow, cutsAt(flow, 3).at(0));
  ASSERT_TRUE(Samples(slice).accepts(slice.values().at(0).term))
      << "v0 itself should pass all the first tests";

  Synthesiser synthesiser(code.machine, 1);
  EXPECT_FALSE(synthesiser.improve(slice, {1, 0, 0}, Deadline(20)));
  EXPECT_GE(synthesiser.takeStatistics().refuted, 1U);
}

TEST(Superopt, OffersNothingThatTheWholeFunctionsCheckDoesNotProve) {
  Code code("gfx900", absoluteDifference);
  code.task.check = [&](const MachineFunction& changed, const CheckOptions&) {
    return Result{.verdict = changed.text == code.task.code->text ? Verdict::Proved : Verdict::Tested};
  };
  Improvement improvement = Optimizer({.length = 1}).improve(code.task);
  EXPECT_FALSE(improvement.after);
  EXPECT_THAT(improvement.reason, HasSubstr("not proved"));
}

TEST(Superopt, TheCheckOfAssemblyRefutesAWrongChange) {
  Code code("gfx900", absoluteDifference);
  for (const char* wrong : {"v_sad_u16 v0, v0, v1, 0", "v_sad_u32 v40, v0, v1, 0; v_mov_b32 v0, v40"})
    EXPECT_EQ(code.task.check(*Code("gfx900", wrong).task.code, {}).verdict, Verdict::Miscompile) << wrong;
}

TEST(Superopt, KeepsValuesThatStayLive) {
  std::string cheaper = Code("gfx900", absoluteDifference, {registerAt(0), registerAt(2)}).improved();
  EXPECT_THAT(cheaper, HasSubstr("v_min_u32 v2, v0, v1\n  v_sad_u32"));
}

TEST(Superopt, ComputesEarlierWhenAnInputIsOverwritten) {
  Code code("gfx900", "v_min_u32 v3, v0, v1; v_max_u32 v0, v0, v1; v_not_b32 v1, v2; v_sub_u32 v0, v0, v3",
            {registerAt(0, 2)});
  EXPECT_THAT(code.improved(), HasSubstr(", 0\n  v_not_b32 v1, v2"));
}

TEST(Superopt, LeavesLoadsAndTheirWaitsInPlace) {
  std::string load = "global_load_dword v1, v[4:5], off\n  s_waitcnt vmcnt(0)\n  ";
  EXPECT_THAT(Code("gfx900", load + absoluteDifference).improved(), HasSubstr(load + "v_sad_u32"));
}

TEST(Superopt, MinimisesTheChosenCost) {
  // A full multiplication takes four cycles.
  Code code("gfx900", "v_lshlrev_b32 v1, 4, v0; v_lshlrev_b32 v2, 2, v0; v_add3_u32 v0, v0, v1, v2");
  EXPECT_THAT(code.improved(), Not(HasSubstr("v_mul_lo_u32")));
  EXPECT_THAT(code.improved({.metric = Metric::Instructions, .length = 1}),
              HasSubstr("v_mul_lo_u32 v0, 21, v0"));
}

TEST(Superopt, RemembersASliceWhateverItsRegisters) {
  Optimizer optimizer({.length = 1});
  EXPECT_GT(optimizer.improve(Code("gfx900", absoluteDifference).task).statistics.candidates, 0U);
  Improvement again = optimizer.improve(
      Code("gfx900", "v_min_u32 v9, v0, v5; v_max_u32 v0, v0, v5; v_sub_u32 v0, v0, v9").task);
  EXPECT_TRUE(again.after);
  EXPECT_EQ(again.statistics.candidates, 0U);
}

TEST(Hazards, KeepsWaitStatesThatRemovedInstructionsGave) {
  Code code(
      "gfx900",
      "v_cmp_lt_f32 vcc, v0, v1; v_not_b32 v4, v4; v_not_b32 v5, v5; s_nop 1; v_div_fmas_f32 v0, v0, v1, v2");
  Listing edited = code.listing;
  edited.erase(2);
  ASSERT_TRUE(guardHazards(code.listing, edited));
  EXPECT_THAT(edited.measure().assembly, HasSubstr("s_nop 1\n  s_nop 0\n  v_div_fmas_f32"));
}

TEST(Hazards, AreFollowedAcrossBranches) {
  Code code("gfx900", "v_not_b32 v1, v1; v_not_b32 v2, v2; s_branch .L1; .L0:; v_not_b32 v3, v3; v_not_b32 "
                      "v3, v3; .L1:; v_mov_b32_dpp v0, v1 row_shr:1");
  Listing edited = code.listing;
  edited.erase(2);
  ASSERT_TRUE(guardHazards(code.listing, edited));
  EXPECT_THAT(edited.measure().assembly, HasSubstr(".L1:\n  s_nop 0\n  v_mov_b32_dpp"));
}

TEST(Hazards, GuardANewUseOfATranscendental) {
  Code code("gfx1100", "v_rcp_f32 v1, v1; v_not_b32 v0, v0");
  Listing edited = code.listing;
  edited.insert(2, "v_not_b32 v2, v1");
  ASSERT_TRUE(guardHazards(code.listing, edited));
  EXPECT_THAT(edited.measure().assembly, HasSubstr("s_waitcnt_depctr 0xfff\n  v_not_b32 v2, v1"));
}

TEST(Hazards, LoseOnlyTheNoOpsThatAnEditMadeNeedless) {
  Code code("gfx900", "s_nop 2; v_not_b32 v1, v1; s_nop 1; v_mov_b32_dpp v0, v1 row_shr:1");
  Listing edited = code.listing;
  edited.erase(2);
  ASSERT_TRUE(guardHazards(code.listing, edited));
  EXPECT_THAT(edited.measure().assembly, HasSubstr("s_nop 2\n  v_mov_b32_dpp"));
}

TEST(Hazards, RefuseAnEditInsideAClause) {
  Code code("gfx1100", "s_clause 1; global_load_b32 v0, v[2:3], off; global_load_b32 v1, v[4:5], off");
  Listing edited = code.listing;
  edited.insert(3, "v_not_b32 v6, v6");
  EXPECT_FALSE(guardHazards(code.listing, edited));
}

TEST(Assembler, KnowsLimitsAndCosts) {
  Assembler gfx900(describeTarget("amdgcn-amd-amdhsa", "gfx900"));
  EXPECT_EQ(gfx900.costOf("v_add_u32 v0, 0x1234, v1"), (Cost{1, 8, 1}));
  EXPECT_EQ(gfx900.costOf("v_mul_lo_u32 v0, v0, v1"), (Cost{4, 8, 1}));
  EXPECT_FALSE(gfx900.costOf("v_add3_u32 v0, s0, s1, v1"));
  EXPECT_FALSE(gfx900.costOf("v_add3_u32 v0, 0x1234, v1, v2"));
  EXPECT_TRUE(Assembler(describeTarget("amdgcn-amd-amdhsa", "gfx1010")).costOf("v_add3_u32 v0, s0, s1, v1"));
}

TEST(Ranking, CountsPatternsAndCutsOutASmallFunction) {
  auto source = std::make_shared<std::string>(R"(
    define i32 @once(i32 %a) {
      %r = call i32 @llvm.scmp.i32.i32(i32 %a, i32 0)
      ret i32 %r
    }
    define <2 x i32> @twice(<2 x i32> %a, <2 x i32> %b, <2 x i32> %c) {
      %p = mul <2 x i32> %a, %c
      %x = call <2 x i32> @llvm.umax.v2i32(<2 x i32> %p, <2 x i32> %b)
      %n = call <2 x i32> @llvm.umin.v2i32(<2 x i32> %p, <2 x i32> %b)
      %r = sub <2 x i32> %x, %n
      ret <2 x i32> %r
    })");
  Unit unit{"two.ll", LlcFlags({"-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx900"}), 0, source};
  ImproveOptions options{.search = {.length = 1}};
  Ranking ranking(options);
  improveUnit(unit, options, [&](const Entry& entry) { ranking.add(unit, entry); });
  std::string report = ranking.report();
  EXPECT_THAT(report, HasSubstr("| 1 | 2 | 4 | 8 | v_min_u32, v_max_u32, v_sub_u32 => v_sad_u32 |"));
  EXPECT_THAT(report, HasSubstr("=> v_med3_i32 |"));
  EXPECT_THAT(report, HasSubstr("@llvm.umin.v2i32"));
  EXPECT_THAT(report, Not(HasSubstr(" mul ")));
}

} // namespace
} // namespace wavecheck::superopt
