#include "semantics/prover/prover.h"
#include "semantics/term/walk.h"
#include "superopt/edit/editor.h"
#include "superopt/edit/equality.h"
#include "tests/superopt/code.h"

#include <llvm/ADT/StringExtras.h>

namespace wavecheck::superopt {
namespace {

/// The instructions after `-` go, and those after `+` come. The proof may run all others that it can.
bool takes(const char* processor, const std::string& diff) {
  std::string lines;
  Edit edit;
  size_t place = 1;
  for (llvm::StringRef line : llvm::split(diff, "; ")) {
    if (line.consume_front("+")) {
      edit.position = place;
      edit.inserted.push_back(line.str());
      continue;
    }
    if (line.consume_front("-"))
      edit.removed.insert(place);
    lines.append(line).append(";");
    place += line.ends_with(":") ? 0 : line.contains("::") ? 2 : 1;
  }
  Code code(processor, lines);
  Editor editor(code.listing, {});
  for (size_t line = *edit.removed.rbegin() + 1; line < editor.flow().regionOf(*edit.removed.begin()).end;
       ++line)
    edit.readers.push_back(line);
  return editor.attempt(edit, 5);
}

/// An edit that is right with the first text in place of `?`, and wrong with the second.
struct Twins {
  const char* processor;
  std::string diff;
  const char* right;
  const char* wrong;
};

TEST(Editor, TakesARightEditAndRefusesItsWrongTwin) {
  const std::string sum = "-v_add_u32 v3, v1, v2; -v_add_u32 v0, v0, v3; +v_add3_u32 v0, v0, v1, v2";
  const std::string product = "-v_mul_lo_u32 v0, v1, v1; +v_mul_u32_u24 v0, v1, v1";
  const std::string branch = "s_and_saveexec_b64 s[4:5], vcc", join = "s_or_b64 exec, exec, s[4:5]";
  const Twins cases[] = {
      // Values that stay live: in another block, round a loop, in lanes that a later write misses, for a lane
      // read.
      {"gfx900", sum + "; s_branch .L1; .L1:; v_xor_b32 v0, v0, ?", "v2", "v3"},
      {"gfx900", ".L0:; v_xor_b32 v0, v0, ?; " + sum + "; s_cbranch_scc1 .L0", "v2", "v3"},
      {"gfx900", sum + "; " + branch + "; v_mov_b32 v3, 0; ?; v_xor_b32 v0, v0, v3; " + join, "s_nop 0",
       "s_or_b64 exec, exec, s[4:5]"},
      {"gfx900", sum + "; " + branch + "; v_mov_b32 v3, 0; ?; " + join, "v_xor_b32 v0, v0, v3",
       "v_readlane_b32 s6, v3, 5"},
      {"gfx900", sum + "; ?", "s_nop 0", "s_swappc_b64 s[30:31], s[4:5]"},
      {"gfx90a", sum + "; v_accvgpr_write_b32 a0, ?", "v2", "v3"},
      {"gfx900", "-s_not_b32 s4, s4; -s_and_b32 s5, s5, s4; +s_andn2_b32 s5, s5, s4; s_mov_b32 m0, ?", "s5",
       "s4"},
      // Whole-wave code would overwrite the caller's inactive lanes.
      {"gfx900", "? s[4:5], -1; " + sum + "; s_mov_b64 exec, s[4:5]", "s_and_saveexec_b64",
       "s_or_saveexec_b64"},
      // Known bits: only in the lanes that a write reached, and on every path.
      {"gfx900", branch + "; v_and_b32 v1, 255, v1; ?; " + product + "; " + join, "s_nop 0",
       "s_or_b64 exec, exec, s[4:5]"},
      {"gfx900", "v_and_b32 v1, 255, v1; .L0:; " + product + "; ? v1, 1, v1; s_cbranch_scc1 .L0", "v_xor_b32",
       "v_add_u32"},
      {"gfx900", "? v1, v[2:3], off; s_waitcnt vmcnt(0); " + product, "global_load_ushort",
       "global_load_sshort"},
      {"gfx900", "v_and_b32 v1, 255, v1; ?; " + product, "s_nop 0", "v_writelane_b32 v1, s4, 3"},
      // Registers that no operand names.
      {"gfx900",
       "-s_lshl_b32 s4, s4, 1; -s_add_u32 s4, s4, s5; +s_lshl1_add_u32 s4, s4, s5; ? s4, s4, s6; v_mov_b32 "
       "v0, s4",
       "s_add_u32", "s_addc_u32"},
      {"gfx900",
       "-v_add_co_u32 v3, vcc, v1, v2; -v_add_u32 v0, v0, v3; +v_add3_u32 v0, v0, v1, v2; ? .L1; .L1:",
       "s_cbranch_scc1", "s_cbranch_vccz"},
      // The bits of inactive lanes in a mask.
      {"gfx900", "-v_cmp_eq_u32 vcc, v0, v1; -s_not_b64 vcc, vcc; +v_cmp_ne_u32 vcc, v0, v1; ?",
       "v_cndmask_b32 v0, v0, v1, vcc", "v_mov_b32 v0, vcc_lo"},
      // The float mode, and the choice of NaN.
      {"gfx900",
       "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), ?; -v_mul_f32 v0, 1.0, v0; -v_add_f32 v0, v0, v1; "
       "+v_add_f32 v0, v0, v1",
       "3", "1"},
      {"gfx900", "-v_mov_b32 v2, v1; -v_add_f32 v0, v0, v2; +v_add_f32 v0, ?", "v0, v1", "v1, v0"},
      // A load in flight, a register that the caller keeps, and the limits of encodings.
      {"gfx900",
       "global_load_dword v4, v[6:7], off; -v_mul_lo_u32 v0, v0, 6; +v_lshl_add_u32 ?, v0, 1, v0; "
       "+v_lshlrev_b32 v0, 1, ?; s_waitcnt vmcnt(0)",
       "v5", "v4"},
      {"gfx900",
       "v_not_b32 v1, v41; -v_mul_lo_u32 v0, v0, 6; +v_lshl_add_u32 ?, v0, 1, v0; +v_lshlrev_b32 v0, 1, ?",
       "v39", "v40"},
      {"gfx900", "-v_add_u32 v0, s4, v0; -v_add_u32 v0, ?, v0; +v_add3_u32 v0, s4, ?, v0", "v1", "s5"},
      {"gfx1100",
       "-v_add_f32 v0, v2, v3; -v_mul_f32 v1, ?, v4; +v_dual_add_f32 v0, v2, v3 :: v_dual_mul_f32 v1, ?, v4; "
       "s_branch .L1; .L1:; v_xor_b32 v0, v0, v1",
       "v5", "v6"},
      // A result that the hardware writes before it has read all sources.
      {"gfx900",
       "-v_qsad_pk_u16_u8 v[6:7], ?, v4, v[8:9]; -v_mov_b32 v0, v6; +v_qsad_pk_u16_u8 v[0:1], ?, v4, v[8:9]",
       "v[2:3]", "v[0:1]"},
      // A load of three halves keeps the fourth.
      {"gfx900",
       "-v_mov_b32 ?, v5; buffer_load_format_d16_xyz v[0:1], off, s[4:7], 0; s_waitcnt vmcnt(0); v_mov_b32 "
       "v0, v1",
       "v2", "v1"},
      // DPP leaves a lane as it was where it has nothing to fetch.
      {"gfx900",
       "-v_mov_b32_dpp v2, v0 row_shr:1 ?; -v_add_u32 v0, v2, v1; +v_add_u32_dpp v0, v0, v1 row_shr:1 ?",
       "bound_ctrl:1", "bank_mask:0xf"},
  };
  for (const Twins& twins : cases) {
    for (const char* text : {twins.right, twins.wrong}) {
      std::string diff = twins.diff;
      for (size_t hole = 0; (hole = diff.find('?')) != std::string::npos;)
        diff.replace(hole, 1, text);
      EXPECT_EQ(takes(twins.processor, diff), text == twins.right) << diff;
    }
  }
}

TEST(Editor, RefusesCodeThatMovesPastALabel) {
  Code code("gfx900", "s_cbranch_scc1 .L1; v_mul_lo_u32 v0, v0, 2; .L1:; v_not_b32 v0, v0");
  for (size_t position : {3, 2})
    EXPECT_EQ(Editor(code.listing, {}).attempt({position, {"v_add_u32 v0, v0, v0"}, {2}}, 5), position == 2);
}

TEST(Editor, KeepsTheAddressOfAScalarLoadThatMayBeRetried) {
  const std::string copy =
      "s_mov_b64 s[6:7], s[4:5]; s_load_dwordx2 s[4:5], s[6:7], 0; s_waitcnt lgkmcnt(0); "
      "v_xor_b32 v0, s4, v0";
  EXPECT_THAT(Code("gfx1030", copy).improved(), HasSubstr("s_load_dwordx2 s[4:5], s[4:5]"));
  EXPECT_EQ(Code("gfx90a", copy).improved(), "");
}

TEST(Editor, RefusesCodeThatLooksAtItself) {
  EXPECT_THROW(Code("gfx900", "s_getpc_b64 s[4:5]; s_add_u32 s4, s4, 28"), Unsupported);
  EXPECT_NO_THROW(Code("gfx900", "s_getpc_b64 s[4:5]; s_mov_b32 s4, s6"));
  EXPECT_THROW(Code("gfx900", "v_add_f32 v1, v0, v1; s_getreg_b32 s4, hwreg(HW_REG_TRAPSTS)"), Unsupported);
}

TEST(Equality, AssumesNothingOfApproximateInstructions) {
  Code code("gfx900", "s_nop 0");
  Sandbox sandbox(code.machine);
  Wave wave = sandbox.wave();
  wave.set(registerAt(1), sandbox.graph().input("x", 32, Scope::Lane));
  for (const char* text : {"v_and_b32 v1, 255, v1", "v_add_u32 v1, 2, v1", "v_cvt_f32_u32 v1, v1",
                           "v_rcp_f32 v1, v1", "v_cvt_u32_f32 v1, v1"})
    execute(wave, readInstruction(text));
  const Term always = sandbox.graph().boolean(true), quotient = wave.get(registerAt(1));

  Prover prover(64, false);
  Substitution copy(prover.graph());
  ASSERT_EQ(
      prover.findDifference(copy(always), copy(quotient), copy(quotient.like(0)), {}, Deadline(5)).status,
      Satisfiability::Unsatisfiable)
      << "by the error bound of v_rcp_f32";
  EXPECT_FALSE(areEqual(always, quotient, quotient.like(0), 5));
}

/// The check of the whole function is switched off, so only the proof of the change stands in the way.
TEST(Editor, NeverOffersAWrongCandidateThatIsPlantedInTheSearch) {
  Code code("gfx900", "v_min_u32 v2, v0, v1; v_max_u32 v0, v0, v1; v_sub_u32 v0, v0, v2");
  code.task.check = [](const MachineFunction&, const CheckOptions&) {
    return Result{.verdict = Verdict::Tested};
  };
  Optimizer optimizer({.length = 1});
  auto offers = [&](const std::vector<std::string>& planted) {
    optimizer.options().proposer = [&](const Slice& slice) {
      return slice.cut().lines.size() == 3 ? std::optional(Recipe{planted, 3}) : std::nullopt;
    };
    return optimizer.improve(code.task).after.has_value();
  };
  EXPECT_TRUE(offers({"v_sad_u32 v0, v16, v18, 0"}));
  for (const char* wrong :
       {"v_sad_u16 v0, v16, v18, 0", "v_sad_u32 v0, v16, v18, 1", "v_sad_u32 v2, v16, v18, 0",
        "v_sad_u32 v0, v16, v16, 0", "v_sub_u32 v0, v16, v18", "s_nop 0", "ds_write_b32 v16, v18"})
    EXPECT_FALSE(offers({wrong})) << wrong;
  for (const char* extra :
       {"s_mov_b64 exec, -1", "s_mov_b32 m0, 0", "v_min_u32 v0, -2, v0", "ds_write_b32 v0, v0"})
    EXPECT_FALSE(offers({"v_sad_u32 v0, v16, v18, 0", extra})) << extra;
}

} // namespace
} // namespace wavecheck::superopt
