#pragma once

#include "codegen/compile/compiler.h"

namespace wavecheck {

/// One file of IR under one configuration: the source as the backend receives it, and the means to compile
/// it.
class Program {
public:
  /// `defaultProcessor` is for functions whose processor neither they nor the flags name. Throws InputError.
  Program(InputFile input, LlcFlags flags, Compiler compiler = {}, const std::string& defaultProcessor = "");
  Program(Program&&) noexcept;
  ~Program();

  const InputFile& input() const { return input_; }
  const LlcFlags& flags() const { return flags_; }
  const Compiler& compiler() const { return compiler_; }
  const llvm::Module& module() const { return *module_; }

  /// The functions that it defines, in order.
  std::vector<const llvm::Function*> functions() const;
  /// The defined function with that displayName, or null.
  const llvm::Function* find(std::string_view name) const;

  /// That function, or else those that have this name in C++.
  std::vector<const llvm::Function*> findAll(std::string_view name) const;

  /// Compiles in a child process. Throws InputError.
  Compilation compile() const;

  /// The target of one function's code in `compilation`. Throws Unsupported.
  Target targetOf(const llvm::Function& function, const Compilation& compilation = {}) const;

  /// The program cut down to one function and what that needs, so that it cannot fail for another's sake.
  /// `copy` is set to the function's counterpart.
  Program only(const llvm::Function& function, const llvm::Function*& copy) const;

private:
  Program(const Program& whole, std::unique_ptr<llvm::Module> part, std::string text);

  InputFile input_;
  LlcFlags flags_;
  Compiler compiler_;
  std::shared_ptr<llvm::LLVMContext> context_;
  std::unique_ptr<llvm::Module> module_;
};

/// The given files, and the IR and MIR files (.ll, .bc and .mir) under the given folders in order of name.
/// With `orSources`, a folder that has none gives its HIP and OpenCL files. Throws InputError.
std::vector<std::string> findInputs(const std::vector<std::string>& paths, bool orSources = false);

} // namespace wavecheck
