#pragma once

#include "codegen/abi/abi.h"
#include "superopt/code/slice.h"
#include "verify/core/comparison.h"

namespace wavecheck::superopt {

/// What poison and fast-math flags leave open in a function's result. Poison is followed only in a function
/// of one block that touches no memory. `graph` is the comparison's.
Leeway leewayOf(const llvm::Function& source, const Abi& abi, Comparison& comparison,
                const std::shared_ptr<Graph>& graph);

} // namespace wavecheck::superopt
