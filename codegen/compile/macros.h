#pragma once

#include <string>
#include <string_view>

namespace wavecheck {

/// Assembly with its macros, repetitions, conditions, includes and numbered labels worked out by LLVM's
/// assembler. `.line` directives keep each statement's place. Text that has none of these comes back as it
/// is. Throws InputError, naming `path` and the line.
std::string expandMacros(std::string_view text, const std::string& path);

} // namespace wavecheck
