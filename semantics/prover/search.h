#pragma once

#include "semantics/solver/solver.h"

namespace wavecheck {

struct SearchResult {
  /// Satisfiable comes with a model of the condition and all facts, on which the scalar evaluator agrees.
  Answer answer;
  /// It found a model in which some operator without a circuit has a wrong value.
  bool needsArithmetic = false;
  /// The facts that it took in.
  std::vector<Term> factsUsed;
  /// Whether it used anything about inputs, memory or lanes beyond the condition itself.
  bool usedContext = false;
};

/// Decides a condition by a SAT search on its circuit, in this process. Operators without a circuit are
/// unknown values. A fact, or one of those operators' axioms, is added only when a model breaks it.
SearchResult search(Term condition, llvm::ArrayRef<Term> facts, int64_t mostSteps);

} // namespace wavecheck
