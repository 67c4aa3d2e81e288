#pragma once

#include "semantics/solver/solver.h"

namespace wavecheck::superopt {

/// Whether two terms can differ where `premise` holds. Both readings of a disputed fact count, and nothing
/// is assumed of approximate instructions. Z3 is asked last, in a child process, and only if `maySolve`.
Answer findDifference(Term premise, Term a, Term b, double seconds, bool maySolve = true);

inline bool areEqual(Term premise, Term a, Term b, double seconds, bool maySolve = true) {
  return findDifference(premise, a, b, seconds, maySolve).status == Satisfiability::Unsatisfiable;
}

} // namespace wavecheck::superopt
