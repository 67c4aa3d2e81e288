#pragma once

#include "superopt/code/dataflow.h"

namespace wavecheck::superopt {

/// Whether `after` is proved to do all that `before` does. They may differ in one stretch of one region.
///
/// Both stretches run from the same unknown registers, under any EXEC, with the bits that are known in
/// `after`. They must end with the same values in all that is live. The lines that differ are run, and so are
/// those whose ids are in `context`. Any other line is an event: both versions must have it in the same order
/// and give it the same values, and then it gives both the same unknown results.
///
/// It knows nothing of how the change was found. It does not look at waits or hazards.
bool provesChange(const Dataflow& before, const Dataflow& after, const std::set<unsigned>& context,
                  double seconds);

} // namespace wavecheck::superopt
