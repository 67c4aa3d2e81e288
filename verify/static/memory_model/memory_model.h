#pragma once

#include "verify/core/counterparts.h"
#include "verify/static/checks.h"

namespace wavecheck {

/// Holds the code of a function and its callees against the atomics, fences and volatile accesses of their
/// source. It does nothing without one. Throws Unsupported.
void checkMemoryModel(const StaticSubject& subject, StaticReport& report);

/// The same rules as a Review, for which each instruction must do all that its counterparts ask.
std::string reviewMemoryModel(const StaticSubject& subject, const Counterparts& counterparts);

} // namespace wavecheck
