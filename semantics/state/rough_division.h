#pragma once

#include "semantics/state/float_unit.h"

#include <functional>

namespace wavecheck {

/// The backend's formulas for a quotient or root that need not be correctly rounded.
/// docs/internals/lemmas.md says why each keeps within its bound.
class RoughDivision {
public:
  /// `instruction` stands for v_rcp and its kin, with their flushing.
  RoughDivision(FloatUnit unit, std::function<Float(MathFunction, Float)> instruction)
      : instruction(std::move(instruction)), unit_(unit) {}

  const std::function<Float(MathFunction, Float)> instruction;

  bool flushesSingles() const;
  Float product(Float a, Float b) const { return floatProduct(unit_, a, b); }

  // These are within one step, for f32.
  Float reciprocal(Float b) const;
  Float root(Float a) const;
  /// `one` is 1 or -1.
  Float inverseRoot(Float one, Float a) const;
  /// The bare instruction, as the backend uses it where it knows that the operand is not denormal.
  Float unlessDenormal(MathFunction function, Float a) const;

  /// Within 2.5 ulp, for f32.
  Float quotient(Float a, Float b) const;
  /// Within one step, for f64. Without `maybeInfinite`, an infinite root or result gives a NaN.
  Float inverseRootOfDouble(Float one, Float a, bool maybeInfinite) const;
  /// This has no bound where the reciprocal overflows or is tiny.
  Float quotientOfDoubles(Float a, Float b) const;

private:
  Float fused(Float a, Float b, Float c) const { return fusedMultiplyAdd(unit_, a, b, c); }
  Float scaledIfTiny(Float tested, Float a, int power) const;

  FloatUnit unit_;
};

} // namespace wavecheck
