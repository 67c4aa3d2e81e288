#pragma once

#include "codegen/read/assembly.h"
#include "codegen/target/target.h"

#include <llvm/ADT/ArrayRef.h>

namespace llvm {
class Function;
} // namespace llvm

namespace wavecheck {

/// Names something that the code does, that no value shows, and that nothing in the source accounts for. It
/// may be harmless, but rules out a proof. Each list holds a function and its callees.
std::string findUnasked(llvm::ArrayRef<const llvm::Function*> source,
                        llvm::ArrayRef<const MachineFunction*> code, const Target& target);

} // namespace wavecheck
