#pragma once

#include "process/deadline.h"
#include "semantics/solver/solver.h"
#include "semantics/term/graph.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

namespace wavecheck {

class Lemmas;

/// From cheapest to dearest.
enum class Method : uint8_t { Normalise, Diagram, Enumerate, Solve };

/// Decides questions about the terms of its own graph, the cheap ways first: normal forms, decision diagrams,
/// algebra, enumeration, a SAT search, Z3 with costly operators unknown, merging inner values that agree in
/// tests, and Z3 in full.
class Prover {
public:
  /// Each solver query is written to `smtFolder`, if that is not empty.
  Prover(unsigned waveSize, bool maySolve, std::string smtFolder = {});
  ~Prover();

  Graph& graph() { return graph_; }
  /// From now on, whatever it finds impossible is also tried on random waves. See audit.h.
  void startAuditing() { audits_ = true; }

  void allowSolver(bool maySolve) { maySolve_ = maySolve; }

  /// Says that a variable is a guess at some value, so that it pays to take apart the cases in which it is
  /// right. Satisfiable then comes with a model that may have any value for it.
  void noteGuess(Term variable) { guesses_.insert(variable.id()); }

  /// Whether `a` and `b` can differ while `premise` and all `facts` hold. Satisfiable comes with a model on
  /// which the scalar evaluator agrees.
  Answer findDifference(Term premise, Term a, Term b, llvm::ArrayRef<Term> facts, const Deadline& deadline);
  /// Tries briefly to show that two terms are always equal.
  bool areEqual(Term a, Term b, const Deadline& deadline) { return areEqual(a, b, true, deadline); }
  /// The same where `facts` hold.
  bool areEqualGiven(Term a, Term b, llvm::ArrayRef<Term> facts);
  /// The same for terms with an expansion of a division in them, which is right only where `premise` and
  /// `facts` keep its divisor from being zero. The answer then holds only there.
  bool areEqualByLemmas(Term premise, Term a, Term b, llvm::ArrayRef<Term> facts, const Deadline& deadline);

  /// The dearest method that a success has needed.
  Method method() const { return method_; }
  /// Whether it has given up on something that a solver might decide.
  bool wantsSolver() const { return wantsSolver_; }
  /// What its successes take to be true of approximate instructions: a set of Reliance (see lemmas/lemma.h).
  unsigned reliance() const { return reliance_; }

private:
  /// The seconds for a search, at the usual speed.
  static constexpr double lemmaSearch = 0.01;
  static constexpr double quickSearch = 0.08;

  struct Goal {
    Term premise, a, b;
    Term failure() const { return premise & ne(a, b); }
  };

  bool areEqual(Term a, Term b, bool bySolver, const Deadline& deadline);
  void audit(const Goal& goal, std::string_view what) const;
  std::optional<Goal> withLemmas(const Goal& goal, llvm::ArrayRef<Term> facts, const Deadline& deadline);
  Term shapeOf(const Goal& goal, bool cut);
  Answer decide(Goal goal, llvm::ArrayRef<Term> facts, const Deadline& deadline);
  Answer bySearch(const Goal& goal, llvm::ArrayRef<Term> facts, double seconds);
  Answer byCases(const Goal& goal, std::vector<Term> facts, unsigned depth, const Deadline& deadline);
  Answer withoutSolver(const Goal& goal, const Deadline& deadline);
  Answer withCostlyUnknown(const Goal& goal, const Deadline& deadline);
  Answer byLargeDiagram(const Goal& goal, const Deadline& deadline);
  std::optional<Answer> byGuess(const Goal& goal, llvm::ArrayRef<Term> facts, const Deadline& deadline);
  Answer byLanes(Goal goal, llvm::ArrayRef<Term> facts, const Deadline& deadline);
  Answer byPlaceInWord(const Goal& goal, const Deadline& deadline);
  Answer byEnumerationAlone(Goal goal, const Deadline& deadline);
  Answer exhaustively(const Goal& goal, const Deadline& deadline);
  Answer enumerate(const Goal& goal, double seconds, const Deadline& deadline);
  Answer ask(Term failure, bool abstractCostly, const Deadline& deadline);
  Goal tidied(const Goal& goal, llvm::ArrayRef<Term> facts);
  Goal mergeEqualParts(const Goal& goal, bool bySolver, const Deadline& deadline);

  Graph graph_;
  Graph general_; ///< Questions with their leaves renamed.
  /// How far each shape has got. All methods before that one failed on it.
  enum class Progress : uint8_t { New, NeedsSolver, NeedsMore, Impossible };
  llvm::DenseMap<unsigned, Progress> progress_;
  llvm::DenseSet<unsigned> softened_;         ///< The shapes that byLargeDiagram has tried.
  llvm::DenseMap<unsigned, double> searched_; ///< For how long a search has failed on each condition.
  llvm::DenseSet<unsigned> guesses_;
  std::vector<Term> factsUsed_; ///< What searches have added to the present question.
  bool maySolve_;
  bool audits_ = false;
  bool wantsSolver_ = false;
  std::string smtFolder_;
  Method method_ = Method::Normalise;
  unsigned reliance_ = 0;
  std::unique_ptr<Lemmas> lemmas_;
};

} // namespace wavecheck
