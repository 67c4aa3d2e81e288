#pragma once

#include "semantics/term/term.h"

#include <vector>

namespace wavecheck {

/// For each of `terms`, a hash of its values on the same test inputs, or 0 if it had one value throughout.
/// Equal terms get equal signatures, so terms that share one are worth trying to prove equal.
std::vector<uint64_t> signaturesOf(llvm::ArrayRef<Term> terms);

} // namespace wavecheck
