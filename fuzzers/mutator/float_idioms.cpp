#include "fuzzers/mutator/generator.h"

#include "codegen/target/release.h"

using namespace llvm;

namespace wavecheck::mutator {
namespace {

using Op = Instruction;

bool isFloat(const Type* type) { return type->isFPOrFPVectorTy(); }
bool isScalarFloat(const Type* type) { return type->isFloatingPointTy(); }
bool isMask(const Type* type) { return type->isIntOrIntVectorTy(1); }
bool isSingle(const Type* type) { return type->isFloatTy(); }
bool isHalfOrSingle(const Type* type) { return type->isHalfTy() || type->isFloatTy(); }
bool isInteger(const Type* type) { return type->isIntOrIntVectorTy() && widthOf(type) >= 8; }

Constant* number(Type* type, double value) { return ConstantFP::get(type, value); }
Type* anyFloatLike(Generator& g, Type* type) {
  return type->getWithNewType(randomFloatType(g.context(), g.dice));
}
Type* bitsOf(Generator& g, Type* type) { return type->getWithNewType(g.ir.getIntNTy(widthOf(type))); }
CmpInst::Predicate predicate(Dice& dice) {
  return static_cast<CmpInst::Predicate>(dice.between(CmpInst::FCMP_OEQ, CmpInst::FCMP_UNE));
}

Value* withSignChange(Generator& g, Value* value) {
  if (g.dice.coin())
    return g.ir.CreateFNeg(value);
  Value* magnitude = g.call(Intrinsic::fabs, {value});
  return g.dice.percent(30) ? g.ir.CreateFNeg(magnitude) : magnitude;
}

/// A variable, often under what the hardware has as a source modifier.
Value* source(Generator& g, Type* type) {
  Value* value = g.variable(type);
  return g.dice.percent(25) ? withSignChange(g, value) : value;
}

Value* sourceOrConstant(Generator& g, Type* type) {
  return g.dice.percent(35) ? g.constant(type) : source(g, type);
}

Value* contracted(Value* value) {
  cast<Instruction>(value)->setHasAllowContract(true);
  return value;
}

Value* arithmeticOn(Generator& g, Value* left, Value* right) {
  if (g.dice.percent(25))
    std::swap(left, right);
  return g.flagged(g.ir.CreateBinOp(g.dice.pick({Op::FAdd, Op::FSub, Op::FMul, Op::FMul}), left, right));
}

Value* multiplyAddOn(Generator& g, Value* left, Value* right, Value* addend) {
  if (g.dice.percent(60))
    return g.flagged(g.call(g.dice.pick({Intrinsic::fma, Intrinsic::fmuladd}), {left, right, addend}));
  Value* product = g.offer(g.dice.percent(85) ? g.ir.CreateFMul(left, right) : g.ir.CreateFAdd(left, left));
  Value* sum = g.dice.coin() ? g.ir.CreateBinOp(g.dice.pick({Op::FAdd, Op::FSub}), product, addend)
                             : g.ir.CreateBinOp(g.dice.pick({Op::FAdd, Op::FSub}), addend, product);
  if (g.dice.coin()) {
    contracted(product);
    contracted(sum);
  }
  return sum;
}

Value* arithmetic(Generator& g, Type* type) {
  return arithmeticOn(g, source(g, type), sourceOrConstant(g, type));
}

Value* multiplyAdd(Generator& g, Type* type) {
  return multiplyAddOn(g, source(g, type), sourceOrConstant(g, type), sourceOrConstant(g, type));
}

/// Negation is pushed into whatever computes its operand.
Value* signOfResult(Generator& g, Type* type) { return withSignChange(g, g.expression(type)); }

Value* signBit(Generator& g, Type* type) {
  if (g.dice.coin())
    return g.call(Intrinsic::copysign,
                  {sourceOrConstant(g, type),
                   g.convert(source(g, g.dice.coin() ? type : anyFloatLike(g, type)), type)});
  Type* bits = bitsOf(g, type);
  const APInt sign = APInt::getSignMask(widthOf(type));
  const Op::BinaryOps op = g.dice.pick({Op::And, Op::Or, Op::Xor});
  Value* mask = g.dice.percent(80) ? ConstantInt::get(bits, op == Op::And ? ~sign : sign) : g.constant(bits);
  return g.ir.CreateBitCast(g.ir.CreateBinOp(op, g.ir.CreateBitCast(g.variable(type), bits), mask), type);
}

Value* outputScale(Generator& g, Type* type) {
  Value* value = g.expression(type);
  Value* scaled = g.dice.percent(25)
                      ? g.ir.CreateFAdd(value, value)
                      : g.ir.CreateFMul(value, number(type, g.dice.pick({0.5, 2.0, 4.0, -2.0})));
  cast<Instruction>(scaled)->setHasNoSignedZeros(g.dice.coin());
  return scaled;
}

struct Extrema {
  Intrinsic::ID min;
  Intrinsic::ID max;
};

Extrema anyExtrema(Generator& g) {
  if (hasChange(g.target, Change::MinimumNumAndMaximumNum) && g.dice.percent(20))
    return {Intrinsic::minimumnum, Intrinsic::maximumnum};
  if (hasChange(g.target, Change::MinimumAndMaximum) && g.dice.percent(30))
    return {Intrinsic::minimum, Intrinsic::maximum};
  return {Intrinsic::minnum, Intrinsic::maxnum};
}

Value* minMax(Generator& g, Type* type) {
  const auto [min, max] = anyExtrema(g);
  Value* value = source(g, type);
  for (unsigned round = g.dice.between(1, 2); round > 0; --round)
    value = g.flagged(g.call(g.dice.pick({min, max}), {value, sourceOrConstant(g, type)}));
  return value;
}

Value* clamp(Generator& g, Type* type) {
  const auto [min, max] = anyExtrema(g);
  const bool unit = g.dice.coin();
  Value* low = unit ? number(type, g.dice.percent(85) ? 0.0 : -0.0) : g.operand(type);
  Value* high = unit ? number(type, 1) : g.operand(type);
  Value* value = g.dice.coin() ? g.expression(type) : source(g, type);
  const auto apply = [&](Intrinsic::ID id, Value* left, Value* right) {
    return g.flagged(g.call(id, {left, right}));
  };
  switch (g.dice.below(4)) {
  case 0: return apply(max, apply(min, value, high), low);
  case 1: return apply(max, apply(min, low, high), apply(min, apply(max, low, high), value));
  default: return apply(min, apply(max, value, low), high);
  }
}

/// A select whose arms are what it compares, or nearly: minima, maxima and absolute values by hand.
Value* comparedSelect(Generator& g, Type* type) {
  Value* left = source(g, type);
  Value* right = g.dice.coin() ? g.constant(type) : source(g, type);
  Value* condition = g.flagged(g.ir.CreateFCmp(predicate(g.dice), left, right));
  const auto arm = [&](Value* compared) -> Value* {
    if (g.dice.percent(65))
      return compared;
    if (g.dice.coin())
      return sourceOrConstant(g, type);
    auto* fixed = dyn_cast<Constant>(compared);
    return fixed ? nearbyConstant(fixed, g.dice) : withSignChange(g, compared);
  };
  if (g.dice.coin())
    std::swap(left, right);
  return g.flagged(g.ir.CreateSelect(condition, arm(left), arm(right)));
}

Value* modifiedSelect(Generator& g, Type* type) {
  const auto arm = [&]() -> Value* {
    return g.dice.coin() ? g.constant(type) : withSignChange(g, g.variable(type));
  };
  Value* chosen = g.ir.CreateSelect(g.condition(type), arm(), arm());
  return g.dice.coin() ? withSignChange(g, chosen) : arithmeticOn(g, source(g, type), chosen);
}

Value* roundingOf(Generator& g, Value* value) {
  return g.call(g.dice.pick({Intrinsic::floor, Intrinsic::ceil, Intrinsic::trunc, Intrinsic::rint,
                             Intrinsic::nearbyint, Intrinsic::round, Intrinsic::roundeven}),
                {value});
}

Value* rounding(Generator& g, Type* type) { return roundingOf(g, source(g, type)); }

Value* canonical(Generator& g, Type* type) {
  return g.call(Intrinsic::canonicalize, {g.dice.percent(70) ? g.expression(type) : source(g, type)});
}

Value* fraction(Generator& g, Type* type) {
  Value* value = source(g, type);
  Value* part = g.flagged(g.ir.CreateFSub(value, g.call(Intrinsic::floor, {value})));
  APFloat belowOne = APFloat::getOne(type->getScalarType()->getFltSemantics());
  belowOne.next(true);
  if (g.dice.percent(80))
    part = g.flagged(g.call(anyExtrema(g).min, {part, ConstantFP::get(type, belowOne)}));
  return g.dice.coin() ? part : g.ir.CreateSelect(g.ir.CreateFCmpUNO(value, number(type, 0)), value, part);
}

/// Computes in one precision what comes from, or goes to, another.
Value* mixedPrecision(Generator& g, Type* type) {
  Type* inner = g.dice.percent(70) ? type->getWithNewType(g.ir.getFloatTy()) : anyFloatLike(g, type);
  Type* outer = inner == type ? type->getWithNewType(g.ir.getHalfTy()) : type;
  const auto input = [&]() -> Value* {
    if (g.dice.percent(40))
      return sourceOrConstant(g, inner);
    Value* value = source(g, outer);
    return widthOf(outer) < widthOf(inner) ? g.ir.CreateFPExt(value, inner) : g.convert(value, inner);
  };
  Value* value =
      g.dice.coin() ? arithmeticOn(g, input(), input()) : multiplyAddOn(g, input(), input(), input());
  return g.convert(value, type);
}

Value* dotProduct(Generator& g, Type* type) {
  const unsigned count = g.dice.pick({2, 2, 2, 4});
  Type* packed = FixedVectorType::get(g.dice.percent(85) ? g.ir.getHalfTy() : g.ir.getBFloatTy(), count);
  Value* left = source(g, packed);
  Value* right = source(g, packed);
  Value* sum = sourceOrConstant(g, type);
  const unsigned indexing = g.dice.below(4);
  for (unsigned term = 0; term < 2; ++term) {
    Value* index = indexing == 0 ? g.below(g.ir.getInt32Ty(), count)
                                 : g.ir.getInt32(indexing == 1 ? g.dice.below(count) : term);
    const auto factor = [&](Value* from) {
      return g.ir.CreateFPExt(g.ir.CreateExtractElement(from, index), type);
    };
    sum = g.dice.coin() ? g.call(Intrinsic::fma, {factor(left), factor(right), sum})
                        : g.ir.CreateFAdd(contracted(g.ir.CreateFMul(factor(left), factor(right))), sum);
    contracted(sum);
  }
  return sum;
}

Value* fromInteger(Generator& g, Type* type) {
  Type* from = type->getWithNewType(randomIntegerType(g.context(), g.dice));
  Value* value = g.dice.coin() ? g.narrow(from, boundaryBelow(widthOf(from), g.dice), g.dice.percent(35))
                               : g.variable(from);
  return g.dice.coin() ? g.ir.CreateSIToFP(value, type) : g.ir.CreateUIToFP(value, type);
}

Value* toInteger(Generator& g, Type* type) {
  Type* from = anyFloatLike(g, type);
  Value* value = source(g, from);
  if (g.dice.percent(20))
    value = g.ir.CreateFAdd(value, number(from, 0.5));
  if (g.dice.percent(30))
    value = roundingOf(g, value);
  if (widthOf(type) <= 64 && g.dice.percent(40))
    return g.call(g.dice.pick({Intrinsic::fptosi_sat, Intrinsic::fptoui_sat}), type, {value});
  if (!type->isVectorTy() && (widthOf(type) == 32 || widthOf(type) == 64) && g.dice.percent(15))
    return g.call(g.dice.pick({Intrinsic::lround, Intrinsic::lrint}), type, {value});
  return g.dice.coin() ? g.ir.CreateFPToSI(value, type) : g.ir.CreateFPToUI(value, type);
}

Value* exponent(Generator& g, Type* type) {
  Type* power = type->getWithNewType(g.ir.getInt32Ty());
  Value* value = source(g, type);
  if (!hasChange(g.target, Change::Ldexp) || g.dice.percent(30)) {
    const auto scale = [&] { return number(type, g.dice.pick({1.0, 2.0, 0.25, -4.0, 64.0, -1.0, 0x1p-14})); };
    return g.ir.CreateFMul(value, g.ir.CreateSelect(g.condition(type), scale(), scale()));
  }
  if (g.dice.percent(70))
    return g.call(Intrinsic::ldexp, {value, g.dice.coin() ? g.narrow(power, 8, true) : g.operand(power)});
  Value* parts = g.call(Intrinsic::frexp, StructType::get(type, power), {value});
  return g.dice.coin() ? g.ir.CreateExtractValue(parts, 0)
                       : g.convert(g.ir.CreateExtractValue(parts, 1), type);
}

Value* quotient(Generator& g, Type* type) {
  Value* divisor = sourceOrConstant(g, type);
  if (g.dice.percent(20))
    return g.flagged(g.call(Intrinsic::sqrt, {source(g, type)}));
  if (g.dice.percent(15))
    divisor = g.call(Intrinsic::sqrt, {divisor});
  Value* dividend = g.dice.percent(35) ? number(type, g.dice.pick({1.0, -1.0})) : source(g, type);
  return g.flagged(g.dice.percent(8) ? g.ir.CreateFRem(dividend, divisor)
                                     : g.ir.CreateFDiv(dividend, divisor));
}

Value* libraryFunction(Generator& g, Type* type) {
  Value* value = g.leaf(type);
  switch (g.dice.below(6)) {
  case 0: return g.call(Intrinsic::pow, {value, g.operand(type)});
  case 1: return g.call(Intrinsic::powi, {value, g.ir.getInt32(g.dice.below(5))});
  default:
    return g.call(g.dice.pick({Intrinsic::exp, Intrinsic::exp2, Intrinsic::exp10, Intrinsic::log,
                               Intrinsic::log2, Intrinsic::log10, Intrinsic::sin, Intrinsic::cos}),
                  {value});
  }
}

/// Tests for infinities, NaNs and zeros, which are merged into one class test.
Value* classTest(Generator& g, Type* type) {
  Type* tested = anyFloatLike(g, type);
  Value* value = g.variable(tested);
  const auto test = [&]() -> Value* {
    Value* seen = g.dice.coin() ? value : withSignChange(g, value);
    if (hasChange(g.target, Change::IsFpClass) && g.dice.percent(35))
      return g.call(
          Intrinsic::is_fpclass, type,
          {seen, g.ir.getInt32(g.dice.coin() ? g.dice.below(1024)
                                             : g.dice.pick({3, 0x60, 0x90, 0xf0, 0x1f8, 0x204, 0x207}))});
    const fltSemantics& format = tested->getScalarType()->getFltSemantics();
    Value* bound = g.dice.pick<Value*>({seen, number(tested, 0), ConstantFP::getInfinity(tested),
                                        ConstantFP::getInfinity(tested, g.dice.coin()), g.operand(tested),
                                        ConstantFP::get(tested, APFloat::getSmallestNormalized(format))});
    return g.ir.CreateFCmp(predicate(g.dice), seen, bound);
  };
  return g.dice.percent(35) ? test()
                            : g.ir.CreateBinOp(g.dice.pick({Op::And, Op::Or, Op::Xor}), test(), test());
}

constexpr Idiom idioms[] = {
    {14, isFloat, arithmetic},
    {10, isFloat, multiplyAdd},
    {8, isFloat, signOfResult},
    {6, isFloat, signBit},
    {4, isFloat, outputScale},
    {8, isFloat, minMax},
    {8, isFloat, clamp},
    {10, isFloat, comparedSelect},
    {5, isFloat, modifiedSelect},
    {4, isFloat, rounding},
    {4, isFloat, canonical},
    {2, isFloat, fraction},
    {10, isFloat, mixedPrecision},
    {3, isSingle, dotProduct},
    {7, isFloat, fromInteger},
    {4, isInteger, toInteger},
    {4, isFloat, exponent},
    {3, isScalarFloat, quotient},
    {1, isHalfOrSingle, libraryFunction},
    {30, isMask, classTest},
};

} // namespace

std::span<const Idiom> floatIdioms() { return idioms; }

} // namespace wavecheck::mutator
