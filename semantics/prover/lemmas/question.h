#pragma once

#include "semantics/term/term.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

#include <array>
#include <vector>

namespace wavecheck {

/// Where `condition` holds, `term` equals `replacement`.
struct Equality {
  Term term, replacement, condition;
};

/// Whether two terms can differ while a premise and some facts hold, as lemmas rewrite it. Only this lane's
/// terms are rewritten, since the facts say nothing of other lanes.
class Question {
public:
  Question(Term premise, Term a, Term b, llvm::ArrayRef<Term> facts);

  Term premise() const { return roots_[0]; }
  Term a() const { return roots_[1]; }
  Term b() const { return roots_[2]; }
  /// Operands first.
  llvm::ArrayRef<Term> terms() const { return terms_; }
  bool contains(Term term) const { return guards_.contains(term.id()); }

  /// Drops the conditions that hold wherever they matter, such as EXEC in a carry that is read under EXEC.
  void dropSettledConditions();
  /// Makes each replacement whose condition is shown to hold wherever its term matters.
  /// Says whether there was any.
  bool replace(llvm::ArrayRef<Equality> equalities);
  /// Whether a condition is shown to hold wherever `term` matters.
  bool holdsAt(Term term, Term condition);

private:
  /// Conditions that must all hold for a term's value to reach a root, by their ids.
  using Guards = llvm::SmallVector<Term, 4>;

  void survey();
  void addUse(Term term, Guards guards, Term condition);
  bool follows(Term conjunct, const Guards& guards) const;

  std::array<Term, 3> roots_;
  llvm::ArrayRef<Term> facts_;
  std::vector<Term> terms_;
  llvm::DenseMap<unsigned, Guards> guards_;
  llvm::DenseMap<unsigned, std::vector<Term>> conjuncts_;
};

/// Whether a term's operands belong to the whole wave, and not to this lane.
bool looksAtWave(Term term);

/// Whether a condition is false whatever the comparisons in it give.
bool failsByLogic(Term condition);

/// Whether diagrams or algebra show two terms equal.
bool areEqualCheaply(Term a, Term b, bool algebraFirst);

} // namespace wavecheck
