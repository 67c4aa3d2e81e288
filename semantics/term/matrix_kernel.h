#pragma once

#include "semantics/term/matrix.h"
#include "semantics/term/simd.h"

namespace wavecheck {

/// The planes of an Op::Matrix's operands and result, with an entry for each lane.
struct MatrixPlanes {
  llvm::ArrayRef<const uint32_t*> a;
  llvm::ArrayRef<const uint32_t*> b;
  llvm::ArrayRef<const uint32_t*> c;
  llvm::ArrayRef<uint32_t*> d;
};

/// Computes Op::Matrix for each wave among `entries` lanes. Every instruction set gives the same bits.
void multiplyPlanes(InstructionSet set, const MatrixForm& form, const MatrixPlanes& planes, size_t entries);

/// What every lane gets if all hold the same three operands.
llvm::APInt multiplyAlike(const MatrixForm& form, llvm::ArrayRef<llvm::APInt> operands);

} // namespace wavecheck
