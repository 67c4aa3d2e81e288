#include "fuzzers/mutator/generator.h"

#include "codegen/target/release.h"

#include <llvm/IR/IntrinsicInst.h>

#include <array>

using namespace llvm;

namespace wavecheck::mutator {
namespace {

using Op = Instruction;

bool isInteger(const Type* type) { return type->isIntOrIntVectorTy(); }
bool isMask(const Type* type) { return type->isIntOrIntVectorTy(1); }
bool isNumber(const Type* type) { return isInteger(type) && widthOf(type) > 1; }
bool hasBytes(const Type* type) { return isInteger(type) && widthOf(type) >= 16; }
bool isUpToDouble(const Type* type) { return isNumber(type) && widthOf(type) <= 64; }
bool isUpToWord(const Type* type) { return isNumber(type) && widthOf(type) <= 32; }
/// Division is expanded to dozens of instructions for each element, and to a loop beyond 64 bits.
bool dividesCheaply(const Type* type) { return isUpToDouble(type) && widthOf(type) * elementsOf(type) <= 64; }

Op::BinaryOps arithmeticOp(Dice& dice) {
  return dice.pick({Op::Add, Op::Add, Op::Sub, Op::Mul, Op::And, Op::Or, Op::Xor});
}
Op::BinaryOps logicOp(Dice& dice) { return dice.pick({Op::And, Op::Or, Op::Xor}); }
Op::BinaryOps shiftOp(Dice& dice) { return dice.pick({Op::Shl, Op::LShr, Op::AShr}); }
Op::BinaryOps divisionOp(Dice& dice) { return dice.pick({Op::UDiv, Op::SDiv, Op::URem, Op::SRem}); }
Intrinsic::ID minMax(Dice& dice) {
  return dice.pick({Intrinsic::smin, Intrinsic::smax, Intrinsic::umin, Intrinsic::umax});
}
CmpInst::Predicate predicate(Dice& dice) {
  return static_cast<CmpInst::Predicate>(dice.between(CmpInst::ICMP_EQ, CmpInst::ICMP_SLE));
}

Constant* position(Generator& g, Type* type) { return integer(type, boundaryBelow(widthOf(type), g.dice)); }

Value* eitherOrder(Generator& g, Op::BinaryOps op, Value* left, Value* right) {
  if (g.dice.percent(30))
    std::swap(left, right);
  return g.offer(g.flagged(g.ir.CreateBinOp(op, left, right)));
}

Value* anyNarrow(Generator& g, Type* type) {
  return g.narrow(type, boundaryBelow(widthOf(type), g.dice), g.dice.coin());
}

/// Two narrow values, mostly of one size and signedness, as the narrowing combines want them.
std::pair<Value*, Value*> narrowPair(Generator& g, Type* type) {
  const unsigned bits = boundaryBelow(widthOf(type), g.dice);
  const bool isSigned = g.dice.coin();
  Value* first = g.narrow(type, bits, isSigned);
  return {first, g.dice.percent(60) ? g.narrow(type, bits, isSigned) : anyNarrow(g, type)};
}

Value* arithmetic(Generator& g, Type* type) {
  return eitherOrder(g, arithmeticOp(g.dice), g.variable(type), g.operand(type));
}

Value* shift(Generator& g, Type* type) {
  const bool fixed = g.dice.percent(65);
  Value* value = fixed ? g.variable(type) : g.operand(type);
  Value* amount = fixed ? position(g, type) : g.below(type, widthOf(type) >> g.dice.below(2));
  if (!fixed && g.dice.percent(25))
    amount = g.ir.CreateOr(amount, integer(type, widthOf(type) / 2));
  return g.flagged(g.ir.CreateBinOp(shiftOp(g.dice), value, amount));
}

Value* knownBits(Generator& g, Type* type) {
  switch (g.dice.below(5)) {
  case 0: return g.ir.CreateOr(g.variable(type), g.constant(type));
  case 1: return g.ir.CreateShl(anyNarrow(g, type), position(g, type));
  case 2: return g.ir.CreateAnd(g.variable(type), g.constant(type));
  default: return anyNarrow(g, type);
  }
}

Value* narrowArithmetic(Generator& g, Type* type) {
  const auto [left, right] = narrowPair(g, type);
  if (g.dice.percent(15))
    return g.call(minMax(g.dice), {left, right});
  Value* value = eitherOrder(g, g.dice.percent(60) ? Op::Mul : arithmeticOp(g.dice), left, right);
  if (g.dice.percent(20))
    return g.ir.CreateBinOp(shiftOp(g.dice), value, position(g, type));
  return g.dice.coin() ? value
                       : eitherOrder(g, g.dice.pick({Op::Add, Op::Add, Op::Sub}), value, g.operand(type));
}

/// One operand is used whole, and the other only in part: a byte or a half, as SDWA and op_sel can select.
Value* subwordOperand(Generator& g, Type* type) {
  Type* part = type->getWithNewBitWidth(widthOf(type) > 16 ? g.dice.pick({8U, 16U, widthOf(type) / 2}) : 8);
  Value* value = g.ir.CreateBinOp(g.dice.coin() ? shiftOp(g.dice) : arithmeticOp(g.dice), g.variable(part),
                                  position(g, part));
  return eitherOrder(g, arithmeticOp(g.dice), g.ir.CreateIntCast(value, type, g.dice.coin()),
                     g.operand(type));
}

Value* division(Generator& g, Type* type) {
  if (g.dice.percent(35)) {
    Constant* divisor = g.constant(type->getScalarType());
    Value* dividend = g.dice.coin() ? anyNarrow(g, type) : g.variable(type);
    return g.flagged(g.ir.CreateBinOp(
        divisionOp(g.dice), dividend,
        divisor->isNullValue() ? integer(type, 3) : ConstantInt::get(type, divisor->getUniqueInteger())));
  }
  auto [dividend, divisor] = narrowPair(g, type);
  if (g.dice.percent(15))
    divisor = g.ir.CreateShl(integer(type, 1), g.below(type, widthOf(type)));
  else if (g.dice.percent(60))
    divisor = g.ir.CreateOr(divisor, integer(type, 1));
  return g.ir.CreateBinOp(divisionOp(g.dice), dividend, divisor);
}

/// Computes in twice the width and keeps a part: high products, averages and carries.
Value* widened(Generator& g, Type* type) {
  Type* wide = type->getWithNewBitWidth(2 * widthOf(type));
  const bool isSigned = g.dice.coin();
  const auto extended = [&] {
    Value* value = g.dice.coin() ? anyNarrow(g, type) : g.operand(type);
    return g.ir.CreateIntCast(value, wide, isSigned != g.dice.percent(10));
  };
  Value* value = g.ir.CreateBinOp(g.dice.pick({Op::Mul, Op::Mul, Op::Add, Op::Sub}), extended(), extended());
  if (g.dice.percent(25))
    value = g.ir.CreateAdd(value, g.dice.coin() ? integer(wide, 1) : extended());
  Value* amount =
      g.dice.percent(60) ? integer(wide, g.dice.pick({1U, widthOf(type), widthOf(type)})) : position(g, wide);
  return g.ir.CreateTrunc(g.ir.CreateBinOp(g.dice.pick({Op::LShr, Op::AShr}), g.offer(value), amount), type);
}

Value* bitField(Generator& g, Type* type) {
  const unsigned width = widthOf(type);
  const auto amount = [&]() -> Value* {
    if (g.dice.percent(20))
      return g.below(type, width);
    return g.dice.coin() ? position(g, type) : integer(type, g.dice.below(width));
  };
  Value* value = g.variable(type);
  const Op::BinaryOps down = g.dice.pick({Op::LShr, Op::LShr, Op::AShr});
  Constant* mask = lowMask(type, boundaryBelow(width, g.dice));
  switch (g.dice.below(6)) {
  case 0: return g.ir.CreateBinOp(down, g.ir.CreateShl(value, amount()), amount());
  case 1: return g.ir.CreateBinOp(down, g.ir.CreateAnd(value, g.constant(type)), amount());
  case 2: {
    Value* ones =
        g.ir.CreateAdd(g.ir.CreateShl(integer(type, 1), g.below(type, width)), lowMask(type, width));
    return g.ir.CreateAnd(g.dice.coin() ? g.ir.CreateLShr(value, amount()) : value, ones);
  }
  case 3: {
    Value* rest = g.ir.CreateSub(integer(type, width), g.below(type, width));
    return g.ir.CreateBinOp(down, g.ir.CreateShl(value, rest), rest);
  }
  default: return g.ir.CreateAnd(g.ir.CreateBinOp(down, value, amount()), mask);
  }
}

/// An aligned piece of `source`, extended to `type`.
Value* piece(Generator& g, Value* source, unsigned bits, unsigned index, Type* type, bool isSigned) {
  Type* from = source->getType();
  if (from->isVectorTy() && !type->isVectorTy())
    return g.ir.CreateIntCast(g.ir.CreateExtractElement(source, g.ir.getInt32(index % elementsOf(from))),
                              type, isSigned);
  if (const unsigned offset = index % (widthOf(from) / bits) * bits)
    source = g.ir.CreateBinOp(g.dice.percent(85) ? Op::LShr : Op::AShr, source, integer(from, offset));
  if (!isSigned && from == type)
    return g.ir.CreateAnd(source, lowMask(type, bits));
  return g.ir.CreateIntCast(g.ir.CreateTrunc(source, from->getWithNewBitWidth(bits)), type, isSigned);
}

Value* pieces(Generator& g, Type* type, unsigned bits) {
  if (type->isVectorTy() || g.dice.coin())
    return g.variable(type);
  const unsigned total = g.dice.pick({32, 32, 64});
  Type* packed = FixedVectorType::get(g.ir.getIntNTy(bits), total / bits);
  return g.dice.coin() ? g.variable(packed) : g.variable(g.ir.getIntNTy(total));
}

Value* bytePermutation(Generator& g, Type* type) {
  const unsigned bits = widthOf(type) >= 32 && g.dice.percent(30) ? 16 : 8;
  const std::array sources{pieces(g, type, bits), pieces(g, type, bits)};
  Value* whole = nullptr;
  for (unsigned offset = 0, used = 0; offset + bits <= widthOf(type) && used < 4; offset += bits) {
    if (whole && g.dice.percent(20))
      continue;
    ++used;
    Value* part = piece(g, g.dice.among(sources), bits, g.dice.below(8), type, g.dice.percent(8));
    if (offset)
      part = g.ir.CreateShl(part, integer(type, offset));
    whole = whole ? eitherOrder(g, g.dice.percent(90) ? Op::Or : arithmeticOp(g.dice), whole, part) : part;
  }
  return whole;
}

Value* maskedMerge(Generator& g, Type* type) {
  const auto moved = [&] {
    Value* value = g.variable(type);
    return g.dice.coin() ? value : g.ir.CreateBinOp(shiftOp(g.dice), value, position(g, type));
  };
  Value* set = moved();
  Value* clear = moved();
  Value* mask = g.dice.coin() ? g.constant(type) : g.variable(type);
  if (g.dice.percent(30))
    return g.ir.CreateXor(g.ir.CreateAnd(g.ir.CreateXor(set, clear), mask), clear);
  Value* other = nullptr;
  if (auto* fixed = dyn_cast<Constant>(mask))
    other = g.dice.percent(65) ? ConstantExpr::getNot(fixed) : g.constant(type);
  else
    other = g.ir.CreateNot(mask);
  return g.ir.CreateOr(g.ir.CreateAnd(set, mask), g.ir.CreateAnd(clear, other));
}

Value* dotProduct(Generator& g, Type* type) {
  const unsigned bits = widthOf(type) >= 32 && g.dice.percent(20) ? 16 : 8;
  Value* left = pieces(g, type, bits);
  Value* right = pieces(g, type, bits);
  const bool isSigned = g.dice.coin();
  const bool inOrder = g.dice.coin();
  Value* sum = g.dice.coin() ? g.operand(type) : nullptr;
  for (unsigned term = 0, terms = g.dice.pick({2, 2, 3, 4}); term < terms; ++term) {
    const auto factor = [&](Value* source) {
      return piece(g, source, bits, inOrder ? term : g.dice.below(8), type, isSigned != g.dice.percent(8));
    };
    Value* product = eitherOrder(g, Op::Mul, factor(left), factor(right));
    sum = sum ? eitherOrder(g, g.dice.percent(85) ? Op::Add : arithmeticOp(g.dice), sum, product) : product;
  }
  return sum;
}

/// A small graph over few inputs, in which inner values are shared.
Value* tangle(Generator& g, SmallVector<Value*> values, function_ref<Value*(Value*, Value*)> join) {
  Value* last = values.back();
  for (unsigned step = 0, steps = g.dice.between(2, 5); step < steps; ++step) {
    Value* other = values[g.dice.below(values.size() - 1)];
    last = values.emplace_back(join(last, other));
  }
  return last;
}

Value* logic(Generator& g, Type* type) {
  const auto input = [&] { return isMask(type) ? g.condition(type) : g.variable(type); };
  return tangle(
      g, {input(), g.dice.percent(80) ? input() : g.constant(type), input()}, [&](Value* left, Value* right) {
        return eitherOrder(g, logicOp(g.dice), g.dice.percent(20) ? g.ir.CreateNot(left) : left, right);
      });
}

Value* sharedArithmetic(Generator& g, Type* type) {
  const auto input = [&] { return g.dice.coin() ? anyNarrow(g, type) : g.variable(type); };
  return tangle(g, {input(), g.constant(type), input()},
                [&](Value* left, Value* right) { return eitherOrder(g, arithmeticOp(g.dice), left, right); });
}

/// The same two steps over and over, as in a polynomial or a hash. Reassociation works on these.
Value* recurrence(Generator& g, Type* type) {
  const Op::BinaryOps first = g.dice.coin() ? shiftOp(g.dice) : arithmeticOp(g.dice);
  const Op::BinaryOps second = arithmeticOp(g.dice);
  Value* scale = Op::isShift(first) ? integer(type, g.dice.between(1, 4) % widthOf(type)) : g.operand(type);
  Value* step = g.dice.coin() ? g.draft.addParameter(type, true) : g.operand(type);
  Value* value = g.variable(type);
  for (unsigned round = g.dice.between(1, 6); round > 0; --round)
    value = g.ir.CreateBinOp(second, g.ir.CreateBinOp(first, value, scale), step);
  return value;
}

Value* extremum(Generator& g, Intrinsic::ID id, Value* left, Value* right) {
  if (g.dice.percent(75))
    return g.call(id, {left, right});
  return g.ir.CreateSelect(g.ir.CreateICmp(MinMaxIntrinsic::getPredicate(id), left, right), left, right);
}

Value* clamp(Generator& g, Type* type) {
  const unsigned width = widthOf(type);
  const unsigned bits = boundaryBelow(width, g.dice);
  const bool isSigned = g.dice.percent(65);
  Value* low = g.dice.coin() ? integer(type, 0) : ConstantInt::get(type, APInt::getBitsSetFrom(width, bits));
  Value* high = lowMask(type, bits);
  if (g.dice.percent(40)) {
    low = g.operand(type);
    high = g.operand(type);
  }
  const Intrinsic::ID max = isSigned ? Intrinsic::smax : Intrinsic::umax;
  const Intrinsic::ID min = isSigned != g.dice.percent(10) ? Intrinsic::smin : Intrinsic::umin;
  Value* value = g.variable(type);
  switch (g.dice.below(4)) {
  case 0: return extremum(g, max, extremum(g, min, value, high), low);
  case 1: return extremum(g, max, g.call(min, {low, high}), g.call(min, {g.call(max, {low, high}), value}));
  case 2: return extremum(g, minMax(g.dice), extremum(g, minMax(g.dice), value, low), high);
  default: return extremum(g, min, extremum(g, max, value, low), high);
  }
}

Value* saturatingTruncation(Generator& g, Type* type) {
  const unsigned width = widthOf(type);
  Type* wide = type->getWithNewBitWidth(width * (width <= 16 ? g.dice.pick({2, 2, 4}) : 2));
  const bool isSigned = g.dice.coin();
  const APInt low = isSigned ? APInt::getSignedMinValue(width).sext(widthOf(wide)) : APInt(widthOf(wide), 0);
  Value* value = extremum(g, Intrinsic::smax, g.variable(wide), ConstantInt::get(wide, low));
  return g.ir.CreateTrunc(extremum(g, Intrinsic::smin, value, lowMask(wide, width - isSigned)), type);
}

Value* distance(Generator& g, Type* type) {
  Value* left = g.dice.coin() ? anyNarrow(g, type) : g.variable(type);
  Value* right = g.operand(type);
  Value* value = nullptr;
  switch (g.dice.below(4)) {
  case 0: value = g.call(Intrinsic::abs, {left, g.ir.getInt1(g.dice.percent(20))}); break;
  case 1: value = g.call(Intrinsic::abs, {g.flagged(g.ir.CreateSub(left, right)), g.ir.getFalse()}); break;
  case 2:
    value = g.ir.CreateSub(g.call(minMax(g.dice), {left, right}), g.call(minMax(g.dice), {left, right}));
    break;
  default:
    value = g.ir.CreateSelect(g.ir.CreateICmp(predicate(g.dice), left, right), g.ir.CreateSub(left, right),
                              g.ir.CreateSub(right, left));
  }
  return g.dice.coin() ? value : g.ir.CreateAdd(value, g.operand(type));
}

Value* saturating(Generator& g, Type* type) {
  Value* left = g.dice.percent(25) ? anyNarrow(g, type) : g.variable(type);
  if (g.dice.percent(15))
    return g.call(g.dice.pick({Intrinsic::sshl_sat, Intrinsic::ushl_sat}),
                  {left, g.below(type, widthOf(type))});
  return g.call(
      g.dice.pick({Intrinsic::sadd_sat, Intrinsic::ssub_sat, Intrinsic::uadd_sat, Intrinsic::usub_sat}),
      {left, g.operand(type)});
}

/// A sum, difference or product, and whether it overflowed.
std::pair<Value*, Value*> withOverflow(Generator& g, Type* type) {
  Value* left = g.variable(type);
  Value* right = g.operand(type);
  if (g.dice.percent(35)) {
    Value* value = g.ir.CreateBinOp(g.dice.pick({Op::Add, Op::Sub}), left, right);
    return {value, g.ir.CreateICmp(g.dice.coin() ? CmpInst::ICMP_ULT : predicate(g.dice), value,
                                   g.dice.coin() ? left : right)};
  }
  const Intrinsic::ID id = g.dice.pick({Intrinsic::uadd_with_overflow, Intrinsic::usub_with_overflow,
                                        Intrinsic::sadd_with_overflow, Intrinsic::ssub_with_overflow,
                                        Intrinsic::umul_with_overflow, Intrinsic::smul_with_overflow});
  Value* pair = g.ir.CreateBinaryIntrinsic(id, left, right);
  return {g.offer(g.ir.CreateExtractValue(pair, 0)), g.offer(g.ir.CreateExtractValue(pair, 1))};
}

Value* carry(Generator& g, Type* type) {
  auto [value, flag] = g.dice.coin() ? withOverflow(g, type) : std::pair(g.variable(type), g.condition(type));
  if (g.dice.percent(25))
    return g.ir.CreateSelect(flag, g.operand(type), value);
  const auto sum = [&](Value* left, Value* right) {
    return eitherOrder(g, g.dice.percent(80) ? g.dice.pick({Op::Add, Op::Sub}) : logicOp(g.dice), left,
                       right);
  };
  if (g.dice.percent(40))
    value = sum(g.variable(type), g.dice.coin() ? value : g.operand(type));
  value = sum(value, g.ir.CreateIntCast(flag, type, g.dice.coin()));
  return g.dice.percent(35) ? sum(value, g.operand(type)) : value;
}

Value* bitCount(Generator& g, Type* type) {
  Value* value = g.dice.percent(30) ? anyNarrow(g, type) : g.variable(type);
  if (g.dice.percent(25))
    return g.ir.CreateAdd(g.call(Intrinsic::ctpop, {value}), g.operand(type));
  const bool guarded = g.dice.coin();
  Value* count = g.call(g.dice.pick({Intrinsic::ctlz, Intrinsic::cttz}),
                        {value, g.ir.getInt1(g.dice.percent(guarded ? 70 : 20))});
  if (!guarded)
    return count;
  Value* special = g.dice.pick<Value*>({lowMask(type, widthOf(type)), lowMask(type, widthOf(type)),
                                        integer(type, widthOf(type)), g.constant(type)});
  Value* tested = g.dice.percent(85) ? integer(type, 0) : g.constant(type);
  return g.dice.coin() ? g.ir.CreateSelect(g.ir.CreateICmpEQ(value, tested), special, count)
                       : g.ir.CreateSelect(g.ir.CreateICmpNE(value, tested), count, special);
}

Value* reversal(Generator& g, Type* type) {
  const bool bytes = widthOf(type) % 16 == 0 && g.dice.percent(60);
  return g.call(bytes ? Intrinsic::bswap : Intrinsic::bitreverse, {g.variable(type)});
}

Value* funnel(Generator& g, Type* type) {
  Value* high = g.variable(type);
  Value* low = g.dice.percent(35) ? high : g.operand(type);
  if (g.dice.percent(65))
    return g.call(g.dice.pick({Intrinsic::fshl, Intrinsic::fshr}),
                  {high, low, g.dice.coin() ? position(g, type) : g.operand(type)});
  const unsigned amount = boundaryBelow(widthOf(type), g.dice);
  return g.ir.CreateOr(g.ir.CreateShl(high, integer(type, amount)),
                       g.ir.CreateLShr(low, integer(type, widthOf(type) - amount)));
}

Value* threeWayComparison(Generator& g, Type* type) {
  Type* compared = type->getWithNewType(randomIntegerType(g.context(), g.dice));
  if (!hasChange(g.target, Change::ThreeWayCompare))
    return g.convert(g.condition(compared), type);
  return g.call(g.dice.pick({Intrinsic::scmp, Intrinsic::ucmp}), type,
                {g.variable(compared), g.operand(compared)});
}

Value* comparison(Generator& g, Type* type) {
  Type* compared = type->getWithNewType(randomIntegerType(g.context(), g.dice));
  if (widthOf(compared) == 1)
    return g.condition(compared);
  switch (g.dice.below(5)) {
  case 0: return withOverflow(g, compared).second;
  case 1: {
    const auto [left, right] = narrowPair(g, compared);
    return g.ir.CreateICmp(predicate(g.dice), left, right);
  }
  case 2: {
    Constant* mask = g.constant(compared);
    return g.ir.CreateICmp(g.dice.pick({CmpInst::ICMP_EQ, CmpInst::ICMP_NE}),
                           g.ir.CreateAnd(g.variable(compared), mask),
                           g.dice.coin() ? mask : integer(compared, 0));
  }
  default:
    return g.ir.CreateICmp(predicate(g.dice), g.expression(compared),
                           g.dice.coin() ? integer(compared, 0) : g.constant(compared));
  }
}

constexpr Idiom idioms[] = {
    {14, isInteger, arithmetic},
    {8, isNumber, shift},
    {6, isNumber, knownBits},
    {10, isNumber, narrowArithmetic},
    {5, hasBytes, subwordOperand},
    {5, dividesCheaply, division},
    {4, isUpToDouble, widened},
    {7, isNumber, bitField},
    {4, hasBytes, bytePermutation},
    {4, isNumber, maskedMerge},
    {3, hasBytes, dotProduct},
    {6, isInteger, logic},
    {5, isNumber, sharedArithmetic},
    {3, isNumber, recurrence},
    {5, isNumber, clamp},
    {2, isUpToWord, saturatingTruncation},
    {3, isNumber, distance},
    {4, isNumber, saturating},
    {6, isNumber, carry},
    {4, isNumber, bitCount},
    {2, isNumber, reversal},
    {3, isNumber, funnel},
    {1, isNumber, threeWayComparison},
    {40, isMask, comparison},
};

} // namespace

std::span<const Idiom> integerIdioms() { return idioms; }

} // namespace wavecheck::mutator
