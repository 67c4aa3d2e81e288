#pragma once

#include "reports/causes/cause.h"

// Names a cause that is not known.
namespace wavecheck {

/// Whether it is a fault in control flow, calls or frames, about which arithmetic and types say little.
bool isOfWholeProgram(const FaultTraits& traits);

/// The traits that tell the fault from others, as a pattern, and a name made of them.
Cause newCause(const FaultTraits& traits);

} // namespace wavecheck
