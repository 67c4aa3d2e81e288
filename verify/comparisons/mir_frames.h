#pragma once

#include "semantics/isa/wave.h"

namespace llvm {
class MachineFunction;
} // namespace llvm

namespace wavecheck {

/// One layout of the stack frame for two versions of a function of target instructions: that of the later
/// one if it has been given one.
class MirFrames {
public:
  /// Sets up the launch's stack. Throws Unsupported.
  MirFrames(const llvm::MachineFunction& before, const llvm::MachineFunction& after, Launch& launch);

  /// Whether the passes have turned stack objects into offsets, or added a frame.
  bool wasLaidOut() const { return wasLaidOut_; }
  /// Throws Unsupported.
  Term addressOf(const llvm::MachineFunction& function, int index) const;
  /// Gives the stack pointer and the scratch descriptor their values.
  void enter(Wave& entry) const;

  /// Words of the objects that the earlier version stores to by name, each with its address.
  const std::vector<std::pair<std::string, Term>>& storedWords() const { return storedWords_; }

private:
  void listStoredWords();

  const llvm::MachineFunction& before_;
  const llvm::MachineFunction& after_;
  bool wasLaidOut_ = false;
  bool hasFrame_ = false;
  std::map<std::pair<const llvm::MachineFunction*, int>, Term> addresses_;
  std::vector<std::pair<std::string, Term>> storedWords_;
};

} // namespace wavecheck
