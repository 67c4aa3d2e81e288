// The published pseudo-code of these helpers cannot run LLVM's division. They follow the account that AMD's
// rocjitsu emulator gives of captures from gfx1100 and gfx1201.

#include "semantics/isa/families.h"
#include "semantics/isa/float_rules.h"

namespace wavecheck {
namespace {

using enum OperandType;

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

Float scaleForDivision(Alu& alu, Float source, Float denominator, Float numerator) {
  Limits limits = limitsOf(source.format);
  Float x = input(alu, source);
  Float d = input(alu, denominator);
  Float n = input(alu, numerator);
  Term gap = biasedExponent(n) - biasedExponent(d);
  Term mayOverflow = sge(gap, limits.distance);
  Term mayUnderflow = sle(gap, -limits.distance);
  Term isDenominator = eq(x.bits, d.bits);
  Term up = gap.like(limits.scale);

  Term power = ite(mayUnderflow, ite(isDenominator, 0, up), ite(ule(biasedExponent(n), limits.small), up, 0));
  power = ite(uge(biasedExponent(d), limits.large), ite(mayUnderflow & ~isDenominator, 0, -up), power);
  power = ite(eq(biasedExponent(d), 0), up, power);
  power = ite(mayOverflow, ite(isDenominator, up, 0), power);
  alu.flagOut = mayOverflow | mayUnderflow;

  Float nan = passedNaN(alu, x);
  if (alu.generation() < gfx12)
    nan.bits = alu.graph().doubt("div-scale-quiets", nan.bits, x.bits);
  Float scaled = rounded(alu, x.format, [&](FloatMode mode) { return fscale(x, power, mode); });
  return ite(isZero(d) | isZero(n), defaultNaN(x), withNaN(scaled, nan.bits));
}

/// Its sources are never flushed.
Float multiplyAddAndRescale(Alu& alu, Float a, Float b, Float c) {
  int scale = limitsOf(a.format).scale;
  Float result = rounded(alu, a.format, [&](FloatMode mode) {
    Float rescaled = ite(ugt(biasedExponent(c), exponentBias(a.format)), fmaScaled(a, b, c, scale, mode),
                         fmaScaled(a, b, c, -scale, mode));
    return ite(alu.flagIn, rescaled, fma(a, b, c, mode));
  });
  return withNaN(result, multiplyAddNaN(alu, a, b, c));
}

Float fixUpQuotient(Alu& alu, Float quotient, Float denominator, Float numerator) {
  Format format = quotient.format;
  Float d = input(alu, denominator);
  Float n = input(alu, numerator);
  Term sign = signBit(d.bits) ^ signBit(n.bits);
  Term rounding = alu.rounding(format);
  Term awayFromZero = eq(rounding, ite(sign, rounding.like(int(Rounding::Down)), int(Rounding::Up)));
  Term zero = quotient.like(0).bits;
  Term infinity = zero.like(int64_t(infinityBits(format)));

  Term toInfinity = eq(rounding, int(Rounding::NearestEven)) | awayFromZero;
  if (format == Format::Half)
    toInfinity = toInfinity & ~alu.saturatesHalves();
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

} // namespace

void addDivision(InstructionTable& table) {
  table.beginFamily("Division helpers");
  OperationAdder valu(table, Unit::Vector);
  for (OperandType type : {F32, F64}) {
    valu("v_div_scale_" + suffixOf(type), type, scaleForDivision, WritesFlag | Disputed);
    valu("v_div_fmas_" + suffixOf(type), type, multiplyAddAndRescale, ReadsFlag | ReadsVcc);
    valu("v_div_fixup_" + suffixOf(type), type, fixUpQuotient);
  }
  valu("v_div_fixup_f16", F16, fixUpQuotient, KeepsHalf).since(gfx8);
  valu("v_div_fixup_legacy_f16", F16, fixUpQuotient).only(gfx9, gfx9);
}

} // namespace wavecheck
