#pragma once

#include "semantics/isa/wave.h"

namespace wavecheck {

/// A number in an operand, as the hardware sees it once it is encoded.
struct EncodedConstant {
  uint64_t bits = 0; ///< As wide as the type, but 32 bits for a 16-bit one, since a selector may follow.
  bool literal = false;
  /// Set for an inline float in a 16-bit integer operand, where some sources say it is this f16 instead.
  std::optional<uint16_t> disputedHalf;
};

/// Encodes an Integer or Float operand as LLVM's assembler does. Nothing if it does not fit the type.
std::optional<EncodedConstant> encodeConstant(const Operand& operand, OperandType type,
                                              Generation generation);

/// What gfx1250 makes of an operand, given what other processors do. `isShort` is for an encoding of 32 bits.
std::optional<EncodedConstant> asOnCdna5(std::optional<EncodedConstant> usual, const Operand& operand,
                                         OperandType type, bool isShort);

/// What an operand of this type makes of a 32-bit literal.
uint64_t literalBits(uint32_t literal, OperandType type);

/// The bits of every inline constant of a type.
std::vector<uint64_t> inlineConstants(OperandType type, Generation generation);

/// Assembly text that gives an operand of this type these bits, if there is any.
std::optional<std::string> constantText(uint64_t bits, OperandType type, Generation generation);

} // namespace wavecheck
