#pragma once

#include "semantics/isa/walker.h"
#include "verify/core/comparison.h"

namespace wavecheck {

constexpr Register returnAddressRegister{RegisterFile::Sgpr, 30, 2};

/// What two versions of machine code must agree on, beside memory.
struct CodeInterface {
  struct Output {
    Register reg;
    std::optional<uint32_t> bits; ///< Of a single register, if not all of them matter.
  };

  std::vector<Register> inputs; ///< Shown first. Any other register that the source names is an input too.
  Hint::Kind vectorInputs = Hint::Kind::Integer; ///< What tests should put in vector registers.
  std::vector<Output> outputs;
  bool sccIsOutput = false;
  bool returns = false; ///< Both go back to the address in s[30:31]. Otherwise they end the program.
  /// The target may do anything where the source traps or goes astray. Otherwise it must do so too.
  bool sourceFinishes = false;
};

/// Two versions of a function's machine code, run from the same unknown registers.
class CodeComparison final : public Comparison {
public:
  /// The processor and both versions must outlive this.
  CodeComparison(const Target& processor, Launch launch, const MachineCode& source, const MachineCode& target,
                 CodeInterface interface);

  const Launch& launch() const override { return launch_; }
  const std::vector<Described>& arguments() const override { return arguments_; }
  Outcome runSource(Effects& effects) override;
  Outcome runTarget(Effects& effects) override;

private:
  void declareInput(Register reg);
  MachineExit run(const MachineCode& code, Effects& effects) const;
  Outcome outcomeOf(const MachineExit& exit) const;

  const Target& processor_;
  Launch launch_;
  const MachineCode& source_;
  const MachineCode& target_;
  CodeInterface interface_;
  std::vector<Described> arguments_;
};

} // namespace wavecheck
