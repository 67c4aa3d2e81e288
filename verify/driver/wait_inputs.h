#pragma once

#include "codegen/compile/compiler.h"
#include "verify/driver/row.h"
#include "verify/static/waits/waits.h"

#include <functional>

namespace wavecheck {

/// The wait verdict on one function of a file. `code` is null if there is none, and `report` then has only
/// the verdict that says why.
using WaitListener =
    std::function<void(const Row& row, const WaitReport& report, const MachineFunction* code)>;

/// Checks the waits of IR once it is compiled, of MIR after the passes that `flags` choose, or of assembly or
/// a code object as it is. `functions` limits it to those, unless it is empty. Throws InputError.
void checkWaitsIn(const InputFile& input, const LlcFlags& flags, const Compiler& compiler,
                  const std::vector<std::string>& functions, const WaitListener& listener);

} // namespace wavecheck
