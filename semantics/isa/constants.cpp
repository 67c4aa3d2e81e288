#include "semantics/isa/constants.h"

#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MathExtras.h>

namespace wavecheck {
namespace {

using enum OperandType;

constexpr int leastInlineInteger = -16;
constexpr int greatestInlineInteger = 64;

struct InlineFloat {
  const char* text;
  uint16_t half;
  uint32_t single;
  uint64_t wide;
};

constexpr InlineFloat allInlineFloats[] = {
    {"0.5", 0x3800, 0x3f000000, 0x3fe0000000000000},
    {"-0.5", 0xb800, 0xbf000000, 0xbfe0000000000000},
    {"1.0", 0x3c00, 0x3f800000, 0x3ff0000000000000},
    {"-1.0", 0xbc00, 0xbf800000, 0xbff0000000000000},
    {"2.0", 0x4000, 0x40000000, 0x4000000000000000},
    {"-2.0", 0xc000, 0xc0000000, 0xc000000000000000},
    {"4.0", 0x4400, 0x40800000, 0x4010000000000000},
    {"-4.0", 0xc400, 0xc0800000, 0xc010000000000000},
    {"0.15915494309189532", 0x3118, 0x3e22f983, 0x3fc45f306dc9c882},
};

/// 1/(2π), the last, came with GFX8.
llvm::ArrayRef<InlineFloat> inlineFloats(Generation generation) {
  return llvm::ArrayRef(allInlineFloats).drop_back(generation < Generation::Gfx8 ? 1 : 0);
}

bool isWide(OperandType type) { return type == B64 || type == I64 || type == F64; }

uint64_t bitsOf(const InlineFloat& constant, OperandType type) {
  if (isWide(type))
    return constant.wide;
  if (type == F16 || type == PackedF16)
    return constant.half;
  return type == BF16 || type == PackedBF16 ? constant.single >> 16 : constant.single;
}

uint64_t bitsOf(int64_t integer, OperandType type) { return isWide(type) ? integer : uint32_t(integer); }

bool isInlineInteger(int64_t number) {
  return number >= leastInlineInteger && number <= greatestInlineInteger;
}

bool isInlineFloat(uint64_t bits, OperandType type, Generation generation) {
  return llvm::any_of(inlineFloats(generation),
                      [&](const InlineFloat& f) { return bitsOf(f, type) == bits; });
}

std::optional<EncodedConstant> encodeInteger(int64_t number, OperandType type, Generation generation) {
  if (isInlineInteger(number))
    return EncodedConstant{bitsOf(number, type)};
  if (isWide(type) && isInlineFloat(number, type, generation))
    return EncodedConstant{uint64_t(number)};
  // Some releases print all 64 bits of a double.
  if (type == F64 && uint32_t(number) == 0)
    return EncodedConstant{uint64_t(number), true};
  if (!llvm::isInt<32>(number) && !llvm::isUInt<32>(number))
    return std::nullopt;
  uint64_t word = uint32_t(number);
  if (isWide(type))
    return EncodedConstant{literalBits(word, type), true};
  int64_t value = llvm::SignExtend64(word, widthOf(type) == 16 && word <= 0xffff ? 16 : 32);
  if (isInlineInteger(value))
    return EncodedConstant{bitsOf(value, type)};
  return EncodedConstant{word, !isInlineFloat(word, type, generation)};
}

const llvm::fltSemantics& semanticsOf(OperandType type) {
  if (isWide(type))
    return llvm::APFloat::IEEEdouble();
  if (type == F16 || type == PackedF16)
    return llvm::APFloat::IEEEhalf();
  return type == BF16 || type == PackedBF16 ? llvm::APFloat::BFloat() : llvm::APFloat::IEEEsingle();
}

std::optional<EncodedConstant> encodeFloat(double number, OperandType type, Generation generation) {
  llvm::APFloat value(number);
  bool inexact = false;
  if (value.convert(semanticsOf(type), llvm::APFloat::rmNearestTiesToEven, &inexact) &
      llvm::APFloat::opOverflow)
    return std::nullopt;
  uint64_t bits = value.bitcastToAPInt().getZExtValue();
  for (const InlineFloat& constant : inlineFloats(generation)) {
    // 1/(2π) is printed with eight digits, and its bf16 form is truncated rather than rounded.
    if (bitsOf(constant, type) != bits &&
        (isWide(type) || llvm::bit_cast<uint32_t>(float(number)) != constant.single))
      continue;
    return EncodedConstant{bitsOf(constant, type), false,
                           type == B16 ? std::optional(constant.half) : std::nullopt};
  }
  if (bits == 0)
    return EncodedConstant{};
  if (type == B64 || type == I64 || type == B16)
    return std::nullopt;
  return EncodedConstant{type == F64 ? bits >> 32 << 32 : bits, true};
}

} // namespace

uint64_t literalBits(uint32_t literal, OperandType type) {
  return type == F64 ? uint64_t{literal} << 32 : type == I64 ? llvm::SignExtend64<32>(literal) : literal;
}

std::optional<EncodedConstant> encodeConstant(const Operand& operand, OperandType type,
                                              Generation generation) {
  return operand.kind == Operand::Kind::Float ? encodeFloat(operand.real, type, generation)
                                              : encodeInteger(operand.integer, type, generation);
}

/// CDNA 5 guide, 4.1.
std::optional<EncodedConstant> asOnCdna5(std::optional<EncodedConstant> usual, const Operand& operand,
                                         OperandType type, bool isShort) {
  if (usual && !usual->literal) {
    // An inline float is an f32 even for bf16, whose op_sel must pick the upper half.
    if ((type == PackedBF16 || (type == BF16 && !isShort)) &&
        isInlineFloat(usual->bits, type, Generation::Gfx12))
      usual->bits <<= 16;
    return usual;
  }
  if (!isShort || !isWide(type))
    return usual;
  if (operand.kind == Operand::Kind::Float)
    return type == F64 ? EncodedConstant{llvm::bit_cast<uint64_t>(operand.real), true} : usual;
  // The assembler still takes a number of 32 bits for the upper word of a double.
  return type == F64 && usual ? usual : EncodedConstant{uint64_t(operand.integer), true};
}

std::vector<uint64_t> inlineConstants(OperandType type, Generation generation) {
  std::vector<uint64_t> constants;
  for (int64_t number = leastInlineInteger; number <= greatestInlineInteger; ++number)
    constants.push_back(bitsOf(number, type) &
                        llvm::maskTrailingOnes<uint64_t>(std::min(widthOf(type), 64U)));
  if (type != B16)
    for (const InlineFloat& constant : inlineFloats(generation))
      constants.push_back(bitsOf(constant, type));
  return constants;
}

std::optional<std::string> constantText(uint64_t bits, OperandType type, Generation generation) {
  int64_t number = llvm::SignExtend64(bits, isWide(type) ? 64 : std::min(widthOf(type), 32U));
  if (isInlineInteger(number))
    return std::to_string(number);
  for (const InlineFloat& constant : inlineFloats(generation))
    if (type != B16 && bitsOf(constant, type) == bits)
      return constant.text;
  if (type == F64 && (uint32_t(bits) != 0 || isInlineInteger(int64_t(bits >> 32))))
    return std::nullopt;
  // Whether bit 31 of a literal is extended is a trap, so such 64-bit numbers are not offered.
  if (type != F64 && bits > (isWide(type) ? 0x7fffffffU : 0xffffffffU))
    return std::nullopt;
  return "0x" + llvm::utohexstr(type == F64 ? bits >> 32 : bits, true);
}

} // namespace wavecheck
