#include "semantics/prover/soft_float.h"

#include "semantics/term/floats.h"
#include "semantics/term/graph.h"
#include "semantics/term/walk.h"

namespace wavecheck {
namespace {

constexpr unsigned exponentWidth = 16;

/// The number significand * 2^exponent, and its sign.
struct Unpacked {
  Term negative;
  Term significand;
  Term exponent;
};

Unpacked unpack(Float x) {
  const Term field = zext(exponentField(x), exponentWidth);
  return {signBit(x.bits), concat(ne(field, 0), fractionField(x)),
          umax(field, 1) - (exponentBias(x.format) + int(fractionBits(x.format)))};
}

/// value / 2^places, rounded to an integer, and one bit wider.
Term shiftRounded(Term value, Term places, Term negative, Rounding rounding) {
  const unsigned width = value.width() + 2;
  const Term doubled = concat(zext(value, width - 1), negative.like(0));
  const Term by = trunc(umin(places, width), llvm::bit_width(width));
  const Term shifted = lshr(doubled, by);
  const Term half = bit(shifted, 0), sticky = ne(doubled & ~shl(doubled.like(-1), by), 0);
  Term up = negative.like(0);
  if (rounding == Rounding::NearestEven || rounding == Rounding::NearestAway)
    up = rounding == Rounding::NearestAway ? half : half & (sticky | bit(shifted, 1));
  else if (rounding != Rounding::TowardZero)
    up = (half | sticky) & (rounding == Rounding::Down ? negative : ~negative);
  return extract(shifted, 1, width - 1) + zext(up, width - 1);
}

Term pack(const Unpacked& number, const FloatDetail& detail) {
  const Format format = detail.format;
  const Rounding rounding = detail.mode.rounding;
  const unsigned fraction = fractionBits(format), width = std::max(number.significand.width(), fraction + 1);
  const Term wide = zext(number.significand, width), zeros = leadingZeros(wide);
  const Term normal = shl(wide, zeros);
  // The exponent field that the leading one would have.
  const Term field = number.exponent - zext(zeros, exponentWidth) + (int(width) - 1 + exponentBias(format));
  const Term tiny = slt(field, 1), excess = field.like(width - fraction - 1);
  const Term rounded =
      shiftRounded(normal, excess + ite(tiny, field.like(1) - field, 0), number.negative, rounding);
  // The hidden bit, and a carry out of the fraction, add into the exponent.
  const unsigned room = exponentWidth + fraction;
  const Term magnitude = shl(zext(ite(tiny, 0, field - 1), room), fraction) + zext(rounded, room);

  const auto infinity = int64_t(infinityBits(format));
  const Term stopsShort = rounding == Rounding::Up ? number.negative
                          : rounding == Rounding::Down
                              ? ~number.negative
                              : number.negative.like(rounding == Rounding::TowardZero);
  Term zero = eq(number.significand, 0);
  if (detail.mode.underflow == Underflow::FlushBeforeRounding)
    zero = zero | tiny;
  if (detail.mode.underflow == Underflow::FlushAfterRounding)
    zero =
        zero |
        (tiny & ~(eq(field, 0) & bit(shiftRounded(normal, excess, number.negative, rounding), fraction + 1)));
  const Term bounded =
      ite(uge(magnitude, infinity), ite(stopsShort, magnitude.like(infinity - 1), infinity), magnitude);
  return concat(number.negative, trunc(ite(zero, 0, bounded), widthOf(format) - 1));
}

Term rescale(Float x, Term exponent, const FloatDetail& detail) {
  Unpacked number = unpack(x);
  number.exponent = number.exponent + trunc(smax(smin(exponent, 4000), -4000), exponentWidth);
  const Term packed = pack(number, detail);
  const Term infinity =
      concat(number.negative, trunc(packed.like(int64_t(infinityBits(detail.format))), packed.width() - 1));
  return ite(isNaN(x), int64_t(canonicalNaNBits(detail.format)), ite(isInfinite(x), infinity, packed));
}

Term toInteger(Float x, unsigned width, bool isSigned) {
  const Unpacked number = unpack(x);
  const unsigned room = width + number.significand.width();
  const Term wide = zext(number.significand, room);
  const Term magnitude =
      ite(slt(number.exponent, 0), lshr(wide, -number.exponent), shl(wide, umin(number.exponent, width)));
  const Term tooLarge = isInfinite(x) | ne(lshr(magnitude, isSigned ? width - 1 : width), 0);
  const Term whole = trunc(magnitude, width), least = shl(whole.like(1), width - 1);
  const Term value =
      isSigned ? ite(tooLarge, ite(number.negative, least, ~least), ite(number.negative, -whole, whole))
               : ite(number.negative, 0, ite(tooLarge, -1, whole));
  return ite(isNaN(x), 0, value);
}

Term toIntegral(Float x, const FloatDetail& detail) {
  const Unpacked number = unpack(x);
  const Term whole =
      shiftRounded(number.significand, -number.exponent, number.negative, detail.mode.rounding);
  const Term rounded = pack({number.negative, whole, number.exponent.like(0)}, {.format = x.format});
  return ite(isNaN(x), int64_t(canonicalNaNBits(x.format)), ite(slt(number.exponent, 0), rounded, x.bits));
}

/// f32 has over twice bf16's precision and the same range, so rounding through it rounds as one step would.
Term throughSingle(Term term, llvm::ArrayRef<Term> operands) {
  const FloatDetail detail = FloatDetail::unpack(term.detail());
  if (detail.mode.rounding != Rounding::NearestEven || detail.mode.underflow != Underflow::Keep)
    return {};
  const auto widened = [&](size_t index) { return concat(operands[index], operands[index].like(0)); };
  Graph& graph = term.graph();
  const Term single = graph.make(term.op(), 32, {widened(0), widened(1)}, FloatDetail().pack());
  return rescale({single, Format::Single}, graph.constant(32, 0), detail);
}

Term soften(Term term, llvm::ArrayRef<Term> operands) {
  const FloatDetail detail = FloatDetail::unpack(term.detail());
  Graph& graph = term.graph();
  if ((term.is(Op::FAdd) || term.is(Op::FMul) || term.is(Op::FDiv)) && detail.format == Format::BFloat)
    return throughSingle(term, operands);
  switch (term.op()) {
  case Op::FConvert: return rescale({operands[0], detail.from}, graph.constant(32, 0), detail);
  case Op::FScale: return rescale({operands[0], detail.format}, operands[1], detail);
  case Op::FRoundToIntegral: return toIntegral({operands[0], detail.format}, detail);
  case Op::ToSigned:
  case Op::ToUnsigned: return toInteger({operands[0], detail.format}, term.width(), term.is(Op::ToSigned));
  case Op::FromSigned:
  case Op::FromUnsigned: {
    const Term negative = term.is(Op::FromSigned) ? signBit(operands[0]) : graph.boolean(false);
    return pack({negative, ite(negative, -operands[0], operands[0]), graph.constant(exponentWidth, 0)},
                detail);
  }
  case Op::FMul: {
    const Float factor{operands[1], detail.format};
    const Term field = exponentField(factor);
    if (!factor.bits.isConstant() || !fractionField(factor).isZero() || field.isZero() || field.isOnes() ||
        factor.bits.value().isNegative())
      return {};
    return rescale({operands[0], detail.format}, zext(field, 32) - exponentBias(detail.format), detail);
  }
  default: return {};
  }
}

} // namespace

Term withSoftConversions(Term term) { return Substitution(term.graph(), soften)(term); }

} // namespace wavecheck
