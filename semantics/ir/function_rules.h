#pragma once

#include "semantics/ir/context.h"

namespace wavecheck::ir {

/// Reads a function's attributes. A dynamic denormal mode comes from the launch.
FunctionRules rulesOf(const llvm::Function& function, const Target& target, const Launch& launch);

/// `flags`, with what the function implies for a float operation.
Flags withImpliedFlags(Flags flags, const FunctionRules& rules);

} // namespace wavecheck::ir
