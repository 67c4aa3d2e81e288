#pragma once

#include <string>
#include <string_view>

// LLVM names a pass by its title in a stack dump, by its flag in -stop-after, and by both in a dump of IR.
namespace wavecheck {

/// The flag, as in `legalizer`, from any of these. Other text comes back as it is.
std::string passFlag(std::string_view name);

/// Whether a pass is part of either instruction selector. No name at all counts as one.
bool isInstructionSelection(std::string_view name);

} // namespace wavecheck
