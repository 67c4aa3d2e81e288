#pragma once

#include "codegen/read/assembly.h"
#include "codegen/target/target.h"

#include <llvm/ADT/ArrayRef.h>

namespace llvm {
class Function;
} // namespace llvm

namespace wavecheck {

/// Which bytes an image or a format reaches is not modelled, so no value shows the order of such an access
/// and another. This says whether that order may matter on either side. Each list holds a function and its
/// callees.
bool mayDependOnUnitOrder(llvm::ArrayRef<const llvm::Function*> source,
                          llvm::ArrayRef<const MachineFunction*> code, const Target& target);

} // namespace wavecheck
