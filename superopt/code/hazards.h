#pragma once

#include "superopt/code/listing.h"

namespace wavecheck::superopt {

/// Adds to `edited` the no-ops and dependency waits that the hazard check asks for, and takes out those that
/// only `original` needed. Returns false if the edit broke a rule that no added instruction can mend.
[[nodiscard]] bool guardHazards(const Listing& original, Listing& edited);

} // namespace wavecheck::superopt
