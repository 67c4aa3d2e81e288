#pragma once

#include "codegen/read/assembly.h"
#include "codegen/target/target.h"

#include <llvm/ADT/ArrayRef.h>

namespace llvm {
class Function;
} // namespace llvm

namespace wavecheck {

/// Some processors need priorities around their exports, so the code's cannot be paired with the source's.
/// Whether they are plainly just those that the exports need. Each list holds a function and its callees.
bool hasPlainPriorities(llvm::ArrayRef<const llvm::Function*> source,
                        llvm::ArrayRef<const MachineFunction*> code, const Target& target);

} // namespace wavecheck
