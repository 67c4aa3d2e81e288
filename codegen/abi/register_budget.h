#pragma once

#include "codegen/target/target.h"

namespace llvm {
class Function;
} // namespace llvm

namespace wavecheck {

/// How many VGPRs LLVM lets a function use, given the occupancy that its attributes ask for.
unsigned vgprBudget(const llvm::Function& function, const Target& target);

/// How many waves fit on one SIMD if each takes that many VGPRs, and nothing else limits them.
unsigned wavesWithVgprs(unsigned vgprs, const Target& target);

} // namespace wavecheck
