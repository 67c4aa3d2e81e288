#pragma once

#include "process/pool.h"
#include "verify/driver/units.h"

namespace wavecheck {

/// Runs the passes that `flags` choose on a .mir file, and judges each function before against after. Sends
/// llc's output if the options want it, and each row as JSON. Throws InputError.
void verifyMir(InputFile input, const LlcFlags& flags, const VerifyOptions& options, const JobSlots& slots,
               const Send& sendCode, const Send& sendRow);

} // namespace wavecheck
