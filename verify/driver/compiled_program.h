#pragma once

#include "codegen/compile/program.h"
#include "verify/driver/check.h"
#include "verify/driver/row.h"

namespace wavecheck {

/// The verdict on a compilation that did not succeed.
Result failureOf(const Compilation& compilation);

/// A function's row before it has a verdict.
Row rowFor(const llvm::Function& function, const std::string& path, const LlcFlags& flags,
           const Compiler& compiler);

/// A program together with its machine code, or with the compiler's failure to give any.
class CompiledProgram {
public:
  /// Compiles it. Throws InputError.
  explicit CompiledProgram(const Program& program);
  /// Takes its code from assembly, a code object or a fat binary. Throws InputError.
  CompiledProgram(const Program& program, const InputFile& code);

  const Program& program() const { return program_; }
  const Compilation& compilation() const { return compilation_; }

  /// Throws Unsupported.
  Subject subject(const llvm::Function& function) const;
  /// Any verdict, `rejected` and `crash` included.
  Result check(const llvm::Function& function, const CheckOptions& options) const;
  Replay replay(const llvm::Function& function, const Witness& witness) const;
  /// Leaves out of a difference's witness what the difference does not need, within a little time.
  void simplifyWitness(const llvm::Function& function, Result& result) const;
  /// The function's instructions, or nothing.
  std::string listing(const llvm::Function& function) const;

  bool wasRemoved(const llvm::Function& function) const;

private:
  const Program& program_;
  Compilation compilation_;
  Assembly assembly_;
  std::string unreadable_; ///< Why there is no assembly, though there is code.
};

} // namespace wavecheck
