#pragma once

#include "verify/comparisons/rewriting_effects.h"

namespace llvm {
class Function;
} // namespace llvm

namespace wavecheck {

/// Follows what a function stores through arguments that are marked `dead_on_return`.
class DeadStores final : public RewritingEffects {
public:
  /// `pointers` has the first element of each argument.
  DeadStores(Graph& graph, Effects& inner, const llvm::Function& function, std::vector<Term> pointers);

  void store(const Access& access, Bytes value) override;
  std::vector<Term> loop(std::vector<Term> values,
                         const std::function<LoopState(std::vector<Term>)>& iteration) override;

  /// Makes those bytes poison, as the return does.
  void poisonAll();

private:
  const llvm::Function& function_;
  std::vector<Term> pointers_;
  std::vector<Access> dead_;
  bool inLoop_ = false;
};

bool hasDeadArguments(const llvm::Function& function);
/// Whether it may also store to such memory in a way that DeadStores does not follow, as in a loop or a
/// callee.
bool hasUntracedDeadStores(const llvm::Function& function);

} // namespace wavecheck
