#pragma once

#include "verify/proving/claims.h"

namespace wavecheck {

/// The compiler places allocas and LDS variables, so their volatile accesses cannot be paired by address.
/// These claims say that each lane loads and stores at least as many bytes of the code's own memory.
std::vector<Claim> ownVolatileClaims(const SymbolicEffects& source, const SymbolicEffects& target);

} // namespace wavecheck
