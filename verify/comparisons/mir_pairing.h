#pragma once

#include "semantics/mir/target_mir.h"
#include "verify/core/comparison.h"

#include <deque>

// Finds what two versions of a MIR function hand on and take in at the same places.
namespace wavecheck {

struct MirPairing {
  struct Value {
    std::string name;
    const llvm::MachineOperand* operand = nullptr; ///< One that names it in the earlier version.
  };

  std::vector<Value> values; ///< Those that are watched.
  MirProbes before;
  MirProbes after;

  /// Watches a physical register at every end of both functions.
  void addResult(const llvm::MachineFunction& first, const llvm::MachineFunction& second,
                 llvm::MCRegister reg);
};

/// Pairs the operands of markers and exits. With `onlyVirtual`, each virtual operand is a value of its own,
/// in their order. Throws Unsupported.
MirPairing pairOperands(const llvm::MachineFunction& before, const llvm::MachineFunction& after,
                        unsigned waveSize, bool onlyVirtual);

/// Whether the passes changed the flow between markers that cannot be told apart. Throws Unsupported.
bool markersAreGuessed(const llvm::MachineFunction& before, const llvm::MachineFunction& after);

/// For each virtual register, a name that passes keep: its own, or its rank among those that have none.
llvm::DenseMap<llvm::Register, std::string> stableNames(const llvm::MachineFunction& function);

/// What a function takes in when it is the one that is checked: any bits wherever it leaves them open.
MirInputs inputsOfChecked(Graph& graph, const llvm::MachineFunction& function,
                          std::function<Term(int)> frameAddress);
/// The name of such an input for a word that has not been written.
std::string unwrittenInput(const std::string& holder, unsigned word, Scope scope);

/// A function's instructions as text, for counting what ran.
class MirLines {
public:
  explicit MirLines(const TargetMir& code);
  const std::vector<CodeLine>& all() const { return lines_; }

private:
  std::deque<std::string> texts_;
  std::vector<CodeLine> lines_;
};

/// Puts the scratch descriptor where a function expects it, if it has anything in private memory.
void provideScratch(const llvm::MachineFunction& function, Wave& entry);

} // namespace wavecheck
