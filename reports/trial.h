#pragma once

#include "reports/finding.h"
#include "verify/driver/compiled_program.h"

namespace wavecheck {

/// A reproducer, compiled. Reducing, blaming and replaying all come down to asking these many questions.
class Trial {
public:
  /// Throws InputError if the function is missing, or the compiler cannot read the text or the flags.
  Trial(const Reproducer& input, const Compiler& compiler, const std::string& path = "reduced.ll");
  Trial(const Trial&) = delete;

  const llvm::Function& function() const { return function_; }
  const CompiledProgram& compiled() const { return compiled_; }
  const Compilation& compilation() const { return compiled_.compilation(); }

  /// Runs the input of `fault`'s counterexample. Without one, as for a missing wait, it searches.
  Replay rerun(const Result& fault) const;
  /// Tests briefly, starting with that input.
  Result search(const Result& fault = {}, double seconds = 1) const;

private:
  Program program_;
  const llvm::Function& function_;
  CompiledProgram compiled_;
};

/// Whether two results are failures of one kind: both wrong values, breaches of one rule, or crashes with the
/// same words.
bool failsAlike(const Result& first, const Result& second);

/// A crash's message without the operands and numbers that vary among instances of one bug.
std::string crashSignature(std::string_view message);

/// Whether the fault shows under other flags, on its own input.
bool failsWith(const Fault& fault, const LlcFlags& flags, const Compiler& compiler);

/// The fault as `input` has it under a compiler, if that goes wrong just so on the same witness.
std::optional<Fault> sameFault(const Fault& fault, const Reproducer& input, const Compiler& compiler);

/// The same under the linked LLVM, for a fault of another compiler.
std::optional<Fault> inLinkedRelease(const Fault& fault, const Compiler& compiler);

/// The verdict of a brief search that starts with the fault's input, or Rejected if the compiler does not
/// take the text or the flags. The text is respelt for an older compiler.
Result recheck(const Fault& fault, const Compiler& compiler, double seconds = 1);

} // namespace wavecheck
