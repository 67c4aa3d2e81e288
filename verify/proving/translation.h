#pragma once

#include "semantics/state/launch.h"
#include "semantics/term/walk.h"
#include "verify/proving/claims.h"

namespace wavecheck {

/// Carries terms into the prover's graph, as seen by a lane that is active on entry or by one that is not.
class Translation {
public:
  /// `choices` gives each Option and Doubt its value. `facts` hold in every lane.
  Translation(const Launch& launch, Graph& into, std::function<Term(Term variable)> choices,
              llvm::ArrayRef<Term> facts);

  Term operator()(Term term, Claim::Lanes lanes = Claim::Lanes::Active);
  /// For any lane at all.
  Term plain(Term term) { return (*plain_)(term); }
  /// The facts for such a lane, each on its own.
  const std::vector<Term>& facts(Claim::Lanes lanes) const { return facts_[size_t(lanes)]; }
  /// The values that the facts fix, for completing a model.
  const std::vector<std::pair<Term, Term>>& solved() const { return solved_; }

private:
  Term inLane(Term term, llvm::ArrayRef<Term> operands, bool active);
  void solveFacts(llvm::ArrayRef<Term> facts);
  void restart();

  const Launch& launch_;
  Graph& into_;
  std::function<Term(Term)> choices_;
  std::vector<std::pair<Term, Term>> solved_; ///< Variables of the prover's graph, and what they must be.
  std::optional<Substitution> plain_, lanes_[2];
  std::vector<Term> facts_[2];
};

/// Picks a value for each of the source's Arbitrary choices in `claims`: the target's own value in the same
/// place, where there is one. Any pick is sound.
llvm::DenseMap<unsigned, Term> pickArbitraryValues(llvm::ArrayRef<Claim> claims);

} // namespace wavecheck
