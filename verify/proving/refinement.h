#pragma once

#include "process/deadline.h"
#include "verify/core/comparison.h"
#include "verify/core/counterparts.h"
#include "verify/core/result.h"
#include "verify/core/terms.h"

namespace wavecheck {

struct ProofOptions {
  Strategy strategy;
  /// Follow it even where the target's form suggests another choice.
  bool keepStrategy = false;
  /// How often a loop is unrolled whose trip count depends on the input.
  unsigned iterations = 2;
  /// Testing saw the source defined, so a proof is not empty.
  bool knownDefined = false;
  /// Without Z3, the prover keeps to its deadline and needs no process of its own.
  bool maySolve = true;
  /// Give all claims to Z3 as they are, in one query: for measuring what the other methods add.
  bool onlyZ3 = false;
  /// Try on random waves all that the prover finds impossible, and the claims as they were before any
  /// rewrite.
  bool audit = false;
  /// See wave_atomics.h. A proof fills this in for itself.
  std::vector<bool> electedAtomics;
  std::string smtFolder;
  std::string cacheFolder;
  std::string claimFile; ///< If set, a proof writes its claims there.
  Review review;         ///< If set, it has the last word on a proof.
};

struct ProofAttempt {
  /// Proved, Bounded or Undefined if that was shown; else Tested or Inconclusive, with a reason.
  Result result{.verdict = Verdict::Tested};

  bool wantsSolver = false;
  /// An input on which the proof fails, or that lies beyond its bound, for the tester to replay.
  std::optional<Witness> suspect;
  unsigned lane = 0;
};

/// How the reason of an `unsupported` verdict begins if wavecheck itself is at fault.
constexpr std::string_view checkerFailure = "the checker failed: ";

inline Result neverDefined() {
  return {.verdict = Verdict::Undefined, .reason = "the source has undefined behaviour on every input"};
}

/// Tries to prove that the target refines the source. Z3 may overrun the deadline.
ProofAttempt proveRefinement(Comparison& comparison, const ProofOptions& options, const Deadline& deadline);

} // namespace wavecheck
