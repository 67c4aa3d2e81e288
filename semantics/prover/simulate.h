#pragma once

#include "semantics/term/graph.h"
#include "semantics/term/scalar.h"

#include <vector>

namespace wavecheck {

/// For each of `terms`, a hash of its values on the same test inputs, or 0 if it had one value throughout.
/// Equal terms get equal signatures, so terms that share one are worth trying to prove equal.
std::vector<uint64_t> signaturesOf(llvm::ArrayRef<Term> terms);

/// Evaluates terms on one random input. With `isSmall`, it has values that most preconditions allow.
ScalarEvaluator randomProbe(uint64_t seed, bool isSmall = false);

/// The constants among `terms` whose neighbours are worth trying as inputs.
std::vector<llvm::APInt> constantsIn(llvm::ArrayRef<Term> terms);

/// What tests hold fixed or tidy is free in a proof.
Hint widened(const Hint& hint);

} // namespace wavecheck
