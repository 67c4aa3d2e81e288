#include "semantics/prover/lemmas/lemma.h"
#include "semantics/state/float_formulas.h"
#include "semantics/term/graph.h"

namespace wavecheck {
namespace {

/// The classes of v_cmp_class.
constexpr int zeros = 0x60;
constexpr int zerosAndInfinity = 0x260;

FloatUnit keepingAll(Graph& graph) { return unitKeeping(graph.constant(2, 3), graph.constant(2, 3)); }

Term payloadOf(Float a) { return a.bits.is(Op::WithNaN) ? a.bits[1] : a.bits; }

/// What v_div_fixup makes of `quotient`, beside n / d with the same NaN.
Lemma::Result fixedUp(const Steps& steps, const FloatUnit& unit, Float quotient, Float n, Float d) {
  const Float exact = rounded(unit, n.format, [&](FloatMode mode) { return fdiv(n, d, mode); });
  return {numberOf(fixUpQuotient(unit, steps.withPayload(numberOf(quotient)), d, n)).bits,
          withNaN(exact, defaultNaN(n).bits).bits};
}

/// Where the root of `x` is a NaN, `computed` has `payload`.
Lemma rooting(const FloatUnit& unit, Float x, Float computed, Term payload) {
  const Float exact = fsqrt(input(unit, x));
  return {{{numberOf(computed).bits, exact.bits}, {computed.bits, withNaN(exact, payload).bits}},
          unit.graph().boolean(true)};
}

struct Root {
  Float value;
  Term payload;
};

/// `root` is given no denormal.
Lemma withScaling(const Steps& steps, const FloatUnit& unit, Float x, llvm::function_ref<Root(Float)> root) {
  const Term isSmall = fless(input(unit, x), x.like(0x1p-96));
  const Float scaled = ite(isSmall, steps.withPayload(numberOf(floatProduct(unit, x, x.like(0x1p32)))), x);
  const Root large = root(scaled);
  const Float small = steps.withPayload(numberOf(floatProduct(unit, large.value, x.like(0x1p-16))));
  return rooting(
      unit, x,
      ite(isInClass(scaled, x.bits.like(zerosAndInfinity)), scaled, ite(isSmall, small, large.value)),
      ite(isSmall, payloadOf(small), large.payload));
}

/// Goldschmidt's step from an estimate of 1 / sqrt(x), and then some of Newton's.
Float rootFrom(const FloatUnit& unit, Float x, Float estimate, unsigned corrections) {
  Float root = floatProduct(unit, x, estimate), half = floatProduct(unit, estimate, x.like(0.5));
  const Float error = fusedMultiplyAdd(unit, fneg(half), root, x.like(0.5));
  half = fusedMultiplyAdd(unit, half, error, half);
  root = fusedMultiplyAdd(unit, root, error, root);
  for (unsigned i = 0; i < corrections; ++i)
    root = fusedMultiplyAdd(unit, fusedMultiplyAdd(unit, fneg(root), root, x), half, root);
  return numberOf(root);
}

} // namespace

FloatUnit unitKeeping(Term singles, Term others) {
  return {zext(join({singles.graph().constant(4, 0), singles, others}), 32), gfx12};
}

Float numberOf(Float a) {
  // Every float operator drops the payloads of its operands, and no other rewrite touches this one.
  const Term remainder = frem(a, a).bits;
  return remainder.is(Op::FRem) ? a.withBits(remainder[0]) : a;
}

Float multiplyAdd(const FloatUnit& unit, MultiplyAdd form, Float a, Float b, Float c) {
  if (form == MultiplyAdd::Fused)
    return numberOf(fusedMultiplyAdd(unit, a, b, c));
  const FloatUnit used = form == MultiplyAdd::Flushing ? unit.alwaysFlushing() : unit;
  return numberOf(floatSum(used, floatProduct(used, a, b), c));
}

Float flushedApproximation(const Steps& steps, MathFunction function, Float a) {
  return flush(steps.approximate(function, flush(a)));
}

Float refinedReciprocal(Float reciprocal, Float d) {
  return fma(fma(fneg(d), reciprocal, d.like(1)), reciprocal, reciprocal);
}

Lemma divisionOfHalves(const Steps& steps, const FloatUnit& unit, MultiplyAdd form, Float n, Float d) {
  const Float wideN = convert(n, Format::Single), wideD = convert(d, Format::Single);
  const Float reciprocal = flushedApproximation(steps, MathFunction::Rcp, wideD);
  const auto rest = [&](Float quotient) { return multiplyAdd(unit, form, fneg(wideD), quotient, wideN); };
  Float quotient = floatProduct(unit, wideN, reciprocal);
  quotient = multiplyAdd(unit, form, rest(quotient), reciprocal, quotient);
  const Float error = steps.withPayload(numberOf(floatProduct(unit, rest(quotient), reciprocal)));
  quotient = floatSum(unit, error.withBits(error.bits & 0xff800000), quotient);
  const FloatUnit takingAll = unitKeeping(extract(unit.mode(), 4, 2), extract(unit.mode(), 6, 2) | 1);
  return {{fixedUp(steps, takingAll, convertFloat(unit, quotient, Format::Half), n, d)},
          unit.graph().boolean(true)};
}

Lemma divisionOfSingles(const Steps& steps, Term keepsOutputs, Float n, Float d) {
  const Term keeps = concat(keepsOutputs, keepsOutputs.like(1));
  const FloatUnit unit = unitKeeping(keeps, keeps);
  const Float divisor = scaleForDivision(unit, d, d, n).value;
  const auto [dividend, rescale] = scaleForDivision(unit, n, d, n);
  const Float reciprocal =
      refinedReciprocal(flushedApproximation(steps, MathFunction::Rcp, divisor), divisor);
  Float quotient = fmul(dividend, reciprocal);
  quotient = steps.withPayload(fma(fma(fneg(divisor), quotient, dividend), reciprocal, quotient));
  quotient =
      multiplyAddAndRescale(unit, fma(fneg(divisor), quotient, dividend), reciprocal, quotient, rescale);
  return {{fixedUp(steps, unit, quotient, n, d)}, keeps.graph().boolean(true), OnBounds | OnHardSingles};
}

Lemma divisionOfDoubles(const Steps& steps, bool comparesWords, Float n, Float d) {
  const FloatUnit unit = keepingAll(n.bits.graph());
  const Float divisor = scaleForDivision(unit, d, d, n).value;
  auto [dividend, rescale] = scaleForDivision(unit, n, d, n);
  const auto isUnchanged = [](Float a, Float b) {
    return eq(extract(a.bits, 32, 32), extract(b.bits, 32, 32));
  };
  if (comparesWords)
    rescale = isUnchanged(n, dividend) ^ isUnchanged(d, divisor);
  const Float reciprocal =
      refinedReciprocal(refinedReciprocal(steps.approximate(MathFunction::Rcp, divisor), divisor), divisor);
  Float quotient = steps.withPayload(fmul(dividend, reciprocal));
  quotient =
      multiplyAddAndRescale(unit, fma(fneg(divisor), quotient, dividend), reciprocal, quotient, rescale);
  // The sequence is wrong for some quotients that lie halfway between two denormals.
  const Term isNeverTiny =
      sgt(zext(exponentField(n), 32) - zext(exponentField(d), 32), -1021) & ne(exponentField(n), 0);
  return {{fixedUp(steps, unit, quotient, n, d)},
          eq(fractionField(n), 0) | isNeverTiny,
          OnBounds | OnHardDoubles};
}

Lemma rootByNeighbours(const Steps& steps, Float x) {
  return withScaling(steps, keepingAll(x.bits.graph()), x, [&](Float scaled) {
    constexpr unsigned lessOrEqual = 5;
    const Float root = steps.withPayload(flushedApproximation(steps, MathFunction::Sqrt, scaled));
    const Float below = root.withBits(root.bits - 1), above = root.withBits(root.bits + 1);
    const Term isTooLarge = fcompare(lessOrEqual, fma(fneg(below), root, scaled), x.like(0));
    const Term isTooSmall = fless(x.like(0), fma(fneg(above), root, scaled));
    return Root{ite(isTooSmall, above, ite(isTooLarge, below, root)), payloadOf(root)};
  });
}

Lemma rootOfSingle(const Steps& steps, const FloatUnit& unit, Float x) {
  Lemma lemma = withScaling(steps, unit, x, [&](Float scaled) {
    const Float root =
        steps.withPayload(rootFrom(unit, scaled, flushedApproximation(steps, MathFunction::Rsq, scaled), 1));
    return Root{root, payloadOf(root)};
  });
  // Even when scaled, a denormal has a residual that is denormal, and needed.
  lemma.condition = ~unit.keepsInputs(x.format) | unit.keepsOutputs(x.format) | ~isDenormal(x);
  return lemma;
}

Lemma rootOfDouble(const Steps& steps, const FloatUnit& unit, bool knownFinite, Float x) {
  const Term isSmall = fless(input(unit, x), x.like(0x1p-767));
  const auto scaledIfSmall = [&](Float a, int power) {
    const Term by = ite(isSmall, unit.mode().like(power), 0);
    return steps.withPayload(numberOf(scaleByPowerOfTwo(unit, a, by)));
  };
  const Float scaled = scaledIfSmall(x, 256);
  const Float estimate = output(unit, steps.approximate(MathFunction::Rsq, input(unit, scaled)));
  const Float root = scaledIfSmall(rootFrom(unit, scaled, estimate, 2), -128);
  const Term passes = isInClass(scaled, unit.mode().like(knownFinite ? zeros : zerosAndInfinity));
  Lemma lemma = rooting(unit, x, ite(passes, scaled, root), payloadOf(root));
  lemma.condition = knownFinite ? ~isInfinite(x) : lemma.condition;
  lemma.reliance |= OnHardDoubles;
  return lemma;
}

} // namespace wavecheck
