#pragma once

#include "semantics/term/term.h"

/// How values cross lanes, for instructions and intrinsics alike. A `value` may have any width, so that its
/// poison can travel with it; `exec` is the mask of active lanes.
namespace wavecheck {

/// What a lane fetches, and whether it then writes its destination.
struct Fetched {
  Term value;
  Term writes;

  Term over(Term old) const { return ite(writes, value, old); }
};

/// What becomes of a lane whose source lane is inactive or does not exist.
struct FetchRule {
  bool fetchInactive = false; ///< An inactive lane is read like any other.
  bool boundControl = false;  ///< It fetches zero, where otherwise it would not write.
};

struct Dpp {
  unsigned control = 0xe4; ///< As encoded, and as llvm.amdgcn.update.dpp takes it.
  unsigned rowMask = 0xf;
  unsigned bankMask = 0xf;
  FetchRule rule;
};

/// Throws Unsupported for a reserved control.
Fetched fetchDpp(Term value, Term exec, const Dpp& dpp);
/// `selectors` holds three bits for each of eight lanes.
Term fetchDpp8(Term value, Term exec, unsigned selectors, bool fetchInactive);

/// The four bits for this lane among the sixteen selectors of v_permlane16.
Term rowSelector(Term low, Term high);
/// v_permlane16 and its variable form, or v_permlanex16 with `otherRow`. Four bits of `selector` count.
Fetched fetchInRow(Term value, Term exec, Term selector, bool otherRow, FetchRule rule);
/// v_permlane64, in a wave of 64.
Term fetchOtherHalf(Term value);
/// One result of v_permlane16_swap or v_permlane32_swap, which work on pairs of runs of `span` lanes. The
/// upper run of the first register changes places with the lower run of the second.
Fetched fetchSwapped(Term other, Term exec, unsigned span, bool intoFirst, FetchRule rule);

/// ds_swizzle_b32.
Term swizzle(Term value, Term exec, unsigned pattern);
/// ds_bpermute_b32 and ds_permute_b32, whose `address` is four times a lane's index. They work within groups
/// of `span` lanes: 32 on GFX10 and GFX11, and otherwise the wave.
Term pullFromLane(Term value, Term exec, Term address, unsigned span);
Term pushToLane(Term value, Term exec, Term address, unsigned span);

/// v_mbcnt without its addend: the set bits of a 32-bit `mask` that stand for lanes below this one. The mask
/// covers lanes 32 to 63 if `high`.
Term countLanesBelow(Term mask, bool high);

} // namespace wavecheck
