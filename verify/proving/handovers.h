#pragma once

#include "verify/proving/claims.h"

// Others may read a store before it is overwritten, and final memory shows nothing of that.
namespace wavecheck {

/// That the target makes, one for one, the stores that the source hands over and may then overwrite. And that
/// it keeps loads straight to LDS in their order, by which a wait for a count tells them apart.
std::vector<Claim> handoverClaims(const SymbolicEffects& source, const SymbolicEffects& target);

} // namespace wavecheck
