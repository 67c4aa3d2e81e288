#pragma once

#include "semantics/prover/circuit.h"

namespace wavecheck {

/// A SAT solver that learns clauses from conflicts. Clauses may be added between two searches. A literal is a
/// variable's index times two, plus one if it is negated.
class ClauseSolver {
public:
  /// Gives the new variable's positive literal. The search tries `preferred` first.
  Literal addVariable(bool preferred);
  void addClause(llvm::ArrayRef<Literal> literals);

  /// Takes the clauses that it visits off `stepsLeft`, and gives up when none are left.
  Satisfiability solve(int64_t& stepsLeft);
  /// In the model of the last search.
  bool valueOf(Literal literal) const { return (phases_[literal / 2] ^ (literal & 1)) != 0; }

private:
  /// An index into `arena_`, which holds there the size, the glue and then the literals.
  using Clause = uint32_t;
  static constexpr Clause noClause = UINT32_MAX;
  static constexpr unsigned header = 2;

  struct Watch {
    Clause clause;
    Literal blocker; ///< If it is true, the clause need not be read.
  };

  llvm::MutableArrayRef<Literal> literalsOf(Clause clause) {
    return {&arena_[clause + header], arena_[clause]};
  }
  Clause attach(llvm::ArrayRef<Literal> literals, unsigned glue);
  void assign(Literal literal, Clause reason);
  Clause propagate(int64_t& stepsLeft);
  void learn(Clause conflict);
  bool isRedundant(Literal literal, unsigned depth);
  void backtrack(size_t level);
  void forgetWorseHalf();
  bool decide();
  void bump(uint32_t variable);
  void enqueue(uint32_t variable);
  void siftUp(size_t place);
  uint32_t takeMostActive();

  std::vector<uint32_t> arena_;
  std::vector<Clause> learnt_;
  std::vector<std::vector<Watch>> watches_; ///< For each literal, the clauses to visit when it turns false.
  std::vector<int8_t> values_;              ///< For each literal: 1, -1, or 0 if it is open.
  std::vector<uint8_t> phases_;             ///< Each variable's last value.
  std::vector<uint8_t> marks_;
  std::vector<uint32_t> marked_;
  std::vector<uint32_t> levels_;
  std::vector<Clause> reasons_;
  std::vector<Literal> trail_;
  std::vector<size_t> decisions_; ///< Where each level starts on the trail.
  size_t propagated_ = 0;
  std::vector<double> activities_;
  std::vector<uint32_t> heap_;
  std::vector<int> placesInHeap_;
  double increment_ = 1;
  size_t mostLearnt_ = 2000;
  bool contradicts_ = false;
};

} // namespace wavecheck
