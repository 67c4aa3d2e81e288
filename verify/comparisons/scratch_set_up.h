#pragma once

#include "verify/comparisons/machine_call.h"

namespace wavecheck {

/// What an entry point makes of the registers that it is launched with, by AMDGPUUsage's "Kernel Prolog".
ScratchSetUp scratchSetUpOf(const llvm::Function& source, const Abi& abi, const Target& target,
                            const MachineCall& call);

} // namespace wavecheck
