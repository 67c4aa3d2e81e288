#pragma once

#include "verify/proving/claims.h"

namespace wavecheck {

/// That the target makes each of the source's commands, in the same lanes and between the same accesses.
std::vector<Claim> commandClaims(const SymbolicEffects& source, const SymbolicEffects& target);

} // namespace wavecheck
