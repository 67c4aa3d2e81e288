#include "semantics/ir/float_rules.h"
#include "semantics/ir/operation.h"

#include <numbers>

// Library-like functions, which the LangRef gives no accuracy. docs/reference/ir.md lists the tolerances.

namespace wavecheck::ir {
namespace {

/// OpenCL's bounds.
unsigned toleranceUlps(MathFunction function, Format format) {
  const bool narrow = widthOf(format) == 16;
  if (function == MathFunction::Pow)
    return narrow ? 4 : 16;
  if (function == MathFunction::Sin || function == MathFunction::Cos)
    return narrow ? 2 : 4;
  return narrow ? 2 : 3;
}

Term finish(Site& s, Float result, llvm::ArrayRef<Float> operands) {
  result = orFlushedByRewrite(s.context, result, s.flags.approximate);
  return unlessRewritten(s.context, withAnyNaN(result, operands), s.flags.approximate || s.flags.reassociate)
      .bits;
}

Float tolerant(Site& s, MathFunction function, Float result, Term exact) {
  const unsigned ulps =
      std::max(toleranceUlps(function, result.format), unsigned(std::min(s.flags.ulps, 1e6F)));
  const Float tolerated = asOutput(s.context, within(s.context, result, ulps, exact));
  // The LangRef promises no accuracy, so a result that is merely less accurate is disputed, and not wrong.
  const Term other = s.context.graph.arbitrary(result.bits.width());
  const auto slack = int64_t(leastNormalBits(result.format) / 8);
  const Term isRough = ~exact & ~isNaN(result) & ~isNaN(result.withBits(other)) &
                       eq(signBit(other), signBit(result.bits)) & ule(other - result.bits + slack, 2 * slack);
  return result.withBits(
      s.context.graph.doubt("math-tolerances", tolerated.bits, ite(isRough, other, tolerated.bits)));
}

Term exponential(Site& s) {
  const auto function = MathFunction(s.operation.variant);
  const Float a = s.input(0);
  return finish(s, tolerant(s, function, exactMath(function, a), isSpecial(a)), s.raw(0));
}

Term logarithm(Site& s) {
  const auto function = MathFunction(s.operation.variant);
  const Float result = exactMath(function, orFlushedByRewrite(s.context, s.input(0), s.flags.approximate));
  return finish(s, tolerant(s, function, result, isSpecial(result)), s.raw(0));
}

Term power(Site& s) {
  const Float a = withLooseZero(orFlushedByRewrite(s.context, s.input(0), s.flags.approximate), s.flags);
  const Float b = s.input(1);
  const Term exact = isSpecial(a) | isSpecial(b) | fequal(a, a.like(1));
  Float result = tolerant(s, MathFunction::Pow, exactMath(MathFunction::Pow, a, b), exact);
  result = ite(isSignalling(a) | isSignalling(b), either(result, quiet(ite(isNaN(a), a, b))), result);
  return finish(s, result, {s.raw(0), s.raw(1)});
}

/// The order of the multiplications is unspecified, so a difference from this one proves nothing.
Term integerPower(Site& s) {
  const ScalarType type = s.type;
  const Element one = s.context.defined(s.raw(0).like(1).bits);
  if (!s[1].isConstant()) {
    const Float result = exactMath(MathFunction::Pow, s.input(0), fromSigned(s[1], s.format()));
    return unlessRewritten(s.context, withAnyNaN(result, s.raw(0)), true).bits;
  }
  std::optional<Element> result;
  Element square = s.element(0);
  for (llvm::APInt rest = s[1].value().abs(); !rest.isZero(); rest.lshrInPlace(1)) {
    if (rest[0])
      result = result ? performOn("fmul", s.context, type, {*result, square}) : square;
    square = performOn("fmul", s.context, type, {square, square});
  }
  if (s[1].value().isNegative())
    result = performOn("fdiv", s.context, type, {one, *result});
  return unlessRewritten(s.context, s.raw(0).withBits(result.value_or(one).bits), true).bits;
}

/// The hardware's function of the argument, once that has been rounded to turns.
Float inTurns(Site& s, MathFunction function, Float a) {
  const bool promoted = a.format == Format::BFloat ||
                        (a.format == Format::Half && s.context.target.generation < Generation::Gfx8);
  const Float wide = promoted ? convert(a, Format::Single) : a;
  const ScalarType type{wide.bits.width(), wide.format};
  Element turns =
      performOn("fmul", s.context, type,
                {s.context.defined(wide.bits), s.context.defined(wide.like(std::numbers::inv_pi / 2).bits)});
  if (s.context.target.generation < Generation::Gfx9)
    turns = performOn("llvm.amdgcn.fract", s.context, type, turns);
  const char* name = function == MathFunction::Sin ? "llvm.amdgcn.sin" : "llvm.amdgcn.cos";
  const Float result = wide.withBits(performOn(name, s.context, type, turns).bits);
  return promoted ? convert(result, a.format) : result;
}

/// Whether `other` is within the absolute error that rounding the argument explains.
Term isNear(Float other, Float exact, Float argument) {
  const auto wide = [](Float value) { return convert(value, Format::Double); };
  const double step = 1.0 / double(leastNormalBits(argument.format));
  const Float size = fabs(wide(argument));
  const Float bound = fma(size, size.like(2 * step), size.like(std::max(2 * step, 0x1p-11)));
  return fless(fabs(fsub(wide(other), wide(exact))), bound) & ~fless(other.like(1), fabs(other));
}

/// Working in turns makes the error absolute, and large near the zeros and for large arguments. That one
/// method is allowed; another with no larger error is disputed.
Term trigonometric(Site& s, MathFunction function) {
  const Float a = s.input(0);
  const Float exact = exactMath(function, a);
  Float result = tolerant(s, function, exact, isSpecial(a));
  if (a.format != Format::Double)
    result = either(inTurns(s, function, a), result);
  const Float other = a.withBits(s.context.graph.arbitrary(s.type.width));
  result.bits =
      s.context.graph.doubt("trig-in-turns", result.bits, ite(isNear(other, exact, a), other, result).bits);
  return finish(s, ite(isSpecial(a), exact, result), s.raw(0));
}

Term sineAndCosine(Site& s) {
  s.second = trigonometric(s, MathFunction::Cos);
  return trigonometric(s, MathFunction::Sin);
}

} // namespace

void addMathFunctions(OperationTable& table) {
  table.family("Library-like functions");
  table.each("llvm.exp", exponential, unsigned(MathFunction::Exp));
  table.each("llvm.exp2", exponential, unsigned(MathFunction::Exp2));
  table.each("llvm.exp10", exponential, unsigned(MathFunction::Exp10));
  table.each("llvm.log", logarithm, unsigned(MathFunction::Log));
  table.each("llvm.log2", logarithm, unsigned(MathFunction::Log2));
  table.each("llvm.log10", logarithm, unsigned(MathFunction::Log10));
  table.each("llvm.pow", power);
  table.each("llvm.powi", integerPower);
  table.each("llvm.sin", [](Site& s) { return trigonometric(s, MathFunction::Sin); });
  table.each("llvm.cos", [](Site& s) { return trigonometric(s, MathFunction::Cos); });
  table.eachPair("llvm.sincos", sineAndCosine);
}

} // namespace wavecheck::ir
