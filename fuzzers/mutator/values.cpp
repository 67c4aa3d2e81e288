#include "fuzzers/mutator/values.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/DerivedTypes.h>

#include <cmath>

using namespace llvm;

namespace wavecheck::mutator {
namespace {

constexpr unsigned widestInteger = 256;
constexpr unsigned longestVector = 16;

APInt integerOf(unsigned width, int64_t value) { return APInt(64, value, true).sextOrTrunc(width); }

APInt byteMask(unsigned width, Dice& dice) {
  APInt mask(width, 0);
  for (unsigned low = 0; low < width; low += 8)
    if (dice.coin())
      mask.setBits(low, std::min(low + 8, width));
  return mask;
}

APInt randomInteger(unsigned width, Dice& dice) {
  if (width == 1)
    return {1, dice.below(2)};
  const unsigned bit = boundaryBelow(width, dice);
  switch (dice.below(14)) {
  case 0:
  case 1: return integerOf(width, dice.pick({0, 1, -1, -1, 2}));
  case 2: return integerOf(width, dice.between(2, 17));
  case 3: return integerOf(width, dice.pick({-17, -16, -2, 31, 32, 63, 64, 65, 100, 1000}));
  case 4: return APInt::getOneBitSet(width, bit) + dice.pick({0, 0, 1});
  case 5: return APInt::getLowBitsSet(width, bit);
  case 6: return APInt::getBitsSetFrom(width, bit);
  case 7: return APInt::getLowBitsSet(width, bit).shl(boundaryBelow(width, dice));
  case 8: return byteMask(width, dice);
  case 9: return dice.coin() ? APInt::getSignedMinValue(width) : APInt::getSignedMaxValue(width);
  case 10: // The bits of inline float constants, which integer operands can use too.
    return integerOf(width, dice.pick<int64_t>({0x3c00, 0xc400, 0x3118, 0x3f80, 0x3f800000, 0xbf000000,
                                                0x3e22f983, 0x3ff0000000000000, 0x3c003c00}));
  case 11:
  case 12: // Wide operations are split, and each half is then folded alone.
    return randomInteger(width - width / 2, dice).concat(randomInteger(width / 2, dice));
  default: return integerOf(width, static_cast<int64_t>(dice.next()) >> dice.below(60));
  }
}

APFloat converted(APFloat value, const fltSemantics& format) {
  bool inexact = false;
  value.convert(format, APFloat::rmNearestTiesToEven, &inexact);
  return value;
}

APFloat randomMagnitude(const fltSemantics& format, Dice& dice) {
  const auto number = [&](double value) { return converted(APFloat(value), format); };
  switch (dice.below(16)) {
  case 0:
  case 1:
  case 2: return APFloat::getZero(format);
  case 3:
  case 4: return number(1);
  case 5:
  case 6: return number(dice.pick({0.5, 2.0, 4.0, 0.15915494309189535}));
  case 7: return APFloat::getInf(format);
  case 8: return dice.coin() ? APFloat::getQNaN(format) : APFloat::getLargest(format);
  case 9: return dice.coin() ? APFloat::getSmallest(format) : APFloat::getSmallestNormalized(format);
  case 10: return number(std::ldexp(1, static_cast<int>(dice.below(65)) - 32));
  case 11: return number(dice.pick({127.0, 255.0, 256.0, 32767.0, 65504.0, 65535.0, 0x1p23, 0x1p31, 0x1p63}));
  case 12: {
    APFloat value = number(dice.pick({0.5, 1.0, 2.0}));
    value.next(dice.coin());
    return value;
  }
  case 13:
  case 14: return number(dice.between(3, 80) / 4.0);
  default: return {format, integerOf(APFloat::getSizeInBits(format), static_cast<int64_t>(dice.next()))};
  }
}

Constant* randomScalar(Type* type, Dice& dice) {
  if (type->isIntegerTy())
    return ConstantInt::get(type, randomInteger(type->getIntegerBitWidth(), dice));
  APFloat value = randomMagnitude(type->getFltSemantics(), dice);
  if (dice.percent(35))
    value.changeSign();
  return ConstantFP::get(type, value);
}

APInt nearbyInteger(const APInt& value, Dice& dice) {
  switch (dice.below(8)) {
  case 0: return value + 1;
  case 1: return value - 1;
  case 2: return -value;
  case 3: return ~value;
  case 4: return value.shl(1) | dice.below(2);
  case 5: return value.lshr(1);
  case 6: return value.rotl(dice.pick({8, 16, 32}));
  default: return value ^ APInt::getOneBitSet(value.getBitWidth(), dice.below(value.getBitWidth()));
  }
}

APInt rescaledInteger(const APInt& value, unsigned width) {
  const unsigned old = value.getBitWidth();
  if (value.isMinSignedValue())
    return APInt::getSignedMinValue(width);
  if (value.isMaxSignedValue())
    return APInt::getSignedMaxValue(width);
  if (value == old || value == old - 1)
    return integerOf(width, value == old ? width : width - 1);
  if (value == old / 2)
    return integerOf(width, width / 2);
  return value.sextOrTrunc(width);
}

Constant* eachElement(Type* type, function_ref<Constant*(unsigned)> make) {
  SmallVector<Constant*> elements;
  for (unsigned index = 0; index < cast<FixedVectorType>(type)->getNumElements(); ++index)
    elements.push_back(make(index));
  return ConstantVector::get(elements);
}

} // namespace

bool isNumeric(const Type* type) {
  if (const auto* vector = dyn_cast<FixedVectorType>(type))
    return vector->getNumElements() <= longestVector && isNumeric(vector->getElementType());
  if (type->isIntegerTy())
    return type->getIntegerBitWidth() <= widestInteger;
  return type->is16bitFPTy() || type->isFloatTy() || type->isDoubleTy();
}

Type* randomIntegerType(LLVMContext& context, Dice& dice) {
  if (dice.percent(88))
    return Type::getIntNTy(context, dice.pick({8, 16, 16, 32, 32, 32, 32, 32, 64, 64, 64}));
  if (dice.percent(80))
    return Type::getIntNTy(context, dice.pick({1, 2, 4, 7, 9, 12, 15, 17, 23, 24, 25, 31, 33, 40, 48, 63}));
  return Type::getIntNTy(context, dice.pick({65, 96, 128, 128, 160}));
}

Type* randomFloatType(LLVMContext& context, Dice& dice) {
  const unsigned roll = dice.below(100);
  if (roll < 45)
    return Type::getFloatTy(context);
  if (roll < 77)
    return Type::getHalfTy(context);
  return roll < 92 ? Type::getDoubleTy(context) : Type::getBFloatTy(context);
}

Type* randomScalarType(LLVMContext& context, Dice& dice) {
  return dice.percent(62) ? randomIntegerType(context, dice) : randomFloatType(context, dice);
}

Type* randomType(LLVMContext& context, Dice& dice) {
  Type* scalar = randomScalarType(context, dice);
  const unsigned width = scalar->getScalarSizeInBits();
  // Packed instructions work on 16-bit pairs; vectors of wider elements are mostly just unrolled.
  if (width > 64 || !dice.percent(width <= 16 ? 35 : 10))
    return scalar;
  return FixedVectorType::get(scalar,
                              width <= 8 ? dice.pick({2, 3, 4, 4, 8}) : dice.pick({2, 2, 2, 2, 3, 4}));
}

unsigned boundaryBelow(unsigned width, Dice& dice) {
  if (width <= 2)
    return 1;
  for (int attempt = 0; attempt < 3; ++attempt) {
    const unsigned size = dice.pick({2U, 8U, 8U, 16U, 16U, 24U, 24U, 32U, 32U, 48U, width / 2, width - 1});
    const unsigned bits = size + dice.pick({0, 0, 0, 0, 0, -1, -1, 1});
    if (bits >= 1 && bits < width && dice.percent(85))
      return bits;
  }
  return dice.between(1, width - 1);
}

Constant* randomConstant(Type* type, Dice& dice) {
  auto* vector = dyn_cast<FixedVectorType>(type);
  if (!vector)
    return randomScalar(type, dice);
  if (dice.coin())
    return ConstantVector::getSplat(vector->getElementCount(), randomScalar(type->getScalarType(), dice));
  return eachElement(type, [&](unsigned) { return randomScalar(type->getScalarType(), dice); });
}

Constant* nearbyConstant(Constant* constant, Dice& dice) {
  Type* type = constant->getType();
  if (type->isVectorTy() && !isa<ConstantExpr>(constant))
    return eachElement(type, [&](unsigned index) {
      Constant* element = constant->getAggregateElement(index);
      return dice.coin() ? nearbyConstant(element, dice) : element;
    });
  if (const auto* integer = dyn_cast<ConstantInt>(constant))
    return ConstantInt::get(type, nearbyInteger(integer->getValue(), dice));
  const auto* real = dyn_cast<ConstantFP>(constant);
  if (!real)
    return randomConstant(type, dice);
  APFloat value = real->getValue();
  if (dice.coin())
    value.changeSign();
  else
    value.next(dice.coin());
  return ConstantFP::get(type, value);
}

Constant* rescaledConstant(Constant* constant, Type* type, Dice& dice) {
  if (constant->getType() == type)
    return constant;
  Constant* scalar = constant->getType()->isVectorTy() ? constant->getAggregateElement(0U) : constant;
  if (const auto* integer = dyn_cast_or_null<ConstantInt>(scalar); integer && type->isIntOrIntVectorTy())
    return ConstantInt::get(type, rescaledInteger(integer->getValue(), type->getScalarSizeInBits()));
  if (const auto* real = dyn_cast_or_null<ConstantFP>(scalar); real && type->isFPOrFPVectorTy())
    return ConstantFP::get(type, converted(real->getValue(), type->getScalarType()->getFltSemantics()));
  return randomConstant(type, dice);
}

} // namespace wavecheck::mutator
