#pragma once

#include "verify/comparisons/mir_comparison.h"
#include "verify/driver/decide.h"

namespace wavecheck {

/// Whether `after` refines `before`. Never throws Unsupported.
Result checkMirFunction(const MirSubject& subject, const CheckOptions& options);

/// Throws Unsupported if the two versions do not start in one float mode.
void requireSameMode(const MirSubject& subject);

/// `result`, or `inconclusive` if that finds no fault although a fence or an atomic access is gone.
Result withLostOrdering(const MirSubject& subject, Result result);

} // namespace wavecheck
