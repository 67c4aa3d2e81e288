#pragma once

#include "verify/static/checks.h"

namespace wavecheck::memory_model {

/// Checks that a geometry shader's stores are complete when it says that it is done. From GFX10, stores have
/// a counter of their own, for which the source must wait.
void checkMessageWaits(const MachineFunction& code, const Target& target, StaticReport& report);

/// Where a release beyond the work-group leads to a message, an export or a request of GDS, rules a proof out
/// unless all stores are complete at each of those.
void checkRequestWaits(const llvm::Function& source, const MachineFunction& code, const Target& target,
                       StaticReport& report);

} // namespace wavecheck::memory_model
