#pragma once

#include "verify/comparisons/mir_comparison.h"
#include "verify/driver/decide.h"

namespace wavecheck {

/// Whether `after` refines `before`. Never throws Unsupported.
Result checkMirFunction(const MirSubject& subject, const CheckOptions& options);

} // namespace wavecheck
