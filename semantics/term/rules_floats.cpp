#include "semantics/term/float_math.h"
#include "semantics/term/floats.h"
#include "semantics/term/operators.h"
#include "semantics/term/rewrite.h"

#include <cmath>

namespace wavecheck {
namespace {

using Match = const Candidate&;

FloatDetail detailOf(Match m) { return FloatDetail::unpack(m.detail); }
FloatDetail detailOf(Term x) { return FloatDetail::unpack(x.detail()); }
Format operandFormat(Match m) { return m.op == Op::FConvert ? detailOf(m).from : detailOf(m).format; }
Float operand(Match m, Term x) { return {x, operandFormat(m)}; }

/// Whether `x` is `op` with a result in `format`. Half and BFloat have one width, so the width cannot tell.
bool isFloat(Term x, Op op, Format format) { return x.is(op) && detailOf(x).format == format; }
bool isArithmetic(Term x, Format format) {
  return (hasTrait(x, OpTraits::Computes) || x.is(Op::Math)) && detailOf(x).format == format;
}
bool isMagnitude(Term x) { return x.is(Op::And) && x[1].isConstant() && x[1].value().isMaxSignedValue(); }
bool isNegatedMagnitude(Term x) { return x.is(Op::Or) && x[1].isConstant() && x[1].value().isSignMask(); }
bool changesSign(Term x) { return isNegation(x) || isMagnitude(x) || isNegatedMagnitude(x); }
bool holds(Float x, double number) {
  return x.bits.isConstant() && x.bits.value() == roundedBits(x.format, number);
}
bool symmetric(Rounding rounding) { return rounding != Rounding::Up && rounding != Rounding::Down; }

/// The sign change `like`, made to `x`.
Term signChange(Term like, Float x) {
  return isNegation(like) ? fneg(x).bits : isMagnitude(like) ? fabs(x).bits : fneg(fabs(x)).bits;
}

/// `x` as an arithmetic result: any NaN is the canonical one.
Term canonical(Float x) {
  return withNaN(x, x.bits.graph().constant(x.bits.width(), canonicalNaNBits(x.format))).bits;
}
Term asResult(Match m, Float x) {
  return canonical(detailOf(m).mode.underflow == Underflow::Keep ? x : flush(x));
}

/// The same number as `x`, and a NaN when `x` is one, without what only picks among NaNs.
Term number(Float x, unsigned depth = 6) {
  const Term bits = x.bits;
  if (isFloat(bits, Op::WithNaN, x.format))
    return number(x.withBits(bits[0]), depth);
  if (depth == 0)
    return bits;
  const auto inner = [&](Term each) { return x.withBits(number(x.withBits(each), depth - 1)); };
  if (changesSign(bits))
    return signChange(bits, inner(bits[0]));
  if (isFloat(bits, Op::Flush, x.format))
    return flush(inner(bits[0])).bits;
  if (!bits.is(Op::Ite))
    return bits;
  // Quieting puts one NaN in the place of another.
  const Float otherwise = inner(bits[2]);
  if (bits[1].isConstant() && isNaN(x.withBits(bits[1])).isOnes() && implies(bits[0], isNaN(otherwise)))
    return otherwise.bits;
  return ite(bits[0], inner(bits[1]), otherwise).bits;
}

Term ignorePayloads(Match m) {
  const size_t count = m.c ? 3 : m.b ? 2 : 1;
  const size_t floats = m.op == Op::FScale || m.op == Op::WithNaN ? 1 : count;
  const Term before[3] = {m.a, m.b, m.c};
  Term after[3] = {m.a, m.b, m.c};
  for (size_t i = 0; i < floats; ++i)
    after[i] = number(operand(m, before[i]));
  return std::ranges::equal(before, after) ? Term() : m.with(llvm::ArrayRef(after, count));
}

Term nanOfOperand(Match m) {
  const Format format = operandFormat(m);
  const Term x = m.a;
  if (changesSign(x) || isFloat(x, Op::Flush, format) || isFloat(x, Op::FRoundToIntegral, format) ||
      isFloat(x, Op::FScale, format))
    return isNaN({x[0], format});
  if (isFloat(x, Op::FConvert, format))
    return isNaN({x[0], detailOf(x).from});
  if (isFloat(x, Op::FMin, format) || isFloat(x, Op::FMax, format))
    return isNaN({x[0], format}) & isNaN({x[1], format});
  const bool never = isFloat(x, Op::FromSigned, format) || isFloat(x, Op::FromUnsigned, format) ||
                     (x.node().knownZeros & infinityBits(format)) != 0;
  return never ? m.constant(0) : Term();
}

Term needlessWrapper(Match m) {
  const Format format = operandFormat(m);
  const bool same = m.a == m.b || (isArithmetic(m.a, format) && m.b.isConstant() &&
                                   m.b.value() == canonicalNaNBits(format));
  return same || isNaN(operand(m, m.a)).isZero() ? m.a : Term();
}

/// The NaN is only looked at when the result is one.
Term knownToBeNaN(Match m) {
  const Term nan = given(isNaN(operand(m, m.a)), m.b);
  if (nan != m.b)
    return m.with({m.a, nan});
  const auto isWrapped = [&](Term x) { return isFloat(x, Op::WithNaN, operandFormat(m)) && x[0] == m.a; };
  // Quieting changes nothing in a NaN that is quiet already.
  const uint64_t quietBit = canonicalNaNBits(operandFormat(m)) & ~infinityBits(operandFormat(m));
  for (unsigned side = 0; side < 2 && m.b.is(Op::Or); ++side)
    if (const Term x = m.b[side];
        isWrapped(x) && (leastValue(x[1]) & quietBit) != 0 && (greatestValue(m.b[1 - side]) & ~quietBit) == 0)
      return x;
  return isWrapped(m.b) ? m.b : Term();
}

bool neverDenormal(Float x) {
  const Term bits = x.bits;
  if (isFloat(bits, Op::Flush, x.format))
    return true;
  if (!isArithmetic(bits, x.format))
    return false;
  if (bits.is(Op::FromSigned) || bits.is(Op::FromUnsigned) || bits.is(Op::FRoundToIntegral))
    return true;
  if (bits.is(Op::FConvert) && exponentBits(detailOf(bits).from) < exponentBits(x.format))
    return true;
  if (bits.is(Op::FMin) || bits.is(Op::FMax))
    return flush(x.withBits(bits[0])).bits == bits[0] && flush(x.withBits(bits[1])).bits == bits[1];
  return detailOf(bits).mode.underflow != Underflow::Keep;
}

Term flushInside(Match m) {
  const auto flushed = [&](Term x) { return flush(operand(m, x)); };
  if (neverDenormal(operand(m, m.a)))
    return m.a;
  if (changesSign(m.a))
    return signChange(m.a, flushed(m.a[0]));
  if (isFloat(m.a, Op::WithNaN, operandFormat(m)))
    return withNaN(flushed(m.a[0]), m.a[1]).bits;
  return {};
}

Term negatedMagnitude(Match m) {
  if (!m.b.isConstant() || m.width < 16)
    return {};
  if (m.op == Op::Or)
    return m.b.value().isSignMask() ? (m.a & ~m.b) ^ m.b : Term();
  return m.b.value().isMaxSignedValue() && isNegation(m.a) ? m.a[0] & m.b : Term();
}

/// Takes a negation off `x`, a constant's sign too, and says whether there was one.
bool takeSign(Float& x) {
  const bool negative = isNegation(x.bits) || (x.bits.isConstant() && x.bits.value().isNegative());
  if (negative)
    x = fneg(x);
  return negative;
}

Term signOutOfProduct(Match m) {
  Float a = operand(m, m.a), b = operand(m, m.b);
  const bool first = takeSign(a), second = takeSign(b);
  if (!(first || second) || (first != second && !symmetric(detailOf(m).mode.rounding)))
    return {};
  const Float product = a.withBits(m.with({a.bits, b.bits}));
  return first == second ? product.bits : canonical(fneg(product));
}

/// A fused product's sign goes to its constant factor, or else to the newer one.
Term signOfFusedProduct(Match m) {
  Float a = operand(m, m.a), b = operand(m, m.b);
  const bool negative = takeSign(a) != takeSign(b);
  if (a.bits.isConstant() || (!b.bits.isConstant() && a.bits.id() > b.bits.id()))
    std::swap(a, b);
  if (negative)
    b = fneg(b);
  const bool unchanged = (a.bits == m.a && b.bits == m.b) || (a.bits == m.b && b.bits == m.a);
  return unchanged ? Term() : m.with({a.bits, b.bits, m.c});
}

Term signOutOfConversion(Match m) {
  if (!changesSign(m.a) || !symmetric(detailOf(m).mode.rounding))
    return {};
  const Float converted{m.with({m.a[0]}), detailOf(m).format};
  return canonical(converted.withBits(signChange(m.a, converted)));
}

Term neutralOperand(Match m) {
  const FloatDetail detail = detailOf(m);
  const Float a = operand(m, m.a), b = operand(m, m.b);
  const bool zeroIsNeutral = detail.mode.rounding != Rounding::Down;
  switch (m.op) {
  case Op::FAdd:
    if (m.a == m.b)
      return fmul(a, a.like(2), detail.mode).bits;
    return zeroIsNeutral && holds(b, -0.0) ? asResult(m, a) : Term();
  case Op::FMul:
  case Op::FDiv: return holds(b, 1) ? asResult(m, a) : Term();
  case Op::Fma:
    if (detail.scale != 0)
      return {};
    if (holds(b, 1) || holds(b, -1))
      return fadd(holds(b, 1) ? a : fneg(a), operand(m, m.c), detail.mode).bits;
    return zeroIsNeutral && holds(operand(m, m.c), -0.0) ? fmul(a, b, detail.mode).bits : Term();
  default: return m.a == m.b ? canonical(a) : Term();
  }
}

/// Dividing by a power of two, or scaling by a constant, is a product, if the factor is a normal number.
Term powerOfTwoFactor(Match m) {
  const Format format = operandFormat(m);
  if (!m.b.isConstant())
    return {};
  double factor = 0;
  if (m.op == Op::FScale)
    factor = std::ldexp(1.0, int(m.b.value().getSExtValue()));
  else if ((m.b.value().getZExtValue() & (leastNormalBits(format) - 1)) == 0)
    factor = 1 / valueOfBits(format, m.b.value().getZExtValue());
  if (!std::isnormal(factor) || std::abs(std::ilogb(factor)) >= exponentBias(format))
    return {};
  const Float a = operand(m, m.a);
  return fmul(a, a.like(factor), detailOf(m).mode).bits;
}

bool isExactWidening(Term x, Format to) {
  return isFloat(x, Op::FConvert, to) && widthOf(detailOf(x).from) < widthOf(to) &&
         detailOf(x).mode.underflow == Underflow::Keep;
}

/// The value of `narrow` format that `wide` was widened from, if it was.
Term narrowed(Float wide, Format narrow, unsigned depth = 8) {
  const Term x = wide.bits;
  if (changesSign(x)) {
    const Term inner = narrowed(wide.withBits(x[0]), narrow, depth);
    return inner ? signChange(x, {inner, narrow}) : Term();
  }
  if (x.is(Op::Ite) && depth > 0) {
    const Term then = narrowed(wide.withBits(x[1]), narrow, depth - 1);
    const Term otherwise = then ? narrowed(wide.withBits(x[2]), narrow, depth - 1) : Term();
    return otherwise ? ite(x[0], then, otherwise) : Term();
  }
  if ((isFloat(x, Op::FMin, wide.format) || isFloat(x, Op::FMax, wide.format)) && depth > 0) {
    const Term a = narrowed(wide.withBits(x[0]), narrow, depth - 1);
    const Term b = a ? narrowed(wide.withBits(x[1]), narrow, depth - 1) : Term();
    return b ? (x.is(Op::FMin) ? fmin : fmax)({a, narrow}, {b, narrow}).bits : Term();
  }
  if (x.isConstant()) {
    const Float candidate = convert(wide, narrow);
    return convert(candidate, wide.format).bits == x ? candidate.bits : Term();
  }
  return isExactWidening(x, wide.format) && detailOf(x).from == narrow ? x[0] : Term();
}

Term convertOnce(Match m) {
  const FloatDetail detail = detailOf(m);
  if (detail.from == detail.format)
    return asResult(m, operand(m, m.a));
  if (isExactWidening(m.a, detail.from))
    return convert({m.a[0], detailOf(m.a).from}, detail.format, detail.mode).bits;
  const Term exact = widthOf(detail.format) < widthOf(detail.from) && m.a.is(Op::Ite)
                         ? narrowed(operand(m, m.a), detail.format)
                         : Term();
  return exact ? asResult(m, {exact, detail.format}) : Term();
}

/// c ? f(x) : f(y) -> f(c ? x : y), for a change of sign or of format, or a flush.
Term selectFirst(Match m) {
  if (m.b.op() != m.c.op() || m.b.operands().empty() || m.b.detail() != m.c.detail())
    return {};
  if (m.b.is(Op::FConvert) || m.b.is(Op::Flush))
    return m.graph.make(m.b.op(), m.width, {ite(m.a, m.b[0], m.c[0])}, m.b.detail());
  const bool sameChange = m.width >= 16 && changesSign(m.b) && m.b[1] == m.c[1];
  return sameChange ? m.graph.make(m.b.op(), m.width, {ite(m.a, m.b[0], m.c[0]), m.b[1]}) : Term();
}

/// f32 has more than twice f16's precision and range, so one operation rounded through it is rounded right.
Term halfThroughSingle(Match m) {
  const FloatDetail detail = detailOf(m);
  const Term wide = m.a;
  if (detail.format != Format::Half || detail.from != Format::Single ||
      detail.mode.rounding != Rounding::NearestEven || !isArithmetic(wide, Format::Single))
    return {};
  const bool exact = wide.is(Op::FMin) || wide.is(Op::FMax) || wide.is(Op::FRoundToIntegral);
  const bool roundsOnce = wide.is(Op::FAdd) || wide.is(Op::FMul) || wide.is(Op::FDiv) || wide.is(Op::FSqrt);
  if (!exact && !(roundsOnce && detailOf(wide).mode.rounding == Rounding::NearestEven))
    return {};
  if (detail.mode.underflow == Underflow::FlushBeforeRounding)
    return {};
  Term operands[2];
  for (size_t i = 0; i < wide.operands().size(); ++i) {
    operands[i] = narrowed({wide[i], Format::Single}, Format::Half);
    if (!operands[i])
      return {};
  }
  const FloatDetail narrow{.format = Format::Half, .mode = exact ? detailOf(wide).mode : detail.mode};
  const Float result{
      m.graph.make(wide.op(), 16, llvm::ArrayRef(operands, wide.operands().size()), narrow.pack()),
      Format::Half};
  return exact ? asResult(m, result) : result.bits;
}

Term compareNarrow(Match m) {
  const Format format = operandFormat(m);
  for (const Format narrow : {Format::Half, Format::Single}) {
    if (widthOf(narrow) >= widthOf(format))
      continue;
    const Term a = narrowed({m.a, format}, narrow), b = a ? narrowed({m.b, format}, narrow) : Term();
    if (b)
      return (m.op == Op::FLess ? fless : fequal)({a, narrow}, {b, narrow});
  }
  return {};
}

Term compareWithItself(Match m) {
  if (m.a == m.b)
    return m.op == Op::FLess ? m.constant(0) : ~isNaN(operand(m, m.a));
  return {};
}

Term signedNonNegative(Match m) {
  const bool positive = m.a.width() <= 64 && m.a.node().knownZeros >> (m.a.width() - 1) != 0;
  return positive ? m.graph.make(Op::FromUnsigned, m.width, {m.a}, m.detail) : Term();
}

const Rule rules[] = {
    {"ignore-payloads",
     {Op::FAdd, Op::FMul, Op::FDiv, Op::FRem, Op::Fma, Op::FSqrt, Op::FScale, Op::FRoundToIntegral,
      Op::FConvert, Op::FMin, Op::FMax, Op::ToSigned, Op::ToUnsigned, Op::FLess, Op::FEqual, Op::IsNaN,
      Op::WithNaN, Op::Math},
     ignorePayloads},
    {"nan-of-operand", {Op::IsNaN}, nanOfOperand},
    {"needless-wrapper", {Op::WithNaN}, needlessWrapper},
    {"known-to-be-nan", {Op::WithNaN}, knownToBeNaN, Rewriting::Full},
    {"flush-inside", {Op::Flush}, flushInside},
    {"negated-magnitude", {Op::And, Op::Or}, negatedMagnitude},
    {"compare-with-itself", {Op::FLess, Op::FEqual}, compareWithItself},
    {"neutral-operand",
     {Op::FAdd, Op::FMul, Op::FDiv, Op::Fma, Op::FMin, Op::FMax},
     neutralOperand,
     Rewriting::Full},
    {"power-of-two-factor", {Op::FDiv, Op::FScale}, powerOfTwoFactor, Rewriting::Full},
    {"sign-out-of-product", {Op::FMul, Op::FDiv}, signOutOfProduct, Rewriting::Full},
    {"sign-of-fused-product", {Op::Fma}, signOfFusedProduct, Rewriting::Full},
    {"sign-out-of-conversion", {Op::FConvert}, signOutOfConversion, Rewriting::Full},
    {"select-first", {Op::Ite}, selectFirst, Rewriting::Full},
    {"convert-once", {Op::FConvert}, convertOnce, Rewriting::Full},
    {"half-through-single", {Op::FConvert}, halfThroughSingle, Rewriting::Full},
    {"compare-narrow", {Op::FLess, Op::FEqual}, compareNarrow, Rewriting::Full},
    {"signed-non-negative", {Op::FromSigned}, signedNonNegative, Rewriting::Full},
};

} // namespace

std::span<const Rule> floatRules() { return rules; }

} // namespace wavecheck
