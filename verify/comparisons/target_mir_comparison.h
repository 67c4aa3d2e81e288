#pragma once

#include "verify/comparisons/mir_comparison.h"

namespace wavecheck {

/// Compares two versions of a function of target instructions: memory, and the values that exits and markers
/// name. With `unusedResults`, also the physical registers that both write last and that nothing reads.
/// Inputs are named like `v0`. Throws Unsupported.
std::unique_ptr<Comparison> compareTargetMir(Graph& graph, const MirSubject& subject, bool unusedResults);

} // namespace wavecheck
