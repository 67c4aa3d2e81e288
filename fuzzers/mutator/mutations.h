#pragma once

#include "codegen/target/target.h"
#include "fuzzers/dice.h"

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace wavecheck::mutator {

/// Adds a new function of a few idioms to `module`.
llvm::Function& generateFunction(llvm::Module& module, const Target& target, Dice& dice);

/// Replaces `function` by one that differs in a few places. `donor`, which may be null, is another function
/// of the same context to take expressions from. The result is nearly always valid, but the caller must
/// verify it.
llvm::Function& mutateFunction(llvm::Function& function, llvm::Function* donor, const Target& target,
                               Dice& dice);

/// Whether the processor and the operating system have all that `function` asks for, as far as is known.
bool suitsTarget(const llvm::Function& function, const Target& target);

} // namespace wavecheck::mutator
