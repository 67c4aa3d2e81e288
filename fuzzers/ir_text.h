#pragma once

#include "codegen/compile/source_module.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/Twine.h>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace llvm {
class Function;
class GlobalValue;
class Instruction;
class LLVMContext;
class Module;
} // namespace llvm

// The fuzzer keeps each function as the text of a module of its own, and joins them only to compile.
namespace wavecheck {

/// Null if `text` is not valid IR.
std::unique_ptr<llvm::Module> parseIfValid(std::string_view text, llvm::LLVMContext& context);

/// Whether a function is checked in its own right: it is defined, and is not there for another's sake.
bool isEntry(const llvm::Function& function);

/// The functions and variables that a function needs, at any depth, without intrinsics.
std::vector<llvm::GlobalValue*> dependentsOf(const llvm::Function& function);

/// The function itself, and then the defined functions that it needs.
std::vector<const llvm::Function*> functionsOf(const llvm::Function& function);

/// Whether the function can be copied to another module with all that it needs.
bool isMovable(const llvm::Function& function);

/// Makes such a copy, in a module of the same context. Nothing that is copied has a name.
llvm::Function& copyFunction(llvm::Function& function, llvm::Module& into);

/// Names a function, and what it needs `NAME.0` and up.
void nameWithDependents(llvm::Function& function, const llvm::Twine& name);

/// Erases what these functions do not need.
void keepOnly(llvm::Module& module, llvm::ArrayRef<llvm::Function*> functions);

/// A module with only this movable function, as `@f`, and what it needs.
std::string printAlone(llvm::Function& function);

/// Each function of `module` that is movable and small enough to mutate, tied to no processor.
std::vector<std::string> seedsFrom(llvm::Module& module);

/// The functions of corpus/.
std::vector<std::string> builtInSeeds();

/// What an instruction does, and to what kinds of type: `fma.bf16` or `sext.i64.i<64`.
std::string operationName(const llvm::Instruction& instruction);

/// The names of the operations of a function and its callees, sorted, each once.
std::vector<std::string> operationsOf(const llvm::Function& function);

/// The kinds of type in a function that the processor has no arithmetic for, sorted, each once.
std::vector<std::string> emulatedTypesOf(const llvm::Function& function, const Target& target);

} // namespace wavecheck
