#pragma once

#include "semantics/state/launch.h"
#include "semantics/term/floats.h"
#include "support/generation.h"

#include <llvm/ADT/STLFunctionalExtras.h>

// Float arithmetic as the hardware does it: under MODE, and with its choice of NaN.

namespace wavecheck {

constexpr Generation gfx6 = Generation::Gfx6;
constexpr Generation gfx7 = Generation::Gfx7;
constexpr Generation gfx8 = Generation::Gfx8;
constexpr Generation gfx9 = Generation::Gfx9;
constexpr Generation gfx10 = Generation::Gfx10;
constexpr Generation gfx11 = Generation::Gfx11;
constexpr Generation gfx12 = Generation::Gfx12;

/// The settings that float arithmetic runs under.
class FloatUnit {
public:
  FloatUnit(Term mode, Generation generation, bool alwaysFlushes = false)
      : mode_(mode), generation_(generation), alwaysFlushes_(alwaysFlushes) {}
  /// As it is on entry.
  FloatUnit(const Launch& launch, Generation generation);
  /// For instructions that flush denormals whatever MODE says.
  FloatUnit alwaysFlushing() const { return {mode_, generation_, true}; }
  void flushOutputs() { mode_ = mode_ & ~0xa0; }

  Graph& graph() const { return mode_.graph(); }
  Generation generation() const { return generation_; }
  Term mode() const { return mode_; }

  /// Fields of MODE. They are constants unless the code or its attributes make them unknown.
  Term rounding(Format format) const;
  Term keepsInputs(Format format) const;
  Term keepsOutputs(Format format) const;
  Term quietsNaNs() const;
  Term clampsNaNs() const;
  Term saturatesHalves() const;

private:
  Term modeField(unsigned low, unsigned width) const;

  Term mode_;
  Generation generation_;
  bool alwaysFlushes_;
};

/// The negative quiet NaN, which invalid operations give.
Float defaultNaN(Float like);
Float largestFinite(Float like);
/// A source, flushed if MODE says so.
Float input(const FloatUnit& unit, Float a);
/// An exact result, flushed if MODE says so.
Float output(const FloatUnit& unit, Float a);
/// A NaN source as it comes out: quieted if MODE says so.
Float passedNaN(const FloatUnit& unit, Float a);
/// `result`, where a NaN is the first NaN among `sources`, or else the default one.
Float withFirstNaN(const FloatUnit& unit, Float result, llvm::ArrayRef<Float> sources);
/// What `compute` gives under each rounding direction that `field` may hold.
Float underRounding(Term field, llvm::function_ref<Float(Rounding)> compute);
/// What `compute` gives under the rounding and flushing that MODE sets for `format`.
Float rounded(const FloatUnit& unit, Format format, llvm::function_ref<Float(FloatMode)> compute);
/// Applies FP16_OVFL: an infinity that none of `sources` explains becomes the largest finite half.
Float limitOverflow(const FloatUnit& unit, Float result, llvm::ArrayRef<Float> sources);

/// omod, which multiplies by 2^scale, and clamp.
Float scaleOutput(const FloatUnit& unit, Float result, int scale);
Float clampOutput(const FloatUnit& unit, Float result);
/// An f16 source of a mixed-precision instruction, as f32.
Float widenMixedSource(const FloatUnit& unit, Float half);

Float floatSum(const FloatUnit& unit, Float a, Float b);
Float floatDifference(const FloatUnit& unit, Float a, Float b);
Float floatProduct(const FloatUnit& unit, Float a, Float b);
Float fusedMultiplyAdd(const FloatUnit& unit, Float a, Float b, Float c);
/// The NaN that a multiply-add gives, if it gives one.
Term multiplyAddNaN(const FloatUnit& unit, Float a, Float b, Float c);
/// A rounded product and then a sum, for operations that always flush.
Float unfusedMultiplyAdd(const FloatUnit& unit, Float a, Float b, Float c);
/// v_min and v_max, which prefer a number to a quiet NaN.
Float lesserNumber(const FloatUnit& unit, Float a, Float b);
Float greaterNumber(const FloatUnit& unit, Float a, Float b);
/// v_minimum and v_maximum, which prefer a NaN.
Float lesserOrNaN(const FloatUnit& unit, Float a, Float b);
Float greaterOrNaN(const FloatUnit& unit, Float a, Float b);
/// The three-input forms.
template <Float (*Inner)(const FloatUnit&, Float, Float),
          Float (*Outer)(const FloatUnit&, Float, Float) = Inner>
Float nested(const FloatUnit& unit, Float a, Float b, Float c) {
  return Outer(unit, Inner(unit, a, b), c);
}
/// A source of min, max or med3, which GFX6 to GFX8 never flush.
Float orderedInput(const FloatUnit& unit, Float a);

/// Between float formats, with the top of a NaN's payload kept.
Term convertedNaN(Float a, Format to);
Float convertFloat(const FloatUnit& unit, Float a, Format to);

} // namespace wavecheck
