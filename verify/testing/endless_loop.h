#pragma once

#include "semantics/state/effects.h"

namespace wavecheck {

/// The condition that a loop goes round again with no change in anything that decides whether it does so, and
/// so never ends. `next` is what one iteration makes of the variables in `current`. The first `olderTerms`
/// terms of the graph were made before the loop. A loop whose exit depends on a load or an inner loop gives
/// false.
Term neverEnds(llvm::ArrayRef<Term> current, const LoopState& next, size_t olderTerms);

} // namespace wavecheck
