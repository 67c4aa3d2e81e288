#pragma once

#include "codegen/compile/compiler.h"
#include "reports/finding.h"

namespace wavecheck {

/// Shrinks a miscompile or a crash: its module, its flags and its witness. Every step is confirmed by
/// compiling and running, so the result still fails in the same way, on an input without undefined behaviour.
/// After `seconds` of processor time it returns what it has. Throws InputError.
Fault reduce(const Fault& fault, const Compiler& compiler, double seconds);

} // namespace wavecheck
