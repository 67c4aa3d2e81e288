#pragma once

#include "verify/pieces/conditions.h"

#include <llvm/ADT/DenseSet.h>

#include <map>
#include <memory>

namespace wavecheck::pieces {

/// `term`'s operator on other operands. A shuffle is left whole: rewriting would copy all that it reads.
Term remake(Graph& graph, Term term, llvm::ArrayRef<Term> operands);

/// Terms as a lane sees them in which some conditions hold. Selections that those settle are gone, such as
/// the masking of a register's writes and the branches that skip an empty mask.
class View {
public:
  /// Gives the value that an atom is sure to have in a view, or no term.
  using Oracle = std::function<Term(View& view, Term atom)>;

  /// A view from any lane at all.
  View(Conditions& conditions, Oracle oracle) : conditions_(conditions), oracle_(std::move(oracle)) {}

  Term operator()(Term term);
  /// The view from those of these lanes in which `condition` holds too.
  View& within(Term condition);
  /// The view from any lane of the same wave.
  View& everyLane();

  View* outer() const { return outer_; }
  bool isImpossible() const { return context_ == Conditions::never; }
  bool allows(Term condition) const { return !conditions_.implies(context_, conditions_.of(condition) ^ 1); }
  /// What holds in it, for a prover.
  const std::vector<Term>& premises() const { return premises_; }

private:
  Term settled(Term condition);
  Term nextOperand(Term term) const;
  Term readWhere(llvm::ArrayRef<Term> known, Term value);
  Term rebuild(Term term);
  Term withAtomsDecided(Term condition);
  void learnAtoms();

  Conditions& conditions_;
  Oracle oracle_;
  Literal context_ = Conditions::always;
  std::vector<Term> assumed_;
  std::vector<Term> premises_;
  View* outer_ = nullptr;
  View* origin_ = nullptr; ///< The lane whose wave this is.
  View* wide_ = this;
  llvm::DenseMap<unsigned, Term> results_;
  llvm::DenseSet<unsigned> asked_;
  std::map<Literal, std::unique_ptr<View>> inner_;
  std::unique_ptr<View> ownWide_;
};

} // namespace wavecheck::pieces
