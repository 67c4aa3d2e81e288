#pragma once

#include "superopt/code/machine.h"

namespace llvm {
class Function;
} // namespace llvm

namespace wavecheck::superopt {

/// A GCNPat from a function of one block to its code, as a start for the real one. Empty unless the function
/// is an expression on scalar types, and the code a few instructions that name all that they read.
std::string draftTableGen(const llvm::Function& source, llvm::ArrayRef<std::string> code, Machine& machine);

} // namespace wavecheck::superopt
