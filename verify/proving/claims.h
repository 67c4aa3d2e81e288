#pragma once

#include "verify/core/comparison.h"
#include "verify/proving/symbolic_effects.h"

namespace wavecheck {

/// One part of refinement: where `premise` holds and the source is defined, the two terms are equal.
struct Claim {
  /// Whether the lane is one of those that made the call.
  enum class Lanes : uint8_t { Active, Inactive };

  Term premise;
  Term expected;
  Term actual;
  Lanes lanes = Lanes::Active;
  bool isOfOrder = false;    ///< Only another wave could see it fail, so no run does.
  std::string_view obstacle; ///< If set, right code may fail it too, and this says why it has no proof.
};

/// That the code keeps to a plain form, from which it departs where `condition` holds.
Claim plainFormClaim(Term condition, std::string_view obstacle, Claim::Lanes lanes = Claim::Lanes::Active);

/// Claims that together say that the target refines the source, or nothing if the target's volatile accesses
/// cannot be paired with the source's.
std::optional<std::vector<Claim>> refinementClaims(const Launch& launch, SymbolicEffects& source,
                                                   const Outcome& expected, SymbolicEffects& target,
                                                   const Outcome& actual);

/// Those of them that still hold when a compare-and-swap loop goes round again, and so repeats its accesses.
std::vector<Claim> retryClaims(const Launch& launch, SymbolicEffects& source, const Outcome& expected,
                               SymbolicEffects& target, const Outcome& actual);

} // namespace wavecheck
