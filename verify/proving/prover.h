#pragma once

#include "semantics/solver/solver.h"
#include "semantics/term/graph.h"
#include "verify/engine/deadline.h"

#include <llvm/ADT/DenseMap.h>

namespace wavecheck {

/// From cheapest to dearest.
enum class Method : uint8_t { Normalise, Enumerate, Solve };

/// Decides questions about the terms of its own graph, the cheap ways first: normal forms and algebra,
/// enumeration, Z3 with costly operators unknown, merging inner values that agree in tests, and Z3 in full.
class Prover {
public:
  /// Each solver query is written to `smtFolder`, if that is not empty.
  explicit Prover(unsigned waveSize, std::string smtFolder = {});

  Graph& graph() { return graph_; }

  /// Whether `a` and `b` can differ while `premise` and all `facts` hold. Satisfiable comes with a model on
  /// which the scalar evaluator agrees.
  Answer findDifference(Term premise, Term a, Term b, llvm::ArrayRef<Term> facts, const Deadline& deadline);
  /// Tries briefly to show that two terms are always equal.
  bool areEqual(Term a, Term b, const Deadline& deadline);

  /// The dearest method that a success has needed.
  Method method() const { return method_; }
  bool usedApproximationBounds() const { return usedApproximationBounds_; }

private:
  struct Goal {
    Term premise, a, b;
    Term failure() const { return premise & ne(a, b); }
  };

  Answer decide(Goal goal, const Deadline& deadline);
  Answer quickly(const Goal& goal, double seconds, const Deadline& deadline);
  Answer enumerate(const Goal& goal, double seconds, const Deadline& deadline);
  Answer ask(Term failure, bool abstractCostly, const Deadline& deadline);
  Goal mergeEqualParts(const Goal& goal, const Deadline& deadline);

  Graph graph_;
  Graph general_;                          ///< Questions with their leaves renamed.
  llvm::DenseMap<unsigned, bool> settled_; ///< By term of general_: whether it was shown impossible.
  llvm::DenseMap<unsigned, Term> merged_;  ///< Terms shown equal to an older one.
  std::string smtFolder_;
  Method method_ = Method::Normalise;
  bool usedApproximationBounds_ = false;
};

} // namespace wavecheck
