#pragma once

#include "codegen/read/assembly.h"

#include <llvm/ADT/ArrayRef.h>

namespace llvm {
class Function;
} // namespace llvm

namespace wavecheck {

/// Whether all that the code marks as inline assembly is whole statements of the source, with their operands
/// filled in. The rules for hazards pass over it, since its author answers for it.
bool keepsInlineText(llvm::ArrayRef<const llvm::Function*> source, const MachineFunction& code);

} // namespace wavecheck
