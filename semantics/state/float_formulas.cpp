#include "semantics/state/float_formulas.h"

namespace wavecheck {
namespace {

Term eitherIsZero(const FloatUnit& unit, Float a, Float b) {
  return isZero(input(unit, a)) | isZero(input(unit, b));
}

Term hasNoExponent(Float a) { return isZero(a) | isInfinite(a) | isNaN(a); }

/// One of three values, by which coordinate is largest. Ties go to z, and then to y.
Float byMajorAxis(Float x, Float y, Float z, Float forX, Float forY, Float forZ) {
  auto atLeast = [](Float a, Float b) { return fcompare(3, fabs(a), fabs(b)); };
  return ite(atLeast(z, x) & atLeast(z, y), forZ, ite(atLeast(y, x), forY, forX));
}

Float bySign(Float a, Float negative, Float otherwise) {
  return ite(fless(a, a.like(0)), negative, otherwise);
}

} // namespace

Float legacyProduct(const FloatUnit& unit, Float a, Float b) {
  return ite(eitherIsZero(unit, a, b), a.like(0), floatProduct(unit, a, b));
}

Float legacyFusedMultiplyAdd(const FloatUnit& unit, Float a, Float b, Float c) {
  Term zero = eitherIsZero(unit, a, b);
  return fusedMultiplyAdd(unit, ite(zero, a.like(0), a), ite(zero, a.like(0), b), c);
}

Float median(const FloatUnit& unit, Float a, Float b, Float c) {
  Float x = orderedInput(unit, a);
  Float y = orderedInput(unit, b);
  Float middle = fmax(fmin(x, y), fmin(fmax(x, y), orderedInput(unit, c)));
  return ite(isNaN(a) | isNaN(b) | isNaN(c), nested<lesserNumber>(unit, a, b, c), middle);
}

Float fractionalPart(const FloatUnit& unit, Float a) {
  Float x = input(unit, a);
  Float part = rounded(unit, a.format,
                       [&](FloatMode mode) { return fsub(x, roundToIntegral(x, Rounding::Down), mode); });
  Term one = a.like(1).bits;
  return withFirstNaN(unit, ite(eq(part.bits, one), a.withBits(one - 1), part), a);
}

Float significand(const FloatUnit& unit, Float a) {
  Float x = input(unit, a);
  return withNaN(ite(hasNoExponent(x), x, frexpFraction(x)), passedNaN(unit, a).bits);
}

Term binaryExponent(const FloatUnit& unit, Float a) {
  Float x = input(unit, a);
  return ite(hasNoExponent(x), 0, frexpExponent(x));
}

Float scaleByPowerOfTwo(const FloatUnit& unit, Float a, Term power) {
  Float result = rounded(unit, a.format, [&](FloatMode mode) { return fscale(input(unit, a), power, mode); });
  return withNaN(limitOverflow(unit, result, a), passedNaN(unit, a).bits);
}

Float cubeFace(Float x, Float y, Float z) {
  auto face = [](Float a, int first) { return bySign(a, a.like(first + 1), a.like(first)); };
  return byMajorAxis(x, y, z, face(x, 0), face(y, 2), face(z, 4));
}

Float cubeS(Float x, Float y, Float z) {
  return byMajorAxis(x, y, z, bySign(x, z, fneg(z)), x, bySign(z, fneg(x), x));
}

Float cubeT(Float x, Float y, Float z) {
  return byMajorAxis(x, y, z, fneg(y), bySign(y, fneg(z), z), fneg(y));
}

Float cubeMajorAxis(const FloatUnit& unit, Float x, Float y, Float z) {
  return floatProduct(unit, byMajorAxis(x, y, z, x, y, z), x.like(2));
}

Flagged floatDotProduct(Term a, Term b, Format format, Float addend) {
  Term unsure = isDenormal(addend);
  Float sum = addend;
  for (unsigned low : {0, 16}) {
    Float x{extract(a, low, 16), format};
    Float y{extract(b, low, 16), format};
    unsure = unsure | isDenormal(x) | isDenormal(y);
    if (format != addend.format) {
      x = convert(x, addend.format);
      y = convert(y, addend.format);
    }
    // The guides' pseudo-code rounds each product. Those of halves are exact in f32.
    if (format != Format::Half || addend.format == Format::Half)
      unsure = unsure | ~fequal(fmul(x, y, {Rounding::Up}), fmul(x, y, {Rounding::Down}));
    // Either product may be added first.
    for (const Float& before : {sum, addend})
      unsure = unsure | ~fequal(fma(x, y, before, {Rounding::Up}), fma(x, y, before, {Rounding::Down}));
    sum = fma(x, y, sum);
    unsure = unsure | isDenormal(sum);
  }
  return {sum, unsure};
}

Term normalised(Float a, bool isSigned) {
  Float wide = convert(a, Format::Double);
  Float scaled = roundToIntegral(fmul(wide, wide.like(isSigned ? 32767 : 65535)), Rounding::NearestEven);
  return isSigned ? smax(toSigned(scaled, 16), -32767) : toUnsigned(scaled, 16);
}

Term halfTowardZero(const FloatUnit& unit, Float a) {
  Float half = output(unit, convert(input(unit, a), Format::Half, {Rounding::TowardZero}));
  return withNaN(half, quiet({convertedNaN(a, Format::Half), Format::Half}).bits).bits;
}

Term insertByte(const FloatUnit& unit, Float a, Term index, Term word) {
  Float whole =
      underRounding(unit.rounding(a.format), [&](Rounding r) { return roundToIntegral(input(unit, a), r); });
  Term shift = shl(index & 3, 3);
  return (word & ~shl(word.like(0xff), shift)) | shl(zext(toUnsigned(whole, 8), 32), shift);
}

} // namespace wavecheck
