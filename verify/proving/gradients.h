#pragma once

#include "verify/proving/claims.h"

namespace wavecheck {

/// That each sample finds the coordinates of its twin in the source in all lanes of a quad, also in those
/// that are off. It takes its gradients from them.
std::vector<Claim> gradientClaims(const Launch& launch, const SymbolicEffects& source,
                                  const SymbolicEffects& target);

} // namespace wavecheck
