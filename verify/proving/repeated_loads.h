#pragma once

#include "verify/proving/claims.h"

namespace wavecheck {

/// That the target neither repeats a load of shared memory nor makes an unordered one in parts. Another wave
/// may write in between, and an unordered or frozen value is one value all the same.
std::vector<Claim> repeatedLoadClaims(const SymbolicEffects& source, const SymbolicEffects& target);

} // namespace wavecheck
