#pragma once

#include "codegen/mir/mir_program.h"
#include "verify/driver/compiled_program.h"

#include <llvm/ADT/STLFunctionalExtras.h>

// Judges a function at the stages between the backend's passes. All blame is built on these.
namespace wavecheck {

class Stages {
public:
  using CodeJudge = llvm::function_ref<Result(const CompiledProgram&, const llvm::Function&)>;
  using MirJudge = llvm::function_ref<Result(MirProgram&, const llvm::MachineFunction&)>;

  /// Of the function named `function`, as `llc` compiles `input`. All must outlive this.
  Stages(const Compiler& llc, const InputFile& input, const LlcFlags& flags, std::string function)
      : llc_(llc), input_(input), flags_(flags), function_(std::move(function)) {}

  /// Judges `code` as that of the IR that a pass left. Throws InputError.
  Result judgeCodeFor(const std::string& ir, const std::string& code, CodeJudge judge) const;
  /// Whether that IR allows what `code` does on the witness, if that can be told. Throws InputError.
  std::optional<bool> allows(const std::string& ir, const std::string& code, const Witness& witness) const;

  /// Judges the MIR that llc's `-stop-after=pass` gives. Unless it `mustBeValid`, it may have what a later
  /// pass makes legal.
  Result judgeMir(const std::string& pass, MirJudge judge, bool mustBeValid = false) const;
  /// The same, by a comparison with the subject's IR.
  Result compareMir(const std::string& pass, const Subject& subject,
                    llvm::function_ref<Result(Comparison&)> check, bool mustBeValid = false) const;

private:
  const Compiler& llc_;
  const InputFile& input_;
  const LlcFlags& flags_;
  std::string function_;
};

} // namespace wavecheck
