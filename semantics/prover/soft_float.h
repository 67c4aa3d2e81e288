#pragma once

#include "semantics/term/term.h"

namespace wavecheck {

/// `term` with its conversions, scalings and products by a power of two spelled out in integer operators.
/// They shift and round one number, which decision diagrams and SAT solvers handle well.
Term withSoftConversions(Term term);

} // namespace wavecheck
