#pragma once

#include "verify/static/checks.h"

namespace wavecheck {

/// Holds the descriptor and metadata of a kernel or shader against its code, that of its callees, and its
/// source if there is one. Throws Unsupported.
void checkLaunch(const StaticSubject& subject, StaticReport& report);

/// The most scratch memory that a lane may use, by what the code declares and the allocas that the source
/// makes at run time. Nothing if either is not known.
std::optional<uint32_t> declaredStackBytes(const StaticSubject& subject);

} // namespace wavecheck
