#pragma once

#include "semantics/prover/prover.h"
#include "semantics/term/walk.h"
#include "verify/pieces/probes.h"
#include "verify/pieces/view.h"

namespace wavecheck::pieces {

/// What all the lemmas of one proof share.
struct Workshop {
  Workshop(Prover& prover, bool maySolve, const Deadline& deadline);

  Prover& prover;
  const Deadline& deadline;
  double lemmaSeconds;
  bool maySolve;
  Conditions conditions;
  Probes probes;
  /// Gives a term with a variable for each part that a decision diagram cannot look into.
  Substitution linear;
  std::map<std::tuple<unsigned, unsigned, bool>, bool> cuts; ///< What byCut has found.

  /// Two terms that the prover found to differ, with all the facts.
  struct Difference {
    Term a, b;
    std::vector<Term> facts;
  };
  std::optional<Difference> difference;
};

/// Proves large terms equal from the top down, by many small questions to the prover. All terms are of the
/// prover's graph.
class Equalities {
public:
  explicit Equalities(Workshop& workshop);
  Equalities(const Equalities&) = delete;

  /// Adds something that holds in every lane.
  void addFact(Term fact) { llvm::append_range(facts_, conjunctsOf(fact)); }
  View& view(Term context) { return root_.within(context); }
  /// Whether `a` equals `b` in each lane that meets both `context` and `premise`. Terms are simplified for
  /// each context anew, so many claims should share one. `exec` has some lane in it.
  bool holds(Term context, Term premise, Term a, Term b, Term exec, bool tryHard);

private:
  /// What has been found out in one view.
  struct Notes {
    llvm::DenseMap<std::pair<unsigned, unsigned>, bool> equal;
    llvm::DenseMap<std::pair<unsigned, unsigned>, bool> sure;
    bool isCase = false;
  };
  struct Case {
    Term condition, value;
  };

  bool holdsIn(View& view, Term premise, Term a, Term b, bool tryHard);
  bool equal(View& view, Term a, Term b, bool tryHard = false);
  bool prove(View& view, Term a, Term b, bool tryHard);
  bool equalWhere(View& view, Term condition, Term a, Term b, bool tryHard);
  bool armsAreAlike(Term a, Term b);
  bool byOperands(View& view, Term a, Term b);
  bool byCases(View& view, Term a, Term b, bool onlyIfPlausible, bool tryHard);
  bool splitIntoCases(View& view, Term condition, Term value, std::vector<Case>& cases);
  Term withPartsOf(View& view, Term a, Term b);
  bool byCut(Term a, Term b, bool bySolver, llvm::ArrayRef<Term> premises = {});
  bool isSure(View& view, Term a, Term b);
  bool byFacts(View& view, Term a, Term b);
  Term branchToSplitOn(const Cone& apart) const;
  Satisfiability canDiffer(Term a, Term b, llvm::ArrayRef<Term> facts, bool bySolver, double seconds);
  std::vector<Term> linearFacts(const View& view);
  bool byDivision(View& view, Term a, Term b);
  std::vector<Term> factsIn(View& view);
  bool byProver(View& view, Term a, Term b);
  bool followsFromFacts(View& view, Term a, Term b);
  Term valueOf(View& view, Term atom);
  bool isContradictory(View& view);

  Workshop& workshop_;
  Probes& probes_;
  View root_;
  std::vector<Term> facts_;
  std::map<const View*, Notes> notes_;
  unsigned depth_ = 0;
};

} // namespace wavecheck::pieces
