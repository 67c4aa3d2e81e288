#pragma once

#include "verify/proving/claims.h"

// A proof follows one lane, to which an atomic looks the same however it is pieced together, and a place in
// LDS the same whoever else uses it. These are the rules of form that stand in for the other lanes.
namespace wavecheck {

/// Why the target's form rules a proof out. Otherwise empty, and the target has the assumptions that it
/// needs.
std::string obstacleAmongLanes(const SymbolicEffects& source, SymbolicEffects& target);

/// Which of the target's plain loads only give a compare-and-swap loop its first guess. Empty if none does.
std::function<bool(const SymbolicAccess&)> firstGuesses(const SymbolicEffects& source,
                                                        const SymbolicEffects& target);

/// That a lane makes no more atomic operations than in the source, since others could get in between two. And
/// that it keeps nothing in LDS if the source has no variable or alloca to put there. And that no access
/// passes an acquire or a release.
std::vector<Claim> claimsAmongLanes(Graph& graph, const SymbolicEffects& source,
                                    const SymbolicEffects& target);

} // namespace wavecheck
