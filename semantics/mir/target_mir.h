#pragma once

#include "semantics/mir/target_values.h"

namespace wavecheck {

/// Whether it does nothing but name registers: an S_NOP that has some, or inline assembly that is a comment.
/// Tests keep values alive with these, and make unknown ones.
bool isMarker(const llvm::MachineInstr& instruction);
/// Whether it returns or ends the program.
bool isExit(const llvm::MachineInstr& instruction);

/// The name of the trace note of an instruction whose flags are untrue.
constexpr std::string_view untrueFlagsNote = "untrue flags";

/// The values that a comparison wants of a run, and gives to it.
struct MirProbes {
  struct Watch {
    size_t index; ///< Among the run's watched values.
    MirPlace place;
    bool isOfOneVisit = false; ///< Otherwise it is of the last.
  };

  size_t watchCount = 0;
  /// By the marker or exit at which they are read. Null stands for the end of a block that leads nowhere.
  std::multimap<const llvm::MachineInstr*, Watch> watches;
  /// The input that a marker's result gets. A marker's other results are left as they are.
  llvm::DenseMap<const llvm::MachineOperand*, std::string> inputs;
};

struct MirExit {
  struct Watched {
    Term value; ///< As last read. Missing if it never is.
    Term wasRead;
  };

  Wave wave;
  Term finished; ///< One bit.
  std::vector<Watched> watched;
};

/// A function of target instructions, on virtual registers, physical ones or both, ready to be run any number
/// of times. Real instructions have the meaning of their assembly.
class TargetMir {
public:
  /// `function` must outlive this. Throws Unsupported.
  TargetMir(const llvm::MachineFunction& function, unsigned waveSize);

  const MirLayout& layout() const { return layout_; }
  /// Runs it from the physical registers of `entry`. Throws Unsupported.
  MirExit run(const Wave& entry, const MirInputs& inputs, const MirProbes& probes = MirProbes()) const;

  /// Each instruction that does something, in order. A run reports them to its effects, numbered from 1.
  const std::vector<const llvm::MachineInstr*>& instructions() const { return instructions_; }

private:
  class Walk;

  MirLayout layout_;
  std::vector<const llvm::MachineInstr*> instructions_;
  llvm::DenseMap<const llvm::MachineInstr*, unsigned> lines_;
  llvm::DenseMap<const llvm::MachineInstr*, PrintedInstruction> printed_;
};

} // namespace wavecheck
