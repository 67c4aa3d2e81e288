#pragma once

#include "verify/proving/claims.h"

namespace wavecheck {

/// The value of each Option variable, by its id. A missing one is 0.
using OptionValues = llvm::DenseMap<unsigned, Term>;

/// Tests cannot tell apart choices that give the same numbers, such as flushing a result that is never tiny.
/// This changes such a choice to the one whose operations the target has too. `scratch` normalises them.
void preferTargetsOperations(llvm::ArrayRef<Claim> claims, Graph& scratch, OptionValues& values);

} // namespace wavecheck
