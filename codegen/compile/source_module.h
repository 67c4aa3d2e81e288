#pragma once

#include "codegen/compile/llc_flags.h"
#include "codegen/target/target.h"

#include <memory>

namespace llvm {
class Function;
class LLVMContext;
class Module;
} // namespace llvm

// The source as the backend receives it: after llc's flags have become attributes, and before any pass.
namespace wavecheck {

constexpr unsigned linkedRelease = 22;
constexpr size_t maxFunctionInstructions = 200'000;
constexpr size_t maxNesting = 500;                               ///< Of brackets in the text of IR.
constexpr std::string_view twinPrefix = "__clang_ocl_kern_imp_"; ///< See isUncalledTwin.

/// A file's name, for messages, and its bytes.
struct InputFile {
  std::string path;
  std::string bytes;
};

bool isBitcode(std::string_view bytes);

/// Reads and verifies IR or bitcode, as `release` understands it. `flags` choose the data layout. A function
/// that only a later release could read is left empty, and targetOf refuses it. Throws InputError.
std::unique_ptr<llvm::Module> parseModule(const InputFile& input, const LlcFlags& flags,
                                          llvm::LLVMContext& context, unsigned release = linkedRelease);

/// The triple that llc would compile for, or amdgcn-amd-amdhsa if nothing names one.
std::string tripleOf(const LlcFlags& flags, std::string_view moduleTriple);

/// Adds the -mcpu that a module's triple, such as `amdgpu11.00`, stands for, unless the flags overrule it.
void takeProcessorFromTriple(LlcFlags& flags, std::string_view moduleTriple);

/// Gives a module the triple, data layout and function attributes that llc would. Call it once for a module.
/// It resets LLVM's global options. Throws FlagError.
void applyFlags(llvm::Module& module, const LlcFlags& flags);

/// The target of a function of such a module. Throws Unsupported.
Target targetOf(const llvm::Function& function, const LlcFlags& flags, unsigned release = linkedRelease);

/// A function's name without `@` and quotes, or its number if it has none.
std::string displayName(const llvm::Function& function);

/// Whether `name` is this symbol, or the name that its function has in C++, without scope and parameters.
bool goesBy(std::string_view symbol, std::string_view name);

/// The defined functions that are kernels, or that a kernel can reach, in their order.
std::vector<const llvm::Function*> kernelsAndCallees(const llvm::Module& module);

/// Whether it is the callable copy that clang makes of each OpenCL kernel, and nothing calls it.
bool isUncalledTwin(const llvm::Function& function);

std::string printModule(const llvm::Module& module);

/// Prints what llc of that release can read, as far as that is a matter of spelling. The module loses its
/// name and its intrinsics' attributes, which every reader restores in its own way.
std::string printPortable(llvm::Module& module, unsigned release = linkedRelease);

/// A copy of a function's module that defines only that function and those that it needs. Functions keep
/// their order, and `copy` is set to the function's own.
std::unique_ptr<llvm::Module> extractFunction(const llvm::Function& function,
                                              llvm::Function** copy = nullptr);

/// The same for the text that the module was read from, which an older llc may need as it was written.
/// Nothing if the text is not laid out as LLVM prints it.
std::optional<std::string> extractFunctionText(const llvm::Function& function, std::string_view text);

} // namespace wavecheck
