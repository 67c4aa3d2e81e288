#pragma once

#include "verify/pieces/machine_loops.h"
#include "verify/pieces/source_walk.h"

namespace wavecheck::pieces {

/// What a register of the machine may hold, in the source's terms.
struct Form {
  struct Field {
    unsigned low = 0;
    Term value;
  };

  std::vector<Field> fields;
  /// If set, the register has grown since the first iteration by as much as its one field has. With no field
  /// it has stayed the same.
  bool isGrowth = false;
};

/// A guess about a register in the lanes that are at a loop's head, or that have left it by an exit.
struct Relation {
  size_t loop = 0;
  std::optional<size_t> exit;
  Place place;
  std::deque<Form> forms; ///< The likeliest first.
};

/// A guess about the source's values at a loop's head.
struct Invariant {
  size_t loop = 0;
  Term holds;
  Term variable, value; ///< Set if it says that these two are equal.
};

struct Guesses {
  std::vector<Relation> relations;
  std::vector<Invariant> invariants;
};

/// Guesses from a few iterations of each loop. Nothing rests on a guess until it is proved.
Guesses guessRelations(const SourcePieces& source, llvm::ArrayRef<MachineLoop> machine, Bench& bench);

} // namespace wavecheck::pieces
