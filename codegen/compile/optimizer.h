#pragma once

#include "codegen/compile/compiler.h"

namespace wavecheck {

/// Whether these flags, given with a file of IR, name passes for opt to run.
bool namesIrPasses(const LlcFlags& flags);

/// Whether a file that is offered as a compiler's output is IR, by its name or as bitcode.
bool isIr(const InputFile& file);

/// The opt under test. It runs as a program, and takes its flags in llc's spelling.
class Optimizer {
public:
  /// The opt called `name`, or else the one that belongs to `backend`. Throws InputError.
  Optimizer(const std::string& name, const Compiler& backend, double seconds = Compiler::defaultSeconds);

  /// Its path as it was given or found, or nothing for the linked LLVM's.
  const std::string& name() const { return name_; }
  /// The same, or `opt-22`.
  std::string command() const;
  /// Stands for it where only the release matters.
  const Compiler& release() const { return release_; }

  /// Gives IR as text. `triple` is the one that the input was read with. Throws InputError if opt does not
  /// take the flags or cannot read the input.
  Compilation run(const InputFile& input, LlcFlags flags, const std::string& triple) const;

private:
  std::string name_;
  std::string path_;
  Compiler release_;
  Limits limits_;
};

} // namespace wavecheck
