#pragma once

#include "verify/core/comparison.h"
#include "verify/pieces/bench.h"
#include "verify/pieces/cut_effects.h"

namespace wavecheck::pieces {

/// What the source does from one cut to the next.
struct Stretch {
  SymbolicEffects effects;
  Cut end;
  std::vector<Term> facts;   ///< What holds in every lane, beyond the facts of `scope`.
  std::vector<size_t> scope; ///< The stretches that have run before it with the same values, and itself.
  std::vector<Obligation> restated; ///< That its addresses are what it says they are.
  size_t endVariable = 0;           ///< The variables from here on are made later.
};

/// A value that goes round a loop.
struct Carried {
  size_t slot = 0;
  Term first, current, next;
  Term last; ///< If lanes leave at different times: a variable for its value in each one's last iteration.
};

/// A way out of a loop that lanes leave at different times.
struct Exit {
  Term leaves; ///< The lanes that take it in this iteration.
  Term choice; ///< The variable in `taken`, unless this is the last exit.
  Term taken;  ///< After the loop: whether a lane that entered took it.
  /// The variable that stands after the loop for each value of that iteration.
  std::vector<std::pair<Term, Term>> values;
};

struct SourceLoop {
  Term entry;
  Term
      goesOn; ///< Whether a lane that entered is still in it: a variable, or true if all lanes stay together.
  Term again;
  Term vanishes; ///< The lanes that neither go round again nor leave.
  std::vector<Carried> carried;
  std::vector<Exit> exits;                 ///< Empty if all lanes stay together.
  size_t firstVariable = 0, endOfHead = 0; ///< The range of `goesOn` and the carried variables.
  size_t firstStretch = 0, lastStretch = 0;
  size_t end = 0; ///< The next loop that is not inside it.

  bool diverges() const { return !goesOn.isOnes(); }
  Term guard() const { return entry & goesOn; }
  /// A term of one iteration, as it is in the first.
  Term atFirst(Term term) const;
  /// And as it is in the next.
  Term atNext(Term term) const;
  /// And in each lane's last, where they leave at different times. Missing if it depends on more than that
  /// lane's carried values.
  Term atLast(Term term, Bench& bench) const;
};

/// The source, cut at its barriers and loops. A loop's body is walked once, from any values, and what follows
/// the loop takes that iteration to be the last. The order in which variables are made says which stretch
/// each belongs to, so a value that is new in each iteration must be a new variable, or depend on the epoch.
struct SourcePieces {
  std::deque<Stretch> stretches;
  std::vector<SourceLoop> loops; ///< In the order in which they begin.
  Outcome outcome;
  std::unique_ptr<SymbolicEffects> whole;

  std::vector<Term> factsOf(size_t stretch) const;
};

SourcePieces walkSource(Comparison& comparison, Bench& bench);

} // namespace wavecheck::pieces
