#pragma once

#include "verify/comparisons/ir_comparison.h"
#include "verify/driver/decide.h"

namespace wavecheck {

/// Whether the IR after some passes refines the IR before them. Never throws Unsupported.
Result checkIrFunction(IrSubject subject, const CheckOptions& options);

/// Runs one input on both.
Replay replayIrFunction(const IrSubject& subject, const Witness& witness);

} // namespace wavecheck
