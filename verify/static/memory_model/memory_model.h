#pragma once

#include "verify/static/checks.h"

namespace wavecheck {

/// Holds the code of a function and its callees against the atomics, fences and volatile accesses of their
/// source. It does nothing without one. Throws Unsupported.
void checkMemoryModel(const StaticSubject& subject, StaticReport& report);

} // namespace wavecheck
