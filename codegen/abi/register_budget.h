#pragma once

#include "codegen/target/target.h"

namespace llvm {
class Function;
} // namespace llvm

namespace wavecheck {

/// How many VGPRs LLVM lets a function use, given the occupancy that its attributes ask for.
unsigned vgprBudget(const llvm::Function& function, const Target& target);

} // namespace wavecheck
