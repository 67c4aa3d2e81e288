#pragma once

#include "semantics/isa/operation.h"

#include <llvm/ADT/STLFunctionalExtras.h>

// Float arithmetic as the hardware does it: under MODE, and with its choice of NaN.

namespace wavecheck {

/// The negative quiet NaN, which invalid operations give.
Float defaultNaN(Float like);
Float largestFinite(Float like);
/// A source, flushed if MODE says so.
Float input(const Alu& alu, Float a);
/// An exact result, flushed if MODE says so.
Float output(const Alu& alu, Float a);
/// A NaN source as it comes out: quieted if MODE says so.
Float passedNaN(const Alu& alu, Float a);
/// `result`, where a NaN is the first NaN among `sources`, or else the default one.
Float withFirstNaN(const Alu& alu, Float result, llvm::ArrayRef<Float> sources);
/// What `compute` gives under each rounding direction that `field` may hold.
Float underRounding(Term field, llvm::function_ref<Float(Rounding)> compute);
/// What `compute` gives under the rounding and flushing that MODE sets for `format`.
Float rounded(const Alu& alu, Format format, llvm::function_ref<Float(FloatMode)> compute);
/// Applies FP16_OVFL: an infinity that none of `sources` explains becomes the largest finite half.
Float limitOverflow(const Alu& alu, Float result, llvm::ArrayRef<Float> sources);

/// omod, which multiplies by 2^scale, and clamp.
Float scaleOutput(const Alu& alu, Float result, int scale);
Float clampOutput(const Alu& alu, Float result);
/// An f16 source of a mixed-precision instruction, as f32.
Float widenMixedSource(const Alu& alu, Float half);

Float floatSum(Alu& alu, Float a, Float b);
Float floatDifference(Alu& alu, Float a, Float b);
Float floatProduct(Alu& alu, Float a, Float b);
Float fusedMultiplyAdd(Alu& alu, Float a, Float b, Float c);
/// The NaN that a multiply-add gives, if it gives one.
Term multiplyAddNaN(const Alu& alu, Float a, Float b, Float c);
/// A rounded product and then a sum, for operations that always flush.
Float unfusedMultiplyAdd(Alu& alu, Float a, Float b, Float c);
/// v_min and v_max, which prefer a number to a quiet NaN.
Float lesserNumber(Alu& alu, Float a, Float b);
Float greaterNumber(Alu& alu, Float a, Float b);
/// v_minimum and v_maximum, which prefer a NaN.
Float lesserOrNaN(Alu& alu, Float a, Float b);
Float greaterOrNaN(Alu& alu, Float a, Float b);
/// The three-input forms.
template <Float (*Inner)(Alu&, Float, Float), Float (*Outer)(Alu&, Float, Float) = Inner>
Float nested(Alu& alu, Float a, Float b, Float c) {
  return Outer(alu, Inner(alu, a, b), c);
}
/// A source of min, max or med3, which GFX6 to GFX8 never flush.
Float orderedInput(const Alu& alu, Float a);
Formula roundingToIntegral(Rounding direction);

/// Between float formats, with the top of a NaN's payload kept.
Term convertedNaN(Float a, Format to);
Float convertFloat(const Alu& alu, Float a, Format to);

} // namespace wavecheck
