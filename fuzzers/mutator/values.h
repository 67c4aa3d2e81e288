#pragma once

#include "fuzzers/dice.h"

namespace llvm {
class Constant;
class LLVMContext;
class Type;
} // namespace llvm

namespace wavecheck::mutator {

/// Integers, half, bfloat, float, double and short vectors of them: the types that the generator computes in.
bool isNumeric(const llvm::Type* type);

llvm::Type* randomIntegerType(llvm::LLVMContext& context, Dice& dice);
llvm::Type* randomFloatType(llvm::LLVMContext& context, Dice& dice);
llvm::Type* randomScalarType(llvm::LLVMContext& context, Dice& dice);
llvm::Type* randomType(llvm::LLVMContext& context, Dice& dice);

/// A number of bits from 1 to `width` - 1, mostly at or next to a size that the hardware treats specially.
unsigned boundaryBelow(unsigned width, Dice& dice);

/// A constant of a numeric type, mostly an edge value, a mask or an inline constant.
llvm::Constant* randomConstant(llvm::Type* type, Dice& dice);

/// A neighbour of a numeric constant: one more or less, negated, shifted.
llvm::Constant* nearbyConstant(llvm::Constant* constant, Dice& dice);

/// The constant that plays the same part in another numeric type: the top bit stays the top bit.
llvm::Constant* rescaledConstant(llvm::Constant* constant, llvm::Type* type, Dice& dice);

} // namespace wavecheck::mutator
