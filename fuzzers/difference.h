#pragma once

#include "codegen/compile/llc_flags.h"
#include "verify/driver/check.h"

// The second oracle: where the IR has no meaning here, two compilations of it should still agree.
namespace wavecheck {

/// Whether, as far as can be told without its meaning, every compiler must give the function the same result:
/// it has no memory, no poison, no float arithmetic with freedoms and no undefined behaviour.
bool hasOneRightAnswer(const llvm::Function& function);

/// Flags that take another road through the backend and keep the function's calling convention.
LlcFlags contrastingFlags(LlcFlags flags, const llvm::Function& function, const Target& target);

/// Tests two compilations of one function against each other. Returns an input on which they differ, with
/// both results, or nothing if none was found or either cannot be run.
std::string findDifference(const Subject& first, const Subject& second, const CheckOptions& options);

} // namespace wavecheck
