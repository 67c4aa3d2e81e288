#pragma once

#include "verify/static/memory_model/events.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/Dominators.h>

// A function's IR with only what touches memory left in each block.
namespace wavecheck::memory_model {

struct SourceStep {
  const llvm::Instruction* instruction = nullptr;
  Traffic traffic = 0;
  std::optional<size_t> event;
  std::optional<Order> fence;
  Origins origins = origin::untraced;
};

struct SourceSteps {
  explicit SourceSteps(const llvm::Function& function);

  /// Whether the code of a block runs whenever the function does, whatever the compiler folds.
  bool alwaysRuns(const llvm::BasicBlock* block) const;

  const llvm::Function& source;
  llvm::DominatorTree dominators;
  llvm::PostDominatorTree postDominators;
  bool mayFold = false;     ///< The compiler may know which way a branch goes, or that a loop never ends.
  bool isStructured = true; ///< Each branch and each loop has one way in and one way out.
  llvm::DenseMap<const llvm::BasicBlock*, std::vector<SourceStep>> blocks; ///< Those that can be reached.
};

/// Gives each event the orders of the fences around it. A fence that no event takes keeps its own event.
void tieFences(const SourceSteps& steps, Tying tying, SourceEvents& events);

} // namespace wavecheck::memory_model
