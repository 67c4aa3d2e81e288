#pragma once

#include "process/pool.h"
#include "verify/comparisons/ir_comparison.h"
#include "verify/driver/units.h"

namespace llvm {
class Module;
} // namespace llvm

namespace wavecheck {

/// Whether a unit's IR is held against other IR: what opt makes of it, or what is given as its code.
bool endsInIr(const Unit& unit, const std::optional<InputFile>& code);

/// A program together with the IR that passes made of it, or with their failure to give any.
class OptimizedProgram {
public:
  /// Runs opt with the program's flags. Throws InputError.
  OptimizedProgram(const Program& program, const Optimizer& optimizer);
  /// Takes `output` as what the passes gave. Throws InputError.
  OptimizedProgram(const Program& program, const InputFile& output);
  OptimizedProgram(OptimizedProgram&&) noexcept;
  ~OptimizedProgram();

  const Compilation& compilation() const { return compilation_; }
  bool wasRemoved(const llvm::Function& function) const;
  /// Throws Unsupported.
  IrSubject subject(const llvm::Function& function) const;

private:
  void read(const InputFile& output);
  const llvm::Function* find(const llvm::Function& function) const;

  const Program& program_;
  Compilation compilation_;
  std::unique_ptr<llvm::Module> module_;
  std::string unreadable_;
};

/// Checks such a unit's functions, and sends each row as JSON. Throws InputError.
void verifyIr(const Unit& unit, const VerifyOptions& options, const JobSlots& slots, const Send& sendCode,
              const Send& sendRemoved, const Send& sendRow);

} // namespace wavecheck
