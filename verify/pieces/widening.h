#pragma once

#include "semantics/prover/abstraction.h"

#include <array>

namespace wavecheck::pieces {

/// Rewrites two integers so that algebra can compare them without any facts: an extension of a sum or product
/// that cannot overflow becomes the sum or product of extensions. `apart` has their terms down to what they
/// share, and `isSure` says whether the facts make two terms equal.
std::array<Term, 2> withoutWrapping(Term a, Term b, const Cone& apart,
                                    llvm::function_ref<bool(Term, Term)> isSure);

} // namespace wavecheck::pieces
