#pragma once

#include "semantics/term/walk.h"

namespace wavecheck {

/// Turns each term into the value that it has in that lane.
Substitution seenFromLane(Graph& graph, unsigned lane);

} // namespace wavecheck
