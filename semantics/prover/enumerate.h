#pragma once

#include "process/deadline.h"
#include "semantics/prover/abstraction.h"
#include "semantics/solver/solver.h"

namespace wavecheck {

/// Decides a condition by evaluating it on every value of the bits that it depends on. An approximate
/// instruction's error is such a value too.
class Enumeration {
public:
  Enumeration(Term condition, llvm::function_ref<bool(Term)> isLeaf);

  /// An estimate for one core with AVX2; infinite if there are too many bits.
  double seconds() const { return seconds_; }
  bool boundsApproximations() const { return approximations_ > 0; }
  /// A model gives values only to the leaves that are variables or memory.
  Answer run(const Deadline& deadline);

private:
  Term leafValue(size_t index);
  Term nextBits(unsigned count);
  Term withAnyErrors(Term condition);
  Model modelAt(uint64_t count);

  Cone cone_;
  Graph graph_;
  Term counter_;
  std::vector<llvm::APInt> usedBits_;
  std::vector<Term> leafValues_;
  Term condition_;
  unsigned bits_ = 0;
  unsigned approximations_ = 0;
  double seconds_ = std::numeric_limits<double>::infinity();
  std::vector<Term> sieved_; ///< Conditions that the real one implies, the cheapest first.
};

} // namespace wavecheck
