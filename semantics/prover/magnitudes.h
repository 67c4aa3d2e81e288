#pragma once

#include "semantics/term/term.h"

namespace wavecheck {

/// The same term without the flushing of f32 values that can never be tiny, as most that start as f16 cannot.
/// It holds for any approximation within its bound.
Term withoutIdleFlushes(Term term);

} // namespace wavecheck
