#pragma once

#include "verify/comparisons/machine_comparison.h"
#include "verify/core/result.h"

namespace wavecheck {

/// A comparison of values takes each instruction to do what it reads as, and each name to lead to its label.
/// Given such a verdict, this takes it back where they may not, and adds the assumptions that they need.
Result withBlindSpots(const Subject& subject, const MachineFunction& code, Result values);

} // namespace wavecheck
