#pragma once

#include <string_view>

namespace wavecheck {

/// Whether the linked LLVM prints this mnemonic, given without its encoding's suffix. What is only ever
/// the second half of a dual-issue pair is left out.
bool isPrintedMnemonic(std::string_view mnemonic);

} // namespace wavecheck
