#include "semantics/term/floats.h"

#include "semantics/term/float_math.h"
#include "semantics/term/graph.h"

namespace wavecheck {
namespace {

Term pattern(Float a, uint64_t bits) { return a.bits.graph().constant(a.bits.width(), bits); }

Term apply(Op op, unsigned width, llvm::ArrayRef<Term> operands, FloatDetail detail) {
  return operands[0].graph().make(op, width, operands, detail.pack());
}

Float arithmetic(Op op, llvm::ArrayRef<Float> operands, FloatDetail detail) {
  Term bits[3];
  detail.format = operands[0].format;
  for (size_t i = 0; i < operands.size(); ++i) {
    assert(operands[i].format == detail.format && operands[i].bits.width() == widthOf(detail.format));
    bits[i] = operands[i].bits;
  }
  return {apply(op, widthOf(detail.format), llvm::ArrayRef(bits, operands.size()), detail), detail.format};
}

/// Integers are converted from 32 bits, 64 bits or more, so that equal conversions are equal terms.
Float fromInteger(Op op, Term a, Format to, Rounding rounding) {
  // Whatever f32 would round is beyond f16's range, so two steps round as one does.
  if (to == Format::Half)
    return convert(fromInteger(op, a, Format::Single, rounding), to, {rounding});
  const unsigned width = a.width() <= 32 ? 32 : std::max(a.width(), 64U);
  const Term wide = op == Op::FromSigned ? sext(a, width) : zext(a, width);
  return {apply(op, widthOf(to), {wide}, {.format = to, .mode = {rounding}}), to};
}

Term toInteger(Op op, Float a, unsigned width) {
  if (widthOf(a.format) == 16)
    a = convert(a, Format::Single);
  const unsigned wideWidth = width <= 32 ? 32 : std::max(width, 64U);
  Term wide = apply(op, wideWidth, {a.bits}, {.format = a.format});
  Graph& graph = wide.graph();
  if (width < wideWidth && op == Op::ToUnsigned)
    wide = umin(wide, graph.constant(llvm::APInt::getMaxValue(width).zext(wideWidth)));
  else if (width < wideWidth)
    wide = smax(smin(wide, graph.constant(llvm::APInt::getSignedMaxValue(width).sext(wideWidth))),
                graph.constant(llvm::APInt::getSignedMinValue(width).sext(wideWidth)));
  return trunc(wide, width);
}

/// How far a denormal's fraction must move up to bring its leading one to the hidden bit.
Term normalisingShift(Float a) { return ite(isDenormal(a), zext(leadingZeros(fractionField(a)), 32) + 1, 0); }

bool isWrapped(Float a) {
  return a.bits.is(Op::WithNaN) && FloatDetail::unpack(a.bits.detail()).format == a.format;
}

/// For what does not look at NaNs, so that it is the same term whichever NaN `a` may be.
Float withoutPayload(Float a) { return isWrapped(a) ? a.withBits(a.bits[0]) : a; }

} // namespace

Float Float::like(double number) const { return floatConstant(bits.graph(), format, number); }

Float floatConstant(Graph& graph, Format format, double number) {
  return {graph.constant(widthOf(format), roundedBits(format, number)), format};
}

Float fneg(Float a) { return a.withBits(a.bits ^ pattern(a, signMask(a.format))); }
Float fabs(Float a) { return a.withBits(a.bits & pattern(a, signMask(a.format) - 1)); }
Float copySign(Float magnitude, Term sign) {
  return magnitude.withBits(insert(magnitude.bits, magnitude.bits.width() - 1, sign));
}
Float ite(Term condition, Float then, Float otherwise) {
  return then.withBits(ite(condition, then.bits, otherwise.bits));
}
Float flush(Float a) { return arithmetic(Op::Flush, {a}, {}); }
Float quiet(Float a) { return a.withBits(a.bits | pattern(a, quietMask(a.format))); }
Term exponentField(Float a) { return extract(a.bits, fractionBits(a.format), exponentBits(a.format)); }
Term fractionField(Float a) { return trunc(a.bits, fractionBits(a.format)); }
Term isNaN(Float a) { return apply(Op::IsNaN, 1, {a.bits}, {.format = a.format}); }

Term isSignalling(Float a) {
  // Looking only at the NaN that a wrapper supplies often shows that it is quiet.
  return isNaN(a) & ~bit(isWrapped(a) ? a.bits[1] : a.bits, fractionBits(a.format) - 1);
}

Term isInfinite(Float a) { return fequal(fabs(a), a.withBits(pattern(a, infinityBits(a.format)))); }
Term isZero(Float a) { return fequal(a, a.like(0)); }
Term isDenormal(Float a) {
  return fless(fabs(a), a.withBits(pattern(a, leastNormalBits(a.format)))) & ~isZero(a);
}

Term isInClass(Float a, Term mask) {
  const Term negative = signBit(a.bits);
  const auto bySign = [&](unsigned positiveBit) {
    return ite(negative, bit(mask, 11 - positiveBit), bit(mask, positiveBit));
  };
  const Term number =
      ite(isInfinite(a), bySign(9), ite(isZero(a), bySign(6), ite(isDenormal(a), bySign(7), bySign(8))));
  return ite(isNaN(a), ite(isSignalling(a), bit(mask, 0), bit(mask, 1)), number);
}

Float frexpFraction(Float a) {
  a = withoutPayload(a);
  const Term exponent = exponentField(a).like(exponentBias(a.format) - 1);
  return a.withBits(join({shl(fractionField(a), normalisingShift(a)), exponent, signBit(a.bits)}));
}

Term frexpExponent(Float a) {
  a = withoutPayload(a);
  return umax(zext(exponentField(a), 32), 1) - normalisingShift(a) - (exponentBias(a.format) - 1);
}

Float fadd(Float a, Float b, FloatMode mode) { return arithmetic(Op::FAdd, {a, b}, {.mode = mode}); }
Float fsub(Float a, Float b, FloatMode mode) { return fadd(a, fneg(b), mode); }
Float fmul(Float a, Float b, FloatMode mode) { return arithmetic(Op::FMul, {a, b}, {.mode = mode}); }
Float fdiv(Float a, Float b, FloatMode mode) { return arithmetic(Op::FDiv, {a, b}, {.mode = mode}); }
Float fma(Float a, Float b, Float c, FloatMode mode) { return fmaScaled(a, b, c, 0, mode); }
Float fsqrt(Float a, FloatMode mode) { return arithmetic(Op::FSqrt, {a}, {.mode = mode}); }
Float frem(Float a, Float b) { return arithmetic(Op::FRem, {a, b}, {}); }
Float fmin(Float a, Float b) { return arithmetic(Op::FMin, {a, b}, {}); }
Float fmax(Float a, Float b) { return arithmetic(Op::FMax, {a, b}, {}); }

Float fmaScaled(Float a, Float b, Float c, int exponent, FloatMode mode) {
  return arithmetic(Op::Fma, {a, b, c}, {.mode = mode, .scale = exponent});
}

Float fscale(Float a, Term exponent, FloatMode mode) {
  if (exponent.width() > 32)
    exponent = smax(smin(exponent, INT32_MAX), INT32_MIN);
  return a.withBits(
      apply(Op::FScale, a.bits.width(), {a.bits, sext(exponent, 32)}, {.format = a.format, .mode = mode}));
}

Float roundToIntegral(Float a, Rounding direction) {
  return arithmetic(Op::FRoundToIntegral, {a}, {.mode = {direction}});
}

Float convert(Float a, Format to, FloatMode mode) {
  assert(a.bits.width() == widthOf(a.format));
  if (widthOf(to) > widthOf(a.format)) {
    mode.rounding = Rounding::NearestEven;
    if (exponentBits(to) > exponentBits(a.format))
      mode.underflow = Underflow::Keep;
  }
  return {apply(Op::FConvert, widthOf(to), {a.bits}, {.format = to, .from = a.format, .mode = mode}), to};
}

Float fromSigned(Term a, Format to, Rounding rounding) {
  return fromInteger(Op::FromSigned, a, to, rounding);
}
Float fromUnsigned(Term a, Format to, Rounding rounding) {
  return fromInteger(Op::FromUnsigned, a, to, rounding);
}
Term toSigned(Float a, unsigned width) { return toInteger(Op::ToSigned, a, width); }
Term toUnsigned(Float a, unsigned width) { return toInteger(Op::ToUnsigned, a, width); }

Term fless(Float a, Float b) { return apply(Op::FLess, 1, {a.bits, b.bits}, {.format = a.format}); }
Term fequal(Float a, Float b) { return apply(Op::FEqual, 1, {a.bits, b.bits}, {.format = a.format}); }

Term fcompare(unsigned predicate, Float a, Float b) {
  if (predicate & 8)
    return ~fcompare(predicate ^ 15, a, b);
  if (predicate == 7)
    return ~(isNaN(a) | isNaN(b));
  Term holds = a.bits.graph().boolean(false);
  if (predicate & 2)
    holds = fless(b, a);
  if (predicate & 4)
    holds = holds | fless(a, b);
  return predicate & 1 ? holds | fequal(a, b) : holds;
}

Float exactMath(MathFunction function, Float a, Float b) {
  if (function == MathFunction::Rcp)
    return fdiv(a.like(1), a);
  if (function == MathFunction::Sqrt)
    return fsqrt(a);
  return function == MathFunction::Pow ? arithmetic(Op::Math, {a, b}, {.function = function})
                                       : arithmetic(Op::Math, {a}, {.function = function});
}

Float approximateMath(MathFunction function, Float a) {
  return arithmetic(Op::Math, {a}, {.function = function, .approximate = true});
}

unsigned approximationUlps(MathFunction function, Format format) {
  return format != Format::Double && function <= MathFunction::Log2 ? 1 : 0;
}

Float stepBy(Float a, Term steps) {
  // Floats in order: the negative ones count down from -1, so that no step keeps -0.
  const unsigned width = std::max(a.bits.width(), steps.width()) + 2;
  const Term magnitude = zext(fabs(a).bits, width);
  const Term moved = ite(signBit(a.bits), ~magnitude, magnitude) + sext(steps, width);
  const Term bounded = umin(ite(signBit(moved), ~moved, moved), int64_t(infinityBits(a.format)));
  const Term stepped = concat(signBit(moved), trunc(bounded, a.bits.width() - 1));
  return a.withBits(ite(eq(steps, 0), a.bits, ite(isNaN(a), a.bits, stepped)));
}

Float withNaN(Float result, Term nan) { return arithmetic(Op::WithNaN, {result, result.withBits(nan)}, {}); }

Float withAnyNaN(Float result, llvm::ArrayRef<Float> operands) {
  if (isNaN(result).isZero())
    return result;
  Graph& graph = result.bits.graph();
  Term maySignal = graph.boolean(false);
  for (const Float operand : operands)
    maySignal = maySignal | isSignalling(operand);
  const Term forcedQuiet = ite(maySignal, 0, pattern(result, quietMask(result.format)));
  return withNaN(result, graph.arbitrary(result.bits.width()) | forcedQuiet);
}

} // namespace wavecheck
