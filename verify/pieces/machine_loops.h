#pragma once

#include "verify/core/comparison.h"
#include "verify/pieces/cut_effects.h"

namespace wavecheck::pieces {

class Bench;

/// A slot of a loop's values, or two that hold one value. A mask is seen as this lane's bit of it.
struct Place {
  size_t slot = 0;
  std::optional<size_t> high;
  bool isMask = false;

  Term read(llvm::ArrayRef<Term> values) const;
  void write(llvm::MutableArrayRef<Term> values, Term value) const;
};

/// The slot of EXEC among a loop's values.
size_t execSlot();

/// A loop of the machine code, walked once from any values.
struct MachineLoop {
  std::vector<Term> first, current;
  LoopState next;
  Term goesOn; ///< The variable that takes lanes out of EXEC, if the loop changes that.
  std::vector<Place> changing;
  std::vector<Place> pairs; ///< The halves of 64-bit sums, which are among `changing` too.
  std::vector<bool> isLive; ///< For each slot, whether an iteration may use its value.
  size_t end = 0;           ///< The next loop that is not inside it.

  bool changes(size_t slot) const { return first[slot] != current[slot]; }
};

/// Where the guard and the state of each exit that may be taken begin among the values.
std::vector<size_t> exitsOf(const LoopState& state);

struct MachineLoops {
  std::vector<MachineLoop> loops; ///< In the order in which they begin.
  StackWords words;
};

/// What this finds only serves for guesses.
MachineLoops surveyMachineLoops(Comparison& comparison, Bench& bench);

} // namespace wavecheck::pieces
