#pragma once

#include "semantics/term/term.h"

#include <functional>
#include <vector>

namespace wavecheck {

class Effects;

/// Registers or SSA values by slot. A missing term is dead: where paths meet, the other path's value wins.
using State = std::vector<Term>;

/// The lanes or waves that reach a point, and what they hold there.
struct Arrival {
  Term guard; ///< Missing if nothing arrives.
  State state;
};

struct Edge {
  size_t target = 0; ///< A block, or the number of blocks to leave the function.
  Term condition;    ///< One bit. The conditions of a block's edges exclude each other.
  State state;
};

/// Gives a block's meaning, for the lanes or waves of `guard`. It may be called many times for one block.
using BlockMeaning = std::function<std::vector<Edge>(size_t block, Term guard, State state)>;

/// Walks a function from block 0 and returns what leaves it. `successors` lists each block's possible
/// targets, the exit aside. Paths are merged where they meet, and lanes wait at a loop's exits for each
/// other. `effects` decides whether a loop is unrolled or kept as a loop. A call is a nested walk.
Arrival walkBlocks(const std::vector<std::vector<size_t>>& successors, Arrival entry,
                   const BlockMeaning& meaning, Effects& effects);

} // namespace wavecheck
