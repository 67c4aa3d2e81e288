#pragma once

#include "semantics/ir/context.h"
#include "semantics/mir/function_info.h"

namespace llvm {
class GlobalValue;
class MachineInstr;
} // namespace llvm

namespace wavecheck::ir {

/// The 32-bit registers in a register named like `vgpr0_vgpr1`, or none if it is a special one.
std::vector<std::string> wordsOf(std::string_view name);

/// What two versions of one MIR function share: the registers on entry and the addresses of objects. MIR has
/// no signature, so the inputs are the registers that either version reads.
class MirSurroundings {
public:
  /// Registers that the reference reads as one value.
  struct Input {
    std::string name;
    Term value;
    std::optional<Format> format;
  };

  MirSurroundings(Graph& graph, const llvm::MachineFunction& reference, const llvm::MachineFunction& other,
                  const Target& target);

  /// For a function that runs in a launch made elsewhere, with these words in its registers.
  MirSurroundings(const Launch& launch, std::map<std::string, Term> registers,
                  const llvm::MachineFunction& function, const Target& target);

  const Target& target() const { return target_; }
  const Launch& launch() const { return launch_; }
  const FunctionRules& rules() const { return rules_; }
  const std::vector<Input>& inputs() const { return inputs_; }
  /// The 32-bit registers that the reference writes.
  const std::vector<std::string>& outputs() const { return outputs_; }

  Term onEntry(const std::string& word);
  Term addressOf(const llvm::GlobalValue& global) const;
  Term gotEntryOf(const llvm::GlobalValue& global) const;
  /// Throws Unsupported for an object that only the other version has.
  Term addressOfFrameObject(int index) const;

private:
  void describeInput(const llvm::MachineFunction& function, const llvm::MachineInstr& copy);
  void bindImplicitInputs(const llvm::MachineFunction& function, const FunctionInfo& info,
                          bool loadsApertures);
  void bindWorkItemIds(const llvm::MachineFunction& function, const FunctionInfo& info);
  void placeApertures(const FunctionInfo& info);
  void placeGlobal(const llvm::GlobalValue& global);
  /// Returns the bytes that the objects take from `base` up.
  uint64_t placeFrame(const llvm::MachineFunction& function, Term base);
  void findOutputs(const llvm::MachineFunction& function);
  void bind(const std::vector<std::string>& words, Term value);
  Term fixedAddress(const std::string& name, bool isSegment);

  Graph& graph_;
  Target target_;
  Launch launch_;
  FunctionRules rules_;
  std::map<std::string, Term> registers_;
  std::vector<Input> inputs_;
  std::vector<std::string> outputs_;
  std::map<int, Term> frame_;
  uint64_t addresses_ = 0;
};

} // namespace wavecheck::ir
