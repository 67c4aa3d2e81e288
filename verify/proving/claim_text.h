#pragma once

#include "verify/proving/claims.h"

namespace wavecheck {

/// What a proof has shown, in the terms that the two meanings built, before the prover rewrote them.
struct ProvedClaims {
  llvm::ArrayRef<Claim> claims;
  llvm::ArrayRef<Term> facts;    ///< They hold in every lane.
  Term active;                   ///< Whether the lane is one of those that made the call.
  std::vector<Term> beyondBound; ///< For each loop, that it goes on where unrolling stopped.
  bool loopsEnd = true;          ///< Whether it showed that none does. Otherwise it assumed so.

  /// All that it assumed.
  Term given() const;
  /// The conditions that it showed cannot hold then.
  std::vector<Term> failures() const;
};

/// One SMT-LIB script with a query for each claim, to which every answer should be `unsat`. Before each query
/// it echoes `exact`, or `relaxed` if the query leaves out something that the prover knows, so that `sat`
/// refutes nothing.
std::string claimsAsSmtLib(const ProvedClaims& proof);

} // namespace wavecheck
