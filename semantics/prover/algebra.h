#pragma once

#include "semantics/term/term.h"

namespace wavecheck {

/// Whether `a` and `b` are the same polynomial over the integers. That decides what bit-blasting cannot: wide
/// products built from words, carry chains, reassociated sums and division by a constant's reciprocal.
/// False means only that it was not shown.
bool equalByAlgebra(Term a, Term b);

} // namespace wavecheck
