#pragma once

#include "semantics/term/walk.h"

namespace wavecheck {

/// Gives each nest of minima, or of maxima, one order and one grouping of its operands. With `sumsToo`, it
/// does the same for sums and bitwise operators.
Substitution sortingChains(Graph& graph, bool sumsToo);

} // namespace wavecheck
