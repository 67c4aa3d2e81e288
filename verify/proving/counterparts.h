#pragma once

#include "verify/core/counterparts.h"
#include "verify/proving/symbolic_effects.h"

namespace wavecheck {

/// Pairs the target's accesses with the source's by their addresses, but for those to private memory.
void addCounterparts(const SymbolicEffects& source, const SymbolicEffects& target,
                     Counterparts& counterparts);

} // namespace wavecheck
