#pragma once

#include <string_view>

namespace wavecheck {

/// Whether the linked LLVM prints this mnemonic, given without its encoding's suffix. Most of what only
/// processors after GFX12 have is left out, and so is what is only ever the second half of a dual-issue pair.
bool isPrintedMnemonic(std::string_view mnemonic);

} // namespace wavecheck
