#pragma once

#include "superopt/search/optimizer.h"

namespace wavecheck::superopt {

/// Assembly with some of its instructions replaced, and all else as it was. Throws InputError if its lines
/// do not each hold at most one instruction, as with macros.
std::string applyPatch(const std::string& assembly, const Patch& patch);

/// A relocatable object, by LLVM's assembler. Throws InputError.
std::string assembleObject(const std::string& assembly, const Target& target);

} // namespace wavecheck::superopt
