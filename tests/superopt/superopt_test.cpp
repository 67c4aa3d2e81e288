#include "superopt/edit/hazards.h"
#include "superopt/report/ranking.h"
#include "tests/superopt/code.h"

#include <llvm/Support/FormatVariadic.h>

namespace wavecheck::superopt {
namespace {

bool guardHazards(const Listing& original, Listing& edited) {
  return HazardGuard(original).guard(edited) != HazardGuard::Outcome::Broken;
}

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
  EXPECT_EQ(code.improved(Options{.threads = 3}), alone.after->assembly);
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
  Slice slice(flow, wideCutsAt(flow, 3).at(0));
  ASSERT_TRUE(Samples(slice).accepts(slice.values().at(0).term))
      << "v0 itself should pass all the first tests";

  Synthesiser synthesiser(code.machine, 1);
  EXPECT_FALSE(synthesiser.improve(slice, {1, 0, 0}, Deadline(20)));
  EXPECT_GE(synthesiser.takeStatistics().refuted, 1U);
}

TEST(Superopt, OffersAProvedChangeUnlessTheWholeFunctionsCheckGetsWorse) {
  Code code("gfx900", absoluteDifference);
  Optimizer optimizer({.length = 1});
  for (Verdict verdict : {Verdict::Tested, Verdict::Inconclusive, Verdict::Miscompile}) {
    code.task.check = [&](const MachineFunction& changed, const CheckOptions&) {
      return Result{.verdict = changed.text == code.task.code->text ? Verdict::Proved : verdict};
    };
    EXPECT_EQ(optimizer.improve(code.task).after.has_value(), verdict == Verdict::Tested);
  }
}

TEST(Superopt, SearchesPairsOfRegistersAndOtherForms) {
  const std::string store = "; global_store_dword v[0:1], v8, off; s_waitcnt vmcnt(0)";
  const std::array<std::string, 3> cases[] = {
      {"gfx900",
       "v_ashrrev_i32 v1, 31, v0; v_lshlrev_b64 v[0:1], 2, v[0:1]; v_add_co_u32 v0, vcc, v2, v0; "
       "v_addc_co_u32 v1, vcc, v3, v1, vcc" +
           store,
       "v_mad_i64_i32 v[0:1], vcc, "},
      {"gfx942", "v_mov_b32 v0, s4; v_mov_b32 v1, s5; s_branch .L1; .L1:" + store,
       "v_mov_b64 v[0:1], s[4:5]"},
      {"gfx942", "v_fma_f32 v0, v1, v2, v0", "v_fmac_f32 v0, v1, v2"},
      {"gfx900", "v_mov_b32 v1, s4; v_mul_lo_u32 v1, v1, s5; v_xor_b32 v0, v1, v0", "s_mul_i32"},
      {"gfx900", "v_mov_b32_dpp v2, v0 row_shr:1 bound_ctrl:1; v_add_u32 v0, v1, v2",
       "v_add_u32_dpp v0, v0, v1"},
      {"gfx1100", "v_mul_f32 v0, v0, v1; v_add_f32 v1, v2, v3; s_branch .L1; .L1:; v_sub_f32 v0, v0, v1",
       " :: "},
      {"gfx900",
       "v_and_b32 v1, 4095, v1; v_and_b32 v0, 4095, v0; s_branch .L1; .L1:; v_mul_lo_u32 v0, v0, v1", "24"},
  };
  for (const auto& [processor, code, expected] : cases)
    EXPECT_THAT(Code(processor.c_str(), code).improved(), HasSubstr(expected)) << code;
}

TEST(Superopt, OffersNothingThatIsCheaperOnlyInTheModel) {
  const std::string store = "; global_store_dword v[0:1], v8, off; s_waitcnt vmcnt(0)";
  const std::array<std::string, 3> cases[] = {
      {"gfx900", "v_mov_b32 v0, s4; v_mov_b32 v1, s5; s_branch .L1; .L1:" + store, "sad"},
      {"gfx900", "v_and_b32 v0, 255, v0; s_branch .L1; .L1:; v_cvt_f32_u32 v0, v0", "ldexp"},
      {"gfx942", "v_cvt_f32_f16 v0, v0", "v_fma_mix"},
      {"gfx900", "v_and_b32 v1, 0x7fffffff, v1; v_cmp_neq_f64 vcc, 0, v[0:1]; v_cndmask_b32 v0, v2, v3, vcc",
       "v_cmp_ne_"},
      {"gfx942", "v_ashrrev_i32 v3, 31, v2; v_lshl_add_u64 v[0:1], v[2:3], 3, v[0:1]" + store, "v_mad"},
      {"gfx942", "v_lshl_add_u32 v0, v1, 2, v0; v_and_b32 v0, 0xffff, v0", "v_min"},
      {"gfx900", "s_mov_b32 s4, 0x5040100; v_perm_b32 v0, v1, v0, s4", "v_pk_"},
  };
  for (const auto& [processor, code, artefact] : cases)
    EXPECT_THAT(Code(processor.c_str(), code).improved(), Not(HasSubstr(artefact))) << code;
}

TEST(Superopt, PrefersTheOldOperationAndCountsItsPredicatesAsOnePattern) {
  std::set<std::string> patterns;
  for (const std::string compare : {"v_cmp_gt_f32", "v_cmp_neq_f32"}) {
    Code code(
        "gfx900",
        llvm::formatv("s_mov_b32 s4, 0x7f800000; {0} vcc, s4, v0; v_cndmask_b32 v0, v1, v2, vcc", compare));
    const std::vector<Rewrite> rewrites = Optimizer({.length = 1}).improve(code.task).rewrites;
    ASSERT_EQ(rewrites.size(), 1U);
    EXPECT_EQ(rewrites[0].title, llvm::formatv("s_mov_b32, {0} => {0}", compare).str());
    patterns.insert(rewrites[0].pattern);
  }
  EXPECT_EQ(patterns.size(), 1U);
}

TEST(Superopt, WeighsLoopsAndStalls) {
  Code code("gfx1030", "v_not_b32 v1, v1; .L0:; v_not_b32 v0, v0; v_not_b32 v0, v0; s_cbranch_scc1 .L0");
  const Measured measured = measure(code.listing);
  EXPECT_EQ(measured.cost, (Cost{8, 16, 4, 4}));
  EXPECT_EQ(measured.innerLoopCycles, 7);
  EXPECT_EQ(measured.weightedCycles, 1 + 8 * 7);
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
  EXPECT_THAT(code.improved(Options{.metric = Metric::Instructions, .length = 1}),
              HasSubstr("v_mul_lo_u32 v0, 21, v0"));
}

TEST(Superopt, RemembersASliceWhateverItsRegisters) {
  Optimizer optimizer({.length = 1});
  Code first("gfx900", "v_min_u32 v7, v0, v3; v_max_u32 v0, v0, v3; v_sub_u32 v0, v0, v7");
  EXPECT_GT(optimizer.improve(first.task).statistics.candidates, 0U);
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
  EXPECT_THAT(measure(edited).assembly, HasSubstr("s_nop 1\n  s_nop 0\n  v_div_fmas_f32"));
}

TEST(Hazards, AreFollowedAcrossBranches) {
  Code code("gfx900", "v_not_b32 v1, v1; v_not_b32 v2, v2; s_branch .L1; .L0:; v_not_b32 v3, v3; v_not_b32 "
                      "v3, v3; .L1:; v_mov_b32_dpp v0, v1 row_shr:1");
  Listing edited = code.listing;
  edited.erase(2);
  ASSERT_TRUE(guardHazards(code.listing, edited));
  EXPECT_THAT(measure(edited).assembly, HasSubstr(".L1:\n  s_nop 0\n  v_mov_b32_dpp"));
}

TEST(Hazards, GuardANewUseOfATranscendental) {
  Code code("gfx1100", "v_rcp_f32 v1, v1; v_not_b32 v0, v0");
  Listing edited = code.listing;
  edited.insert(2, "v_not_b32 v2, v1");
  ASSERT_TRUE(guardHazards(code.listing, edited));
  EXPECT_THAT(measure(edited).assembly, HasSubstr("s_waitcnt_depctr 0xfff\n  v_not_b32 v2, v1"));
}

TEST(Hazards, LoseOnlyTheNoOpsThatAnEditMadeNeedless) {
  Code code("gfx900", "s_nop 2; v_not_b32 v1, v1; s_nop 1; v_mov_b32_dpp v0, v1 row_shr:1");
  Listing edited = code.listing;
  edited.erase(2);
  ASSERT_TRUE(guardHazards(code.listing, edited));
  EXPECT_THAT(measure(edited).assembly, HasSubstr("s_nop 2\n  v_mov_b32_dpp"));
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

TEST(Superopt, UsesPoisonOnlyWithAProofOfTheWholeFunction) {
  auto source = std::make_shared<std::string>(R"(
    define i32 @small(i32 %a, i32 %b) {
      %d = sub nuw i32 %a, %b
      %m = call i32 @llvm.umin.i32(i32 %a, i32 %b)
      %r = xor i32 %d, %m
      ret i32 %r
    })");
  Unit unit{"small.ll", LlcFlags({"-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx900"}), 0, source};
  Improvement found;
  improveUnits(unit, {.search = {.length = 1}},
               {[&](const Unit&, const Entry& entry) { found = entry.improvement.value(); }});
  ASSERT_TRUE(found.after);
  EXPECT_THAT(found.after->assembly, Not(HasSubstr("v_min_u32")));
  EXPECT_TRUE(found.rewrites.back().needsSource);
  EXPECT_EQ(found.whole.verdict, Verdict::Proved);
}

TEST(Ranking, CountsPatternsAndCutsOutASmallFunction) {
  auto source = std::make_shared<std::string>(R"(
    define i32 @once(i32 %a) {
      %r = call i32 @llvm.scmp.i32.i32(i32 %a, i32 0)
      ret i32 %r
    }
    define ptr addrspace(1) @index(ptr addrspace(1) %p, i32 %i) {
      %w = sext i32 %i to i64
      %s = shl i64 %w, 3
      %r = getelementptr i8, ptr addrspace(1) %p, i64 %s
      ret ptr addrspace(1) %r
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
  improveUnits(unit, options, {[&](const Unit& own, const Entry& entry) { ranking.add(own, entry); }});
  std::string report = ranking.report();
  EXPECT_THAT(report, HasSubstr("| 1 | 2 | 4 | 8 | v_min_u32, v_max_u32, v_sub_u32 => v_sad_u32 |"));
  EXPECT_THAT(report, HasSubstr("=> v_med3_i32 |"));
  EXPECT_THAT(report, HasSubstr("@llvm.umin.v2i32"));
  EXPECT_THAT(report, Not(HasSubstr(" mul ")));
  EXPECT_THAT(report, HasSubstr("; CHECK-NEXT: v_med3_i32\n"));
  EXPECT_THAT(report, HasSubstr("`3` may be C = 0 to 30, with `1 << C` for `8`."));
  EXPECT_THAT(report, Not(HasSubstr("`31` may be")));
  EXPECT_THAT(report, HasSubstr("(V_MAD_I64_I32_e64 "));
}

} // namespace
} // namespace wavecheck::superopt
