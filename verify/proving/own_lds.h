#pragma once

#include "verify/proving/claims.h"

// The code lays a kernel's LDS variables out in its own way, so their contents are not compared. The writes
// are.
namespace wavecheck {

/// Only a proof in pieces, to which LDS is memory like any other, gets past this obstacle.
constexpr std::string_view ldsPlacesUnknown =
    "work-items may share a place in LDS that the source does not share";

using WritePairs = std::vector<std::pair<const SymbolicAccess*, const SymbolicAccess*>>;

bool mayWriteOwnLds(const SymbolicAccess& access);

/// Whether an atomic on one of the kernel's LDS variables may find what another lane has left there.
bool findsOthersInOwnLds(const SymbolicEffects& source);

/// The writes to the kernel's LDS variables, each with the target's that stands for it, if they pair up.
/// Plain stores count only if an atomic may find what they leave, or the target makes some.
WritePairs writesToOwnLds(const SymbolicEffects& source, const SymbolicEffects& target);

/// That the two writes of each pair do the same, a fixed distance apart.
std::vector<Claim> sameWriteClaims(const WritePairs& paired);

} // namespace wavecheck
