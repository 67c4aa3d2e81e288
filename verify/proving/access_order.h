#pragma once

#include "verify/proving/claims.h"

namespace wavecheck {

/// Whether other waves may write it or wait for it.
bool isShared(const SymbolicAccess& access);

/// That no access of the target passes an acquire or a release, or is repeated beyond one.
std::vector<Claim> orderClaims(const SymbolicEffects& source, const SymbolicEffects& target);

} // namespace wavecheck
