#pragma once

#include "verify/static/checks.h"

namespace wavecheck {

/// The wait check, in the terms that all static checks share.
void findMissingWaits(const StaticSubject& subject, StaticReport& report);

/// As in `too-strong`.
const char* nameOf(WaitAdvice::Kind kind);

} // namespace wavecheck
