#pragma once

#include "semantics/term/term.h"

namespace wavecheck {

/// The float half of applyOperator.
llvm::APInt applyFloatOperator(Op op, unsigned width, uint32_t detail, llvm::ArrayRef<llvm::APInt> operands);

} // namespace wavecheck
