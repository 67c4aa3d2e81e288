#pragma once

#include "semantics/state/float_unit.h"

// What gfx1250's own ALU instructions compute. The intrinsics that stand for them mean the same.
namespace wavecheck {

struct BoundedSum {
  bool isSigned = false;
  bool takesGreater = false;
};
/// v_add_max_i32 and its kin. The sum saturates, and `clamp` then makes a negative result zero.
Term addAndBound(Term a, Term b, Term bound, BoundedSum kind, bool clamp);
/// v_sat_pk4_i4_i8 and v_sat_pk4_u4_u8.
Term saturateToNibbles(Term bytes, bool isSigned);
/// v_perm_pk16: the entry for each of 16 nibbles, from a table of 16 whose upper part is `high`.
Term lookUpNibbles(Term high, Term low, Term nibbles);

enum class LanePattern : uint8_t { Broadcast, Up, Down, Xor };
/// The lane that this one reads, in groups of `width` lanes, which must be a power of two.
Term laneInGroup(LanePattern pattern, Term amount, Term width);
Term isGroupWidth(Term width);
/// v_permlane_idx_gen_b32.
Term addressInGroup(Term index, Term width);

/// bf16 arithmetic rounds to nearest and keeps denormals, whatever MODE says (CDNA 5 guide, 7.7).
FloatUnit bfloatUnit(Graph& graph);
Float hyperbolicTangent(const FloatUnit& unit, Float a);
/// v_cvt_sr_pk_f16_f32 and v_cvt_sr_pk_bf16_f32.
Term packStochastically(Term a, Term b, Term seed, Format to);

} // namespace wavecheck
