#pragma once

#include "verify/proving/claims.h"

namespace wavecheck {

std::vector<const SymbolicEffects::PlacedCommand*> ofKind(const SymbolicEffects& side,
                                                          WaveCommand::Kind kind);

/// That the target makes each of the source's commands, in the same lanes and between the same accesses.
std::vector<Claim> commandClaims(const SymbolicEffects& source, const SymbolicEffects& target);

/// A message, an export or the like.
bool isRequest(const SymbolicAccess& access);

/// Whether an unknown callee may read or write these bytes, and their address does not show on which side of
/// its call they are accessed.
bool isOpenTo(const WaveCommand& call, const SymbolicAccess& access);

} // namespace wavecheck
