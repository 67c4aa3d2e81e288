#pragma once

#include "superopt/code/listing.h"

namespace wavecheck::superopt {

/// Adds no-ops and dependency waits to `edited`, so that no instructions which the hardware needs apart are
/// nearer than they were in `original`. No-ops are removed only if nothing is left that could need one.
void guardHazards(const Listing& original, Listing& edited);

} // namespace wavecheck::superopt
