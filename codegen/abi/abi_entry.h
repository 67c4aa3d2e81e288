#pragma once

#include "codegen/abi/abi.h"

#include <bitset>

namespace wavecheck {

using SgprSet = std::bitset<128>;

/// Adds to `abi` what its convention provides beside the arguments, and returns the SGPRs that this takes.
SgprSet describeEntry(Abi& abi, const llvm::Function& function, const Target& target,
                      const MachineFunction& code);

std::optional<int64_t> settingOf(const MachineFunction& code, std::string_view name);

} // namespace wavecheck
