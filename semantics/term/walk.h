#pragma once

#include "semantics/term/term.h"

#include <functional>
#include <vector>

namespace wavecheck {

/// Every term that `roots` depend on, themselves included, operands first.
std::vector<Term> postOrder(llvm::ArrayRef<Term> roots);

/// The variables that `roots` depend on.
std::vector<Term> variablesOf(llvm::ArrayRef<Term> roots);

/// Rebuilds terms in a graph, which may be their own, with some of them replaced. Rewrites apply anew.
class Substitution {
public:
  /// Gives the replacement for `original`, whose operands have become `operands`, or no term to keep it.
  using Rule = std::function<Term(Term original, llvm::ArrayRef<Term> operands)>;

  explicit Substitution(Graph& into, Rule rule = {}) : into_(into), rule_(std::move(rule)) {}
  void replace(Term original, Term replacement);
  Term operator()(Term term);

private:
  Term known(Term term) const { return term.id() < results_.size() ? results_[term.id()] : Term(); }
  Term rebuild(Term term);

  Graph& into_;
  Rule rule_;
  std::vector<Term> results_;
};

} // namespace wavecheck
