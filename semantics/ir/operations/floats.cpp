#include "codegen/target/release.h"
#include "semantics/ir/float_rules.h"
#include "semantics/ir/operation.h"
#include "semantics/ir/relaxed_division.h"
#include "support/errors.h"

#include <cmath>

namespace wavecheck::ir {
namespace {

const Origin* originOf(const Element& element, Origin::Kind kind) {
  return element.origin && element.origin->kind == kind ? element.origin : nullptr;
}

bool isUnit(Float a) { return fabs(a).bits == a.like(1).bits; }

/// Applies what every arithmetic result is subject to: !fpmath, the choice of NaN, and rewrites.
Term finish(Site& s, Float result, llvm::ArrayRef<Float> operands, bool rewritable,
            const Formulas& formulas = {}) {
  if (s.flags.ulps > 0) {
    Term exact = s.context.graph.boolean(false);
    for (const Float& operand : operands)
      exact = exact | isSpecial(operand);
    // The rounded result is itself up to half a step from the exact one.
    const auto steps = unsigned(std::min(s.flags.ulps + 0.5F, 1e6F));
    result = asOutput(s.context, within(s.context, result, steps, exact));
  }
  return unlessRewritten(s.context, withAnyNaN(formulas.besides(result), operands), rewritable).bits;
}

Float product(Context& context, Float a, Float b) {
  return rounded(context, a.format, [&](FloatMode mode) { return fmul(a, b, mode); });
}

Float fused(Context& context, Float a, Float b, Float c) {
  return rounded(context, a.format, [&](FloatMode mode) { return fma(a, b, c, mode); });
}

/// A tiny sum is exact, so the two ways of flushing agree.
Float sum(Context& context, Float a, Float b) {
  const Term flushes = flushingOf(context, a.format).outputs;
  const Float kept = fadd(a, b);
  if (flushes.isZero())
    return kept;
  return ite(flushes, either(fadd(a, b, {.underflow = Underflow::FlushAfterRounding}), kept), kept);
}

/// `separate`, or the sum of `addend` and the unrounded product that `origin` describes.
Float orFused(Context& context, Float separate, const std::optional<Origin>& origin, Float addend) {
  if (!origin || origin->kind != Origin::Kind::Product)
    return separate;
  const Float once = fused(context, origin->a, origin->b, addend);
  const bool usual = origin->usuallyFused && prefersFusing(context, addend.format);
  return usual ? either(once, separate) : either(separate, once);
}

std::optional<Origin> contractible(const Site& s, size_t operand) {
  const Origin* origin = s.element(operand).origin;
  return s.flags.contract && origin ? std::optional(*origin) : std::nullopt;
}

std::optional<Origin> negated(std::optional<Origin> origin) {
  if (!origin || origin->kind == Origin::Kind::Root)
    return std::nullopt;
  origin->a = fneg(origin->a);
  if (origin->kind == Origin::Kind::Increment)
    origin->b = fneg(origin->b);
  return origin;
}

/// For an operation that gives its operand, or that negated, and which the backend therefore removes.
void passOrigin(Site& s, size_t operand, bool negates) {
  s.origin = s.element(operand).origin;
  if (s.origin && negates) {
    const std::optional<Origin> origin = negated(*s.origin);
    s.origin = origin ? s.context.remember(*origin) : nullptr;
  }
}

Term addOrSubtract(Site& s) {
  const bool subtracts = s.operation.variant != 0;
  const bool doubles = !subtracts && s[0] == s[1];
  const Float a = s.input(0);
  const Float b = doubles ? a : subtracts ? fneg(s.input(1)) : s.input(1);
  Float result = sum(s.context, a, b);
  result = orFused(s.context, result, subtracts ? negated(contractible(s, 1)) : contractible(s, 1), a);
  result = orFused(s.context, result, contractible(s, 0), b);
  if (a.bits == a.like(-0.0).bits || (s.flags.noSignedZeros && isZero(a).isOnes()))
    passOrigin(s, 1, subtracts);
  else if (s.flags.contract && doubles)
    s.origin = s.context.remember({Origin::Kind::Product, a, a.like(2)});
  else if (s.flags.contract && s.flags.noInfinities && (isUnit(a) || isUnit(b)))
    s.origin = s.context.remember({Origin::Kind::Increment, isUnit(b) ? a : b, isUnit(b) ? b : a});
  return finish(s, result, {s.raw(0), s.raw(1)}, s.flags.reassociate);
}

Term multiply(Site& s) {
  const std::array factors{s.input(0), s.input(1)};
  Float result = product(s.context, factors[0], factors[1]);
  if (s.flags.contract) {
    s.origin = s.context.remember({Origin::Kind::Product, factors[0], factors[1]});
    // (x + 1) * y contracts to fma(x, y, y), which without `ninf` would turn (0 + 1) * inf into a NaN.
    for (size_t side = 0; side < 2; ++side)
      if (const Origin* increment = originOf(s.element(side), Origin::Kind::Increment)) {
        const Float other = factors[1 - side];
        const Float addend = ite(signBit(increment->b.bits), fneg(other), other);
        result = either(result, fused(s.context, increment->a, other, addend));
      }
  }
  for (size_t side = 0; side < 2; ++side)
    if (isUnit(factors[side]) && s.element(1 - side).origin)
      passOrigin(s, 1 - side, signBit(factors[side].bits).isOnes());
  return finish(s, result, {s.raw(0), s.raw(1)}, s.flags.reassociate);
}

Term multiplyAdd(Site& s) {
  const Float a = s.input(0);
  const Float b = s.input(1);
  const Float c = s.input(2);
  const Float middle = asInput(s.context, product(s.context, a, b));
  Float result = orFused(s.context, sum(s.context, middle, c), contractible(s, 2), middle);
  result = orFused(s.context, result, Origin{Origin::Kind::Product, a, b}, c);
  return finish(s, result, {s.raw(0), s.raw(1), s.raw(2)}, s.flags.reassociate);
}

Term fusedMultiplyAdd(Site& s) {
  const Float a = s.input(0);
  const Float b = s.input(1);
  const Float c = s.input(2);
  return finish(s, fused(s.context, a, b, c), {s.raw(0), s.raw(1), s.raw(2)},
                s.flags.reassociate || s.flags.approximate);
}

/// `a * (1 / b)`, which is far from the quotient where the reciprocal overflows, is tiny or is flushed.
Float byReciprocal(Context& context, Float a, Float b) {
  const Float reciprocal =
      orFlushedByRewrite(context, fdiv(b.like(1), orFlushedByRewrite(context, b, true)), true);
  const Float result = fmul(a, reciprocal);
  if (a.format != Format::Double)
    return result;
  // A double is refined by Newton's steps, which make a NaN of any infinity.
  return ite(isInfinite(b) | isInfinite(result), either(result, a.like(NAN)), result);
}

Term divide(Site& s) {
  const Float a = s.input(0);
  const Float b = withLooseZero(s.input(1), s.flags);
  Float result = rounded(s.context, a.format, [&](FloatMode mode) { return fdiv(a, b, mode); });
  const Origin* root = originOf(s.element(1), Origin::Kind::Root);
  if (root && s.flags.contract && isUnit(a)) {
    const Float exact = exactMath(MathFunction::Rsq, root->a);
    const Float once = asOutput(s.context, within(s.context, exact, 1, isSpecial(exact)));
    result = either(result, ite(signBit(a.bits), fneg(once), once));
  }
  const bool rewritable = s.flags.reassociate || s.flags.reciprocal || s.flags.approximate;
  if (rewritable && s.context.effects.estimatesRewrites())
    result = either(result, byReciprocal(s.context, a, b));
  return finish(s, result, {s.raw(0), s.raw(1)}, rewritable, quotientFormulas(s));
}

Term remainder(Site& s) {
  const Float a = s.input(0);
  const Float b = s.input(1);
  Float result = asOutput(s.context, frem(a, b));
  const bool rewritable = s.flags.approximate || s.flags.reciprocal;
  if (rewritable && s.context.effects.estimatesRewrites()) {
    // A rough quotient may fall on the other side of a whole number.
    const Float quotient =
        unlessRewritten(s.context, either(fdiv(a, b), byReciprocal(s.context, a, b)), true);
    result = either(result, fma(fneg(roundToIntegral(quotient, Rounding::TowardZero)), b, a));
  }
  return finish(s, result, {s.raw(0), s.raw(1)}, rewritable);
}

Term squareRoot(Site& s) {
  const Float a = s.input(0);
  if (s.flags.contract)
    s.origin = s.context.remember({Origin::Kind::Root, a});
  return finish(s, fsqrt(orFlushedByRewrite(s.context, a, s.flags.approximate)), s.raw(0),
                s.flags.approximate, rootFormulas(s));
}

Term negate(Site& s) {
  passOrigin(s, 0, true);
  return fneg(s.raw(0)).bits;
}

Float converted(Context& context, Float a, Format to) {
  if (a.format == to)
    return a;
  if (widthOf(a.format) < widthOf(to))
    return a.format == Format::BFloat ? asOutput(context, convert(a, to)) : convert(a, to);
  return rounded(context, to, [&](FloatMode mode) { return convert(a, to, mode); });
}

/// A conversion, which under `contract` may start from what an earlier narrowing was given.
Float convertOperand(Site& s, Float a) {
  const Float result = converted(s.context, a, s.format());
  const Origin* wide = originOf(s.element(0), Origin::Kind::Narrowing);
  return wide && s.flags.contract ? either(result, converted(s.context, wide->a, s.format())) : result;
}

Term extend(Site& s) {
  if (const Origin* narrow = originOf(s.element(0), Origin::Kind::Product))
    s.origin = s.context.remember(
        {Origin::Kind::Product, convert(narrow->a, s.format()), convert(narrow->b, s.format()), false});
  return finish(s, convertOperand(s, s.input(0)), s.raw(0), false);
}

Term narrow(Site& s) {
  const Float a = s.input(0);
  if (s.flags.contract)
    s.origin = s.context.remember({Origin::Kind::Narrowing, a});
  const bool twoSteps = a.format == Format::Double && s.format() != Format::Single;
  return finish(s, convertOperand(s, a), s.raw(0), s.flags.approximate && twoSteps);
}

/// The second operand is the direction, numbered as llvm::RoundingMode.
Term narrowInDirection(Site& s) {
  constexpr std::array directions{Rounding::TowardZero, Rounding::NearestEven, Rounding::Up, Rounding::Down};
  if (s.operation.immediate(1) >= directions.size())
    throw Unsupported("rounding mode of llvm.fptrunc.round");
  const Float a = s.input(0);
  const Float result = rounded(s.context, s.format(), [&](FloatMode mode) {
    return convert(a, s.format(), {directions.at(s.operation.immediate(1)), mode.underflow});
  });
  return finish(s, result, s.raw(0), false);
}

/// Whether `a`, once truncated, is an integer of that type.
Term fitsInteger(Float a, unsigned width, bool withSign) {
  const Float limit = a.like(std::ldexp(1.0, int(width) - int(withSign)));
  if (!withSign)
    return fless(a.like(-1), a) & fless(a, limit);
  if (width <= fractionBits(a.format) + 1)
    return fless(fneg(fadd(limit, a.like(1))), a) & fless(a, limit);
  return fless(stepBy(fneg(limit), a.bits.graph().constant(8, -1)), a) & fless(a, limit);
}

// Flushing never changes these results, so they read the operand as it is.
template <bool WithSign, bool Saturating>
Term toInteger(Site& s) {
  if (!Saturating)
    s.poisonIf(~fitsInteger(s.raw(0), s.type.width, WithSign));
  return WithSign ? toSigned(s.raw(0), s.type.width) : toUnsigned(s.raw(0), s.type.width);
}

Term roundToInteger(Site& s) {
  const Float whole = roundToIntegral(s.raw(0), Rounding(s.operation.variant));
  return s.context.freeze({toSigned(whole, s.type.width), ~fitsInteger(whole, s.type.width, true)});
}

template <Float (*Convert)(Term, Format, Rounding)>
Term fromInteger(Site& s) {
  requireDefaultRounding(s.context);
  if (s.flags.nonNegative)
    s.poisonIf(signBit(s[0]));
  return Convert(s[0], s.format(), Rounding::NearestEven).bits;
}

Term roundToWhole(Site& s) {
  return finish(s, roundToIntegral(s.input(0), Rounding(s.operation.variant)), s.raw(0), false);
}

Term compare(Site& s) {
  const Float a = s.input(0);
  return fcompare(s.operation.immediate(2), a, s.input(1));
}

enum class NaNRule : uint8_t { Ignored, Propagated, SignallingMayPropagate };

template <Float (*Pick)(Float, Float)>
Term extremum(Site& s) {
  const Float a = s.input(0);
  const Float b = s.input(1);
  const Float nan = a.like(NAN);
  Float result = Pick(a, b);
  if (NaNRule(s.operation.variant) == NaNRule::Propagated)
    result = ite(isNaN(a) | isNaN(b), nan, result);
  if (NaNRule(s.operation.variant) == NaNRule::SignallingMayPropagate) {
    const Term signals = isSignalling(s.raw(0)) | isSignalling(s.raw(1));
    if (!signals.isZero())
      result = ite(signals & s.context.graph.option(1), nan, result);
    if (!hasChange(s.context.target, Change::MinNumOrdersZeros))
      result = either(result, ite(fequal(a, b), either(a, b), result));
  }
  // Flushed inputs leave nothing to flush.
  if (!flushingOf(s.context, a.format).inputs.isOnes())
    result = asOutput(s.context, result);
  return withAnyNaN(result, {s.raw(0), s.raw(1)}).bits;
}

Term canonicalize(Site& s) {
  Float a = s.input(0);
  if (!flushingOf(s.context, a.format).inputs.isOnes())
    a = asOutput(s.context, a);
  // Outside IEEE mode the hardware has no signalling NaNs to quiet.
  return (s.context.launch.ieeeMode ? withAnyNaN(a, {}) : withAnyNaN(a, s.raw(0))).bits;
}

Term scale(Site& s) {
  const Float a = s.input(0);
  const Float result = rounded(s.context, a.format, [&](FloatMode mode) { return fscale(a, s[1], mode); });
  return finish(s, result, s.raw(0), false);
}

Term splitExponent(Site& s) {
  const Float a = s.input(0);
  const Term exponent = ite(isSpecial(a), 0, sext(frexpExponent(a), s.operation.results.back().width));
  s.second = s.context.freeze({exponent, isNaN(a) | isInfinite(a)});
  return withAnyNaN(ite(isSpecial(a), a, frexpFraction(a)), s.raw(0)).bits;
}

Term splitWhole(Site& s) {
  const Float a = s.input(0);
  const Float whole = roundToIntegral(a, Rounding::TowardZero);
  s.second = withAnyNaN(whole, s.raw(0)).bits;
  const Float fraction = ite(isInfinite(a), a.like(0), asOutput(s.context, fsub(a, whole)));
  return withAnyNaN(copySign(fraction, signBit(a.bits)), s.raw(0)).bits;
}

Term fromHalfBits(Site& s) {
  const Float a{s[0], Format::Half};
  return withAnyNaN(converted(s.context, asInput(s.context, a), s.format()), a).bits;
}

Term toHalfBits(Site& s) { return withAnyNaN(converted(s.context, s.input(0), Format::Half), s.raw(0)).bits; }

Term clearSign(Site& s) { return fabs(s.raw(0)).bits; }

Term takeSign(Site& s) {
  const Float sign = withLooseZero(s.raw(1), {.noSignedZeros = s.operation.variant != 0});
  return copySign(s.raw(0), signBit(sign.bits)).bits;
}

/// Where `nsz` frees only the operands, the sign that was set stays. The variant then carries the flag.
template <Meaning::Elementwise Compute>
Elements setSign(const Operation& operation) {
  Operation strict = operation;
  if (hasChange(operation.context.target, Change::NszFreesOnlyOperands))
    strict.flags.noSignedZeros = operation.context.rules.floatFlags.noSignedZeros;
  return Meaning{.elementwise = Compute, .variant = operation.flags.noSignedZeros}(strict);
}

void addArithmetic(OperationTable& table) {
  table.each("fadd", addOrSubtract, 0);
  table.each("fsub", addOrSubtract, 1);
  table.each("fmul", multiply);
  table.each("fdiv", divide);
  table.each("frem", remainder);
  table.each("fneg", negate);
  table.each("fcmp", compare);
  table.each("llvm.fma", fusedMultiplyAdd);
  table.each("llvm.fmuladd", multiplyAdd);
  table.each("llvm.sqrt", squareRoot);
  table.whole("llvm.fabs", setSign<clearSign>);
  table.whole("llvm.copysign", setSign<takeSign>);
  table.each("llvm.is.fpclass", [](Site& s) { return isInClass(s.raw(0), s[1]); });
  table.each("llvm.arithmetic.fence", [](Site& s) { return s[0]; });
  table.each("llvm.canonicalize", canonicalize);
  table.each("llvm.ldexp", scale);
  table.eachPair("llvm.frexp", splitExponent);
  table.eachPair("llvm.modf", splitWhole);
  table.each("llvm.minnum", extremum<fmin>, unsigned(NaNRule::SignallingMayPropagate));
  table.each("llvm.maxnum", extremum<fmax>, unsigned(NaNRule::SignallingMayPropagate));
  table.each("llvm.minimum", extremum<fmin>, unsigned(NaNRule::Propagated));
  table.each("llvm.maximum", extremum<fmax>, unsigned(NaNRule::Propagated));
  table.each("llvm.minimumnum", extremum<fmin>, unsigned(NaNRule::Ignored));
  table.each("llvm.maximumnum", extremum<fmax>, unsigned(NaNRule::Ignored));
}

void addConversions(OperationTable& table) {
  table.each("fpext", extend);
  table.each("fptrunc", narrow);
  table.each("fptosi", toInteger<true, false>);
  table.each("fptoui", toInteger<false, false>);
  table.each("sitofp", fromInteger<fromSigned>);
  table.each("uitofp", fromInteger<fromUnsigned>);
  table.each("llvm.fptosi.sat", toInteger<true, true>);
  table.each("llvm.fptoui.sat", toInteger<false, true>);
  table.each("llvm.fptrunc.round", narrowInDirection);
  table.each("llvm.convert.from.fp16", fromHalfBits);
  table.each("llvm.convert.to.fp16", toHalfBits);
  table.each("llvm.floor", roundToWhole, unsigned(Rounding::Down));
  table.each("llvm.ceil", roundToWhole, unsigned(Rounding::Up));
  table.each("llvm.trunc", roundToWhole, unsigned(Rounding::TowardZero));
  table.each("llvm.round", roundToWhole, unsigned(Rounding::NearestAway));
  for (const char* name : {"llvm.rint", "llvm.nearbyint", "llvm.roundeven"})
    table.each(name, roundToWhole, unsigned(Rounding::NearestEven));
  for (const char* name : {"llvm.lrint", "llvm.llrint"})
    table.each(name, roundToInteger, unsigned(Rounding::NearestEven));
  for (const char* name : {"llvm.lround", "llvm.llround"})
    table.each(name, roundToInteger, unsigned(Rounding::NearestAway));
}

} // namespace

void addFloatOperations(OperationTable& table) {
  table.family("Floats");
  addArithmetic(table);
  addConversions(table);
}

} // namespace wavecheck::ir
