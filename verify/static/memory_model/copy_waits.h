#pragma once

#include "verify/static/checks.h"

namespace wavecheck::memory_model {

/// Checks that the code has as many waits for gfx1250's asynchronous copies as the source, and as strong.
void checkCopyWaits(const llvm::Function& source, const MachineFunction& code, const Target& target,
                    StaticReport& report);

} // namespace wavecheck::memory_model
