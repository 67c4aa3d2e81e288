#pragma once

#include "reports/trial.h"

namespace wavecheck {

/// Whether it is a kernel whose work-items race when a group of several waves runs on the fault's arguments.
/// A witness need not show that, since it may have a single work-item.
bool racesInGroup(const Trial& trial, const Result& fault);

} // namespace wavecheck
