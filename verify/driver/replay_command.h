#pragma once

#include "verify/driver/units.h"

namespace wavecheck {

/// The `wavecheck run` that shows a row's counterexample again, as a shell would need it.
std::string replayCommand(const Unit& unit, const VerifyOptions& options, const Row& row,
                          const Comparison& comparison);

} // namespace wavecheck
