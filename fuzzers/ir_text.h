#pragma once

#include "codegen/compile/source_module.h"

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace llvm {
class Function;
class Instruction;
class LLVMContext;
class Module;
} // namespace llvm

// The fuzzer keeps each function as the text of a module of its own, and joins them only to compile.
namespace wavecheck {

/// Null if `text` is not valid IR.
std::unique_ptr<llvm::Module> parseIfValid(std::string_view text, llvm::LLVMContext& context);

/// Whether the function can move to another module: it refers to no global but intrinsics.
bool standsAlone(const llvm::Function& function);

/// Copies a function that stands alone into another module of the same context.
llvm::Function& copyFunction(llvm::Function& function, llvm::Module& into);

/// A module with only this function, which stands alone, as `@f`.
std::string printAlone(llvm::Function& function);

/// Each function of `module` that stands alone and is small enough to mutate, tied to no processor.
std::vector<std::string> seedsFrom(llvm::Module& module);

/// The functions of corpus/.
std::vector<std::string> builtInSeeds();

/// What an instruction does, and to what kinds of type: `fma.bf16` or `sext.i64.i<64`.
std::string operationName(const llvm::Instruction& instruction);

/// The names of a function's operations, sorted, each once.
std::vector<std::string> operationsOf(const llvm::Function& function);

/// The kinds of type in a function that the processor has no arithmetic for, sorted, each once.
std::vector<std::string> emulatedTypesOf(const llvm::Function& function, const Target& target);

} // namespace wavecheck
