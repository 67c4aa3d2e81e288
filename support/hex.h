#pragma once

#include <llvm/ADT/APInt.h>
#include <llvm/ADT/StringExtras.h>

namespace wavecheck {

/// `0x` and as many digits as the width needs.
inline std::string hexOf(const llvm::APInt& value) {
  const std::string digits =
      llvm::toString(value, 16, /*Signed=*/false, /*formatAsCLiteral=*/false, /*UpperCase=*/false);
  const size_t wanted = (value.getBitWidth() + 3) / 4;
  return "0x" + std::string(wanted - std::min(wanted, digits.size()), '0') + digits;
}

} // namespace wavecheck
