#pragma once

#include "verify/static/checks.h"

namespace wavecheck::memory_model {

/// Checks that the cache policies which intrinsics and inline assembly state reach their instructions. `code`
/// is null if the function has been inlined.
void checkCachePolicies(const llvm::Function& source, const MachineFunction* code, const Target& target,
                        StaticReport& report);

} // namespace wavecheck::memory_model
