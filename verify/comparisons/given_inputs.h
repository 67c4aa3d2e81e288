#pragma once

#include "verify/core/comparison.h"
#include "verify/core/knowledge.h"

namespace llvm {
class Function;
} // namespace llvm

namespace wavecheck {

/// Ties what the user knows to a function's arguments, and adds it to the launch's precondition. Names that
/// this function lacks are for others. Throws InputError if a value does not suit its argument.
void applyKnowledge(const Knowledge& knowledge, llvm::ArrayRef<Described> arguments, Launch& launch);

/// Throws InputError unless each argument that `knowledge` names belongs to one of the functions.
void checkArgumentNames(const Knowledge& knowledge, llvm::ArrayRef<const llvm::Function*> functions);

} // namespace wavecheck
