#pragma once

#include <string>
#include <vector>

namespace llvm {
class Function;
class Instruction;
} // namespace llvm

// What passes did to a function that running it does not show. Both versions are in one LLVMContext.
namespace wavecheck {

/// A function, and then the defined functions that it can reach.
std::vector<const llvm::Function*> withCallees(const llvm::Function& root);

/// Whether the two are the same but for names and debug information, as is all that they refer to.
bool isUnchanged(const llvm::Function& before, const llvm::Function& after);

/// Throws Unsupported if the two are not called alike, or do not start from the same variables.
void requireSameInterface(const llvm::Function& before, const llvm::Function& after);

/// A change that may be wrong although no value shows it, such as a new `reassoc` or a lost `volatile`; or
/// nothing.
std::string unseenChange(const llvm::Function& before, const llvm::Function& after);

/// In words, how a fence or an access that acquires or releases orders others; or nothing.
std::string orderingIn(const llvm::Instruction& instruction);
/// Whether the function or a callee has such an instruction.
bool ordersAccesses(const llvm::Function& root);
/// Whether the passes may have had one lane make an atomic operation for its wave.
bool mayCombineLanes(const llvm::Function& before, const llvm::Function& after);

/// Whether `after` has `reassoc`, `arcp` or `afn` anywhere, and `before` has that flag nowhere.
bool bringsFastMath(const llvm::Function& before, const llvm::Function& after);

/// What the passes may know and the model does not, so that a difference need not be a fault; or nothing.
std::string knowledgeOfPasses(const llvm::Function& before, const llvm::Function& after);

/// Whether `after` has an `undef` that may stand for what `before` reads from its own unwritten memory.
bool mayNameUnwrittenMemory(const llvm::Function& before, const llvm::Function& after);

} // namespace wavecheck
