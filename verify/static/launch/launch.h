#pragma once

#include "verify/static/checks.h"

namespace wavecheck {

/// Holds the descriptor and metadata of a kernel or shader against its code, that of its callees, and its
/// source if there is one. Throws Unsupported.
void checkLaunch(const StaticSubject& subject, StaticReport& report);

} // namespace wavecheck
