#pragma once

#include "verify/core/counterparts.h"
#include "verify/core/options.h"

namespace wavecheck {

class Comparison;

/// Decides whether the target refines the source. Solvers run in a child process. Never throws Unsupported.
Result decide(Comparison& comparison, const CheckOptions& options, const Review& review = {});

/// Runs one input. Shows the first lane that differs, or else the first active one. A difference is shown as
/// the scalar evaluator gives it.
Replay replay(Comparison& comparison, const Witness& witness);

} // namespace wavecheck
