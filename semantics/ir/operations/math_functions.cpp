#include "semantics/ir/float_rules.h"
#include "semantics/ir/operation.h"

// Library-like functions, which the LangRef gives no accuracy. docs/ir.md lists the tolerances.

namespace wavecheck::ir {
namespace {

/// OpenCL's bounds.
unsigned toleranceUlps(MathFunction function, Format format) {
  const bool narrow = widthOf(format) == 16;
  if (function == MathFunction::Pow)
    return narrow ? 4 : 16;
  return narrow ? 2 : 3;
}

Term finish(Site& s, Float result, llvm::ArrayRef<Float> operands) {
  return unlessRewritten(withAnyNaN(result, operands), s.flags.approximate || s.flags.reassociate).bits;
}

Float tolerant(Site& s, MathFunction function, Float result, Term exact) {
  const unsigned ulps =
      std::max(toleranceUlps(function, result.format), unsigned(std::min(s.flags.ulps, 1e6F)));
  return asOutput(s.context, within(s.context, result, ulps, exact));
}

Term exponential(Site& s) {
  const auto function = MathFunction(s.operation.variant);
  const Float a = s.input(0);
  return finish(s, tolerant(s, function, exactMath(function, a), isSpecial(a)), s.raw(0));
}

Term logarithm(Site& s) {
  const auto function = MathFunction(s.operation.variant);
  const Float result = exactMath(function, s.input(0));
  return finish(s, tolerant(s, function, result, isSpecial(result)), s.raw(0));
}

Term power(Site& s) {
  const Float a = withLooseZero(s.input(0), s.flags);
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
    return unlessRewritten(withAnyNaN(result, s.raw(0)), true).bits;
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
  return unlessRewritten(s.raw(0).withBits(result.value_or(one).bits), true).bits;
}

/// The hardware takes its argument in turns, so the error is absolute and grows with the argument.
Term trigonometric(Site& s, MathFunction function) {
  const Float a = s.input(0);
  const Float exact = exactMath(function, a);
  const auto wide = [&](Float value) {
    return widthOf(a.format) == 16 ? convert(value, Format::Single) : value;
  };
  const double step = 1.0 / double(leastNormalBits(a.format));
  const Float size = fabs(wide(a));
  const Float bound = fma(size, size.like(2 * step), size.like(std::max(2 * step, 0x1p-11)));
  const Float other = a.withBits(s.context.graph.arbitrary(s.type.width));
  const Term close = fless(fabs(fsub(wide(other), wide(exact))), bound) & ~fless(a.like(1), fabs(other));
  return finish(s, ite(close & ~isSpecial(a), other, exact), s.raw(0));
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
