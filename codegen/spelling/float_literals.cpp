#include "codegen/spelling/float_literals.h"

#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/Error.h>

namespace wavecheck {
namespace {

using llvm::APFloat;
using llvm::APInt;
using llvm::StringRef;

const llvm::fltSemantics* formatNamed(StringRef type) {
  return llvm::StringSwitch<const llvm::fltSemantics*>(type)
      .Case("half", &APFloat::IEEEhalf())
      .Case("bfloat", &APFloat::BFloat())
      .Case("float", &APFloat::IEEEsingle())
      .Case("double", &APFloat::IEEEdouble())
      .Case("x86_fp80", &APFloat::x87DoubleExtended())
      .Case("fp128", &APFloat::IEEEquad())
      .Default(nullptr);
}

std::string digitsOf(const APInt& bits) {
  std::string digits = llvm::toString(bits, 16, /*Signed=*/false);
  return std::string(bits.getBitWidth() / 4 - digits.size(), '0') + digits;
}

/// A conversion would quiet a signalling NaN.
APInt asDoubleBits(APFloat single) {
  APInt bits = single.bitcastToAPInt().zext(64);
  if (single.isNaN())
    return bits.lshr(31).shl(63) | APInt::getBitsSet(64, 52, 63) | bits.getLoBits(23).shl(29);
  bool inexact = false;
  single.convert(APFloat::IEEEdouble(), APFloat::rmNearestTiesToEven, &inexact);
  return single.bitcastToAPInt();
}

std::string hexadecimal(const APFloat& value) {
  APInt bits = value.bitcastToAPInt();
  switch (bits.getBitWidth()) {
  case 16: return (&value.getSemantics() == &APFloat::BFloat() ? "0xR" : "0xH") + digitsOf(bits);
  case 32: return "0x" + digitsOf(asDoubleBits(value));
  case 80: return "0xK" + digitsOf(bits);
  case 128: return "0xL" + digitsOf(bits.rotl(64));
  default: return "0x" + digitsOf(bits);
  }
}

std::optional<APFloat> fromBits(const llvm::fltSemantics& format, StringRef digits) {
  APInt bits;
  unsigned width = APFloat::getSizeInBits(format);
  if (digits.size() * 4 != width || digits.getAsInteger(16, bits))
    return std::nullopt;
  return APFloat(format, bits.zextOrTrunc(width));
}

std::optional<APFloat> withPayload(const llvm::fltSemantics& format, StringRef name, StringRef digits) {
  APInt payload;
  bool signals = name.ends_with("snan");
  if (!digits.consume_front("0x") || digits.getAsInteger(16, payload) ||
      payload.getActiveBits() > APFloat::semanticsPrecision(format) - 2 || (signals && payload.isZero()))
    return std::nullopt;
  return (signals ? APFloat::getSNaN : APFloat::getQNaN)(format, name[0] == '-', &payload);
}

/// It is rounded once. Nothing if LLVM 22 reads it as the same value, or if it is out of range.
std::optional<APFloat> fromNumber(const llvm::fltSemantics& format, StringRef text) {
  APFloat value(format);
  auto status = llvm::expectedToOptional(value.convertFromString(text, APFloat::rmNearestTiesToEven));
  if (!status || (*status & APFloat::opOverflow))
    return std::nullopt;
  unsigned width = APFloat::getSizeInBits(format);
  bool isRead = !text.contains('x') && (width == 64 || (width < 64 && *status == APFloat::opOK));
  return isRead ? std::nullopt : std::optional(value);
}

std::optional<APFloat> literalAt(const Tokens& tokens, size_t index, const llvm::fltSemantics& format) {
  StringRef text = tokens[index];
  if (text.consume_front("f0x"))
    return fromBits(format, text);
  StringRef magnitude = text.drop_front(text.starts_with('+') || text.starts_with('-'));
  if (!magnitude.empty() && llvm::isDigit(magnitude[0]) && text.contains('.'))
    return fromNumber(format, text);
  if (magnitude.size() == text.size())
    return std::nullopt;
  if (magnitude == "inf")
    return APFloat::getInf(format, text[0] == '-');
  if (magnitude == "qnan")
    return APFloat::getQNaN(format, text[0] == '-');
  if ((magnitude == "nan" || magnitude == "snan") && tokens.afterArguments(index) == index + 4)
    return withPayload(format, text, tokens[index + 2]);
  return std::nullopt;
}

} // namespace

void respellFloatLiterals(Tokens& tokens) {
  // An operand that states no type has that of the one before, so a literal's is the last float type named.
  const llvm::fltSemantics* format = nullptr;
  for (size_t index = 0; index < tokens.size(); ++index) {
    if (const llvm::fltSemantics* named = formatNamed(tokens[index])) {
      format = named;
    } else if (std::optional<APFloat> value = format ? literalAt(tokens, index, *format) : std::nullopt) {
      tokens.erase(index + 1, tokens.afterArguments(index));
      tokens.replace(index, hexadecimal(*value));
    }
  }
}

} // namespace wavecheck
