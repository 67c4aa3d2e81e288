#pragma once

#include <string>
#include <string_view>

namespace wavecheck {

/// IR that means to `release` what this text means to LLVM 22, as far as that is a matter of spelling. The
/// text may be in the spelling of 22 or of a later release. Every line keeps its number.
std::string spellForRelease(std::string_view text, unsigned release);

} // namespace wavecheck
