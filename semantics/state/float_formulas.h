#pragma once

#include "semantics/state/float_unit.h"

// What the more special float instructions compute. The intrinsics that stand for them mean the same.

namespace wavecheck {

struct Flagged {
  Float value;
  Term flag;
};

// Arithmetic.
/// Direct3D 9's rule: zero times anything is +0.
Float legacyProduct(const FloatUnit& unit, Float a, Float b);
Float legacyFusedMultiplyAdd(const FloatUnit& unit, Float a, Float b, Float c);
Float median(const FloatUnit& unit, Float a, Float b, Float c);
Float fractionalPart(const FloatUnit& unit, Float a);
Float significand(const FloatUnit& unit, Float a);
Term binaryExponent(const FloatUnit& unit, Float a);
Float scaleByPowerOfTwo(const FloatUnit& unit, Float a, Term power);
Float cubeFace(Float x, Float y, Float z);
Float cubeS(Float x, Float y, Float z);
Float cubeT(Float x, Float y, Float z);
Float cubeMajorAxis(const FloatUnit& unit, Float x, Float y, Float z);
/// The hardware's inner precision and its denormal rules are not documented, so the flag marks the inputs
/// on which they could matter.
Flagged floatDotProduct(Term a, Term b, Format format, Float addend);

// Conversions.
/// Maps [-1, 1] or [0, 1] to 16 bits. The product is exact in f64.
Term normalised(Float a, bool isSigned);
Term halfTowardZero(const FloatUnit& unit, Float a);
Term insertByte(const FloatUnit& unit, Float a, Term index, Term word);

// v_div_scale, v_div_fmas and v_div_fixup.
Flagged scaleForDivision(const FloatUnit& unit, Float source, Float denominator, Float numerator);
/// Its sources are never flushed.
Float multiplyAddAndRescale(const FloatUnit& unit, Float a, Float b, Float c, Term rescale);
Float fixUpQuotient(const FloatUnit& unit, Float quotient, Float denominator, Float numerator);

// v_rcp and its kin, whose f32 forms but sin and cos need a unit that always flushes; and v_trig_preop_f64.
Float approximate(const FloatUnit& unit, MathFunction function, Float a);
Float reductionFactor(Float a, Term segment);

} // namespace wavecheck
