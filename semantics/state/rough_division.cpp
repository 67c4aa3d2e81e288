#include "semantics/state/rough_division.h"

#include "semantics/state/float_formulas.h"

namespace wavecheck {

using enum MathFunction;

bool RoughDivision::flushesSingles() const {
  return unit_.keepsInputs(Format::Single).isZero() && unit_.keepsOutputs(Format::Single).isZero();
}

Float RoughDivision::reciprocal(Float b) const {
  if (flushesSingles())
    return instruction(Rcp, b);
  return scaleByPowerOfTwo(unit_, instruction(Rcp, significand(unit_, b)), -binaryExponent(unit_, b));
}

Float RoughDivision::root(Float a) const {
  return flushesSingles() ? instruction(Sqrt, a)
                          : scaledIfTiny(a, instruction(Sqrt, scaledIfTiny(a, a, 32)), -16);
}

Float RoughDivision::inverseRoot(Float one, Float a) const {
  const Float size = instruction(Rsq, flushesSingles() ? a : scaledIfTiny(a, a, 24));
  const Float result = signBit(one.bits).isOnes() ? fneg(size) : size;
  return flushesSingles() ? result : scaledIfTiny(a, result, 12);
}

Float RoughDivision::scaledIfTiny(Float tested, Float a, int power) const {
  const Term isTiny = fless(input(unit_, tested), a.like(0x1p-126));
  return scaleByPowerOfTwo(unit_, a, ite(isTiny, a.bits.like(power), 0));
}

Float RoughDivision::unlessDenormal(MathFunction function, Float a) const {
  return ite(isDenormal(input(unit_, a)), exactMath(function, a), instruction(function, a));
}

Float RoughDivision::quotient(Float a, Float b) const {
  if (!flushesSingles())
    return scaleByPowerOfTwo(unit_, product(significand(unit_, a), instruction(Rcp, significand(unit_, b))),
                             binaryExponent(unit_, a) - binaryExponent(unit_, b));
  const Float scale = ite(fless(b.like(0x1p96), input(unit_, fabs(b))), b.like(0x1p-32), b.like(1));
  return product(scale, product(a, instruction(Rcp, product(b, scale))));
}

Float RoughDivision::inverseRootOfDouble(Float one, Float a, bool maybeInfinite) const {
  constexpr int zerosAndInfinity = 0x260;
  const Float estimate = instruction(Rsq, a), result = signBit(one.bits).isOnes() ? fneg(estimate) : estimate;
  const Term isSpecial = isInClass(input(unit_, a), unit_.mode().like(zerosAndInfinity));
  const Float error =
      fused(product(maybeInfinite ? ite(isSpecial, estimate, a) : a, fneg(estimate)), estimate, a.like(1));
  return fused(product(error, result), fused(error, a.like(0.375), a.like(0.5)), result);
}

Float RoughDivision::quotientOfDoubles(Float a, Float b) const {
  Float inverse = instruction(Rcp, b);
  for (unsigned step = 0; step < 2; ++step)
    inverse = fused(fused(fneg(b), inverse, b.like(1)), inverse, inverse);
  const Float estimate = product(a, inverse);
  return fused(fused(fneg(b), estimate, a), inverse, estimate);
}

} // namespace wavecheck
