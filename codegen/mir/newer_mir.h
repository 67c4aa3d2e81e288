#pragma once

#include "codegen/mir/mir.h"

#include <functional>

// The MIR of a release after 22, translated for LLVM 22's parser so that every line keeps its number.
namespace wavecheck {

/// Parses what `release` means by the text. A function that holds something unknown is left empty and marked,
/// for refuseIfUnreadable. `parse` is LLVM 22's parser, and throws InputError; `translated` is set to what it
/// took.
MirFile readMirOf(unsigned release, std::string_view text, const std::string& path,
                  const std::function<MirFile(const std::string&)>& parse, std::string* translated = nullptr);

/// MIR that LLVM 22 has printed, for `release` to read.
std::string spellMirForRelease(std::string_view text, unsigned release);

} // namespace wavecheck
