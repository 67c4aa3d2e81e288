#include "semantics/ir/relaxed_division.h"

#include "semantics/ir/float_rules.h"
#include "semantics/state/float_formulas.h"
#include "semantics/state/rough_division.h"

namespace wavecheck::ir {
namespace {

using enum MathFunction;

/// Where halves have no instructions of their own, they are computed as floats.
Float promoting(Context& context, Float a, Float b, llvm::function_ref<Float(Float, Float)> compute) {
  if (a.format != Format::Half || context.target.generation >= Generation::Gfx8)
    return compute(a, b);
  const FloatUnit unit = floatUnitOf(context);
  const Float wide = compute(convertFloat(unit, a, Format::Single), convertFloat(unit, b, Format::Single));
  return convertFloat(unit, wide, Format::Half);
}

RoughDivision hardwareOf(Context& context) {
  const FloatUnit unit = floatUnitOf(context);
  return {unit, [&context, unit](MathFunction function, Float a) {
            // The backend folds the reciprocal of a constant.
            if (function == Rcp && a.bits.isConstant() && isSpecial(a).isZero() && isDenormal(a).isZero())
              return output(unit, exactMath(function, a));
            context.effects.assume("approximation-bounds");
            return promoting(context, a, a, [&](Float x, Float) {
              return approximate(x.format == Format::Single ? unit.alwaysFlushing() : unit, function, x);
            });
          }};
}

bool isTolerant(const Site& s) { return s.format() == Format::Single && s.flags.ulps >= 1; }

/// For ±1 / sqrt(x) under `contract`, which may be rounded once and be a step off.
void addInverseRoots(const Site& s, const RoughDivision& hardware, Float x, Formulas& formulas) {
  const Float one = s.raw(0);
  const auto withSign = [&](Float a) { return signBit(one.bits).isOnes() ? fneg(a) : a; };
  if (x.format == Format::Double) {
    formulas.usual.push_back(hardware.inverseRootOfDouble(one, x, !s.flags.noInfinities));
    return;
  }
  const bool isUsual = x.format == Format::Half || isTolerant(s) || s.flags.approximate;
  std::vector<Float>& list = isUsual ? formulas.usual : formulas.others;
  if (x.format == Format::Half || s.flags.approximate)
    list.push_back(withSign(hardware.instruction(Rsq, x)));
  if (x.format == Format::Single && (isTolerant(s) || !s.flags.approximate))
    list.push_back(hardware.inverseRoot(one, x));
  if (isTolerant(s) && !hardware.flushesSingles() && !s.flags.approximate)
    formulas.others.push_back(withSign(hardware.unlessDenormal(Rsq, x)));
}

void addInverses(const Site& s, const RoughDivision& hardware, Formulas& formulas) {
  const Float one = s.raw(0), b = signBit(one.bits).isOnes() ? fneg(s.raw(1)) : s.raw(1);
  if (s.flags.approximate)
    formulas.usual.push_back(b.format == Format::Double ? hardware.quotientOfDoubles(one, s.raw(1))
                                                        : hardware.instruction(Rcp, b));
  else if (isTolerant(s))
    formulas.usual.push_back(hardware.reciprocal(b));
}

/// `radicand` is set if the divisor is a root that may be contracted.
void addQuotients(Site& s, const RoughDivision& hardware, const Float* radicand, Formulas& formulas) {
  const Float a = s.raw(0), b = s.raw(1);
  const auto addProduct = [&](Float reciprocal, bool isUsual = true) {
    if (isUsual && formulas.usual.empty() && s.flags.contract)
      s.origin = s.context.remember({Origin::Kind::Product, s.input(0), reciprocal});
    (isUsual ? formulas.usual : formulas.others).push_back(hardware.product(a, reciprocal));
  };
  if (s.flags.reciprocal || (s.flags.approximate && b.bits.isConstant()))
    addProduct(
        rounded(s.context, a.format, [&](FloatMode mode) { return fdiv(b.like(1), s.input(1), mode); }),
        b.bits.isConstant() || (a.format == Format::Half && !s.flags.approximate));
  if (s.flags.approximate && a.format == Format::Double) {
    formulas.usual.push_back(hardware.quotientOfDoubles(a, b));
    // Several divisions may share a reciprocal.
    addProduct(hardware.quotientOfDoubles(b.like(1), b), /*isUsual=*/false);
  } else if (s.flags.approximate) {
    if (radicand)
      addProduct(hardware.instruction(Rsq, *radicand));
    if (a.format == Format::Half && s.context.target.generation < Generation::Gfx8)
      formulas.usual.push_back(promoting(s.context, a, b, [&](Float x, Float y) {
        return hardware.product(x, hardware.instruction(Rcp, y));
      }));
    addProduct(hardware.instruction(Rcp, b));
  } else if (isTolerant(s) && s.flags.reciprocal) {
    addProduct(hardware.reciprocal(b));
  } else if (isTolerant(s) && s.flags.ulps >= 2.5) {
    formulas.usual.push_back(hardware.quotient(a, b));
  }
}

} // namespace

Float Formulas::besides(Float result) const {
  for (const Float other : others)
    result = either(result, other);
  for (const Float habit : llvm::reverse(usual))
    result = either(habit, result);
  return result;
}

Formulas quotientFormulas(Site& s) {
  const Float a = s.raw(0);
  const bool isInverse = fabs(a).bits == a.like(1).bits;
  const Origin* origin = s.element(1).origin;
  const Float* radicand =
      s.flags.contract && origin && origin->kind == Origin::Kind::Root ? &origin->a : nullptr;
  if (a.format == Format::BFloat || (a.bits.isConstant() && s[1].isConstant()) ||
      !(isTolerant(s) || s.flags.approximate || s.flags.reciprocal || (radicand && isInverse)))
    return {};
  const RoughDivision hardware = hardwareOf(s.context);
  Formulas formulas;
  if (radicand && isInverse)
    addInverseRoots(s, hardware, *radicand, formulas);
  if (isInverse)
    addInverses(s, hardware, formulas);
  else
    addQuotients(s, hardware, radicand, formulas);
  return formulas;
}

Formulas rootFormulas(const Site& s) {
  const Float a = s.raw(0);
  if (a.bits.isConstant() || !(isTolerant(s) || (s.flags.approximate && a.format == Format::Single)))
    return {};
  const RoughDivision hardware = hardwareOf(s.context);
  if (s.flags.approximate || hardware.flushesSingles())
    return {.usual = {hardware.instruction(Sqrt, a)}};
  if (s.flags.ulps < 2)
    return {.others = {hardware.unlessDenormal(Sqrt, a)}};
  return {{hardware.root(a)}, {hardware.unlessDenormal(Sqrt, a)}};
}

} // namespace wavecheck::ir
