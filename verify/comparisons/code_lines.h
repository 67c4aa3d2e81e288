#pragma once

#include "codegen/abi/abi.h"
#include "semantics/isa/walker.h"
#include "verify/core/comparison.h"

namespace wavecheck {

/// The lines to which control can get, in a function and in those that it calls.
std::vector<CodeLine> reachableLines(const MachineCode& code, const Abi& abi);

} // namespace wavecheck
