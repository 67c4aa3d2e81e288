#pragma once

#include "semantics/state/launch.h"
#include "verify/pieces/equalities.h"
#include "verify/proving/claims.h"

#include <set>

namespace wavecheck::pieces {

/// A claim, and where it is made.
struct Obligation {
  Claim claim;
  Term context;             ///< A part of the premise that many claims share.
  bool inEveryLane = false; ///< If not, `claim.lanes` says in which.
  size_t stretch = 0;
  std::optional<size_t> relation; ///< The guess that it tests. The proof may do without that.
  bool isProved = false;
};

/// That `a` equals `b` in each lane that meets `premise`.
Obligation equality(Term premise, Term a, Term b, size_t stretch);
Obligation impossibility(Term premise, Term condition, size_t stretch);

/// Carries the terms of the two sides to the prover.
class Bench {
public:
  Bench(const Launch& launch, Prover& prover, bool maySolve, const Deadline& deadline);

  /// Gives a variable its value for good, and returns it.
  Term fix(Term variable, uint64_t value);
  /// A term with those values in it, and with the likely reading of each doubt.
  Term settled(Term term) { return settle_(term); }
  /// That term in the prover's graph.
  Term operator()(Term term) { return translate_(settle_(term)); }
  /// The index after that of the newest variable in a term.
  size_t endOfVariables(Term term);

  bool holds(Equalities& equalities, const Obligation& obligation, bool tryHard = false);

  const Launch& launch;
  Workshop workshop;
  std::set<std::string> assumptions; ///< The doubts that have been met, and what choices rest on.

private:
  Term settle(Term term);

  Substitution settle_;
  Substitution translate_;
  llvm::DenseMap<unsigned, size_t> ends_;
};

} // namespace wavecheck::pieces
