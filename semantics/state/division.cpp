// The published pseudo-code of these helpers cannot run LLVM's division. They follow the account that AMD's
// rocjitsu emulator gives of captures from gfx1100 and gfx1201.

#include "semantics/state/float_formulas.h"

namespace wavecheck {
namespace {

/// Thresholds on biased exponents.
struct Limits {
  int scale;      ///< The power of two by which operands are moved.
  int distance;   ///< Exponents this far apart risk overflow or underflow in the quotient.
  int large;      ///< A denominator whose reciprocal is denormal.
  int small;      ///< A numerator whose remainder is denormal.
  int underflows; ///< Exponents further apart than this give a quotient of zero.
};

constexpr Limits limitsOf(Format format) {
  return format == Format::Double ? Limits{128, 768, 2045, 53, 1075} : Limits{64, 96, 253, 24, 150};
}

Term biasedExponent(Float a) { return zext(exponentField(a), 32); }

} // namespace

Flagged scaleForDivision(const FloatUnit& unit, Float source, Float denominator, Float numerator) {
  Limits limits = limitsOf(source.format);
  Float x = input(unit, source);
  Float d = input(unit, denominator);
  Float n = input(unit, numerator);
  Term gap = biasedExponent(n) - biasedExponent(d);
  Term mayOverflow = sge(gap, limits.distance);
  Term mayUnderflow = sle(gap, -limits.distance);
  Term isDenominator = eq(x.bits, d.bits);
  Term up = gap.like(limits.scale);

  Term power = ite(mayUnderflow, ite(isDenominator, 0, up), ite(ule(biasedExponent(n), limits.small), up, 0));
  power = ite(uge(biasedExponent(d), limits.large), ite(mayUnderflow & ~isDenominator, 0, -up), power);
  power = ite(eq(biasedExponent(d), 0), up, power);
  power = ite(mayOverflow, ite(isDenominator, up, 0), power);

  Float nan = passedNaN(unit, x);
  if (unit.generation() < gfx12)
    nan.bits = unit.graph().doubt("div-scale-quiets", nan.bits, x.bits);
  Float scaled = rounded(unit, x.format, [&](FloatMode mode) { return fscale(x, power, mode); });
  return {ite(isZero(d) | isZero(n), defaultNaN(x), withNaN(scaled, nan.bits)), mayOverflow | mayUnderflow};
}

Float multiplyAddAndRescale(const FloatUnit& unit, Float a, Float b, Float c, Term rescale) {
  int scale = limitsOf(a.format).scale;
  Float result = rounded(unit, a.format, [&](FloatMode mode) {
    Float rescaled = ite(ugt(biasedExponent(c), exponentBias(a.format)), fmaScaled(a, b, c, scale, mode),
                         fmaScaled(a, b, c, -scale, mode));
    return ite(rescale, rescaled, fma(a, b, c, mode));
  });
  return withNaN(result, multiplyAddNaN(unit, a, b, c));
}

Float fixUpQuotient(const FloatUnit& unit, Float quotient, Float denominator, Float numerator) {
  Format format = quotient.format;
  Float d = input(unit, denominator);
  Float n = input(unit, numerator);
  Term sign = signBit(d.bits) ^ signBit(n.bits);
  Term rounding = unit.rounding(format);
  Term awayFromZero = eq(rounding, ite(sign, rounding.like(int(Rounding::Down)), int(Rounding::Up)));
  Term zero = quotient.like(0).bits;
  Term infinity = zero.like(int64_t(infinityBits(format)));

  Term toInfinity = eq(rounding, int(Rounding::NearestEven)) | awayFromZero;
  if (format == Format::Half)
    toInfinity = toInfinity & ~unit.saturatesHalves();
  Term size =
      ite(isInfinite(quotient) | isNaN(quotient), ite(toInfinity, infinity, infinity - 1), quotient.bits);
  if (format != Format::Half)
    size = ite(slt(biasedExponent(n) - biasedExponent(d), -limitsOf(format).underflows),
               zext(awayFromZero, widthOf(format)), size);
  size = ite(isZero(d) | isInfinite(n), infinity, ite(isInfinite(d) | isZero(n), zero, size));

  Term invalid = isNaN(n) | isNaN(d) | (isZero(d) & isZero(n)) | (isInfinite(d) & isInfinite(n));
  Float nan = quiet(ite(isNaN(n), n, ite(isNaN(d), d, defaultNaN(d))));
  return withNaN(ite(invalid, defaultNaN(d), copySign(quotient.withBits(size), sign)), nan.bits);
}

} // namespace wavecheck
