#pragma once

#include "reports/finding.h"

namespace wavecheck {

/// What goes wrong, as in `ceil f64 gives 0.0 instead of -0.0`. It is made from the reduced function, its
/// result and the blame. Throws InputError.
std::string titleOf(const Finding& finding);

} // namespace wavecheck
