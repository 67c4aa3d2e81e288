#pragma once

#include "semantics/prover/abstraction.h"
#include "semantics/solver/solver.h"

namespace wavecheck {

/// Decides a condition with a binary decision diagram, taking products, quotients and rounding operations as
/// unknown values. Adders, comparisons and the choice of NaNs stay small in that form, and take microseconds
/// where a query takes tens of milliseconds. Gives up past `mostSteps`. A model may be false.
Answer decideByDiagram(Term condition, llvm::function_ref<bool(Term)> isLeaf, size_t mostSteps);

} // namespace wavecheck
