#pragma once

#include "semantics/prover/diagram_store.h"

#include <optional>

namespace wavecheck::pieces {

/// Whether a term has the form of a mask of lanes.
bool isMask(Term term);
/// The mask of which `condition` says that it is empty, if that is what it says.
Term emptyMaskIn(Term condition);
/// Whether it is a condition that is not made of others by logic.
bool isAtom(Term term);
/// The atoms of a condition, the oldest first. With an empty mask come those of a lane's bit of it.
std::vector<Term> atomsOf(Term condition);

/// The logic of conditions as one lane sees them, with each atom as an unknown. It knows that a mask with
/// this lane in it is not empty.
class Conditions {
public:
  static constexpr Literal never = 0, always = 1;

  Literal of(Term condition);
  /// Throws Unsupported if that is too much work.
  Literal both(Literal a, Literal b);
  Literal alike(Literal a, Literal b);
  bool implies(Literal a, Literal b) { return apply(Diagrams::Kind::And, a, b ^ 1) == never; }
  /// What is true of the whole wave if `condition` holds in some lane.
  Literal ofWave(Literal condition);

private:
  std::optional<Literal> apply(Diagrams::Kind kind, Literal a, Literal b);
  std::optional<Literal> combine(Term term);
  Literal ofAtom(Term atom);
  Literal unknown(bool perLane);

  Diagrams diagrams_{0};
  std::vector<bool> perLane_{false}; ///< By level.
  llvm::DenseMap<const Node*, Literal> known_;
  llvm::DenseMap<Literal, Literal> isEmpty_; ///< By a lane's bit of a mask: whether it is empty.
  llvm::DenseMap<Literal, Literal> ofWave_;
};

} // namespace wavecheck::pieces
