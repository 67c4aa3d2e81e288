#pragma once

#include "verify/comparisons/machine_comparison.h"
#include "verify/driver/decide.h"

namespace wavecheck {

/// The verdict on one function: static checks, testing and proof. Never throws Unsupported.
Result checkFunction(const Subject& subject, const CheckOptions& options);

/// Runs one input on both sides.
Replay replayFunction(const Subject& subject, const Witness& witness);

} // namespace wavecheck
