#include "semantics/prover/lemmas/lemma.h"
#include "semantics/state/integer_formulas.h"
#include "semantics/term/graph.h"

namespace wavecheck {
namespace {

/// One of Newton's steps towards 2^width / y, from below.
Term refined(const Steps& steps, Term inverse, Term minusY) {
  return steps.stage(inverse + unsignedHighProduct(inverse, steps.stage(minusY * inverse)));
}

/// A quotient that is at most two too small, and what it leaves.
Steps::Division estimate(const Steps& steps, Term x, Term y, Term inverse) {
  const Term quotient = steps.stage(unsignedHighProduct(x, inverse));
  return {quotient, x - steps.stage(quotient * y)};
}

Lemma dividing(const Steps& steps, Term x, Term y, Steps::Division computed, unsigned reliance) {
  const Steps::Division exact = steps.divide(x, y);
  return {{{computed.quotient, exact.quotient}, {computed.remainder, exact.remainder}}, ne(y, 0), reliance};
}

} // namespace

Lemma divisionOfWords(const Steps& steps, const FloatUnit& unit, Term x, Term y) {
  x = steps.minorStage(x);
  y = steps.minorStage(y);
  const Float reciprocal = flushedApproximation(steps, MathFunction::Rcp, fromUnsigned(y, Format::Single));
  const Term inverse =
      steps.stage(toUnsigned(floatProduct(unit, reciprocal, reciprocal.like(0x1p32 - 512)), 32));
  auto [quotient, remainder] = estimate(steps, x, y, refined(steps, inverse, -y));
  remainder = steps.minorStage(remainder);
  const Term once = steps.minorStage(uge(remainder, y));
  quotient = ite(once, quotient + 1, quotient);
  remainder = steps.minorStage(ite(once, remainder - y, remainder));
  const Term twice = steps.minorStage(uge(remainder, y));
  return dividing(steps, x, y, {ite(twice, quotient + 1, quotient), ite(twice, remainder - y, remainder)},
                  OnBounds | OnHardSingles);
}

Lemma divisionOfPairs(const Steps& steps, const FloatUnit& unit, MultiplyAdd form, bool skipsZero, Term x,
                      Term y) {
  x = steps.minorStage(x);
  y = steps.minorStage(y);
  const Float low = fromUnsigned(trunc(y, 32), Format::Single);
  const Float high = fromUnsigned(extract(y, 32, 32), Format::Single);
  const Float divisor =
      skipsZero && high.bits.isZero() ? low : multiplyAdd(unit, form, high, low.like(0x1p32), low);
  const Float whole =
      floatProduct(unit, flushedApproximation(steps, MathFunction::Rcp, divisor), low.like(0x1p64 - 0x1p42));
  const Float upper =
      roundToIntegral(input(unit, floatProduct(unit, whole, low.like(0x1p-32))), Rounding::TowardZero);
  const Float lower = multiplyAdd(unit, form, upper, low.like(-0x1p32), whole);
  const Term inverse = steps.stage(concat(toUnsigned(upper, 32), toUnsigned(lower, 32)));
  const Term minusY = steps.minorStage(-y);
  const auto [quotient, remainder] =
      estimate(steps, x, y, refined(steps, refined(steps, inverse, minusY), minusY));
  const Term once = steps.stage(uge(steps.sideStage(remainder), y));
  const Term less = steps.sideStage(remainder - y);
  const Term twice = steps.stage(uge(less, y));
  return dividing(steps, x, y,
                  {ite(once, ite(twice, quotient + 2, quotient + 1), quotient),
                   ite(once, ite(twice, steps.sideStage(less - y), less), remainder)},
                  OnBounds);
}

Lemma divisionAsFloats(const Steps& steps, const FloatUnit& unit, MultiplyAdd form, bool withSign, Term x,
                       Term y) {
  const auto convert = withSign ? fromSigned : fromUnsigned;
  const Float n = convert(x, Format::Single, Rounding::NearestEven);
  const Float d = convert(y, Format::Single, Rounding::NearestEven);
  const Float whole =
      roundToIntegral(input(unit, floatProduct(unit, n, flushedApproximation(steps, MathFunction::Rcp, d))),
                      Rounding::TowardZero);
  const Float rest = input(unit, multiplyAdd(unit, form, fneg(whole), d, n));
  const Term negative = withSign ? signBit(x) ^ signBit(y) : x.graph().boolean(false);
  constexpr unsigned greaterOrEqual = 3;
  const Term computed = (withSign ? toSigned : toUnsigned)(whole, 32) +
                        ite(fcompare(greaterOrEqual, fabs(rest), fabs(d)), ite(negative, x.like(-1), 1), 0);

  const auto size = [&](Term a) { return withSign ? ite(signBit(a), -a, a) : a; };
  const Term quotient = steps.divide(size(x), size(y)).quotient;
  return {{{computed, ite(negative, -quotient, quotient)}},
          ne(y, 0) & ule(size(x), 1 << 22) & ule(size(y), 1 << 24)};
}

} // namespace wavecheck
