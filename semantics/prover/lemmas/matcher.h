#pragma once

#include "process/deadline.h"
#include "semantics/prover/lemmas/lemma.h"
#include "semantics/prover/lemmas/question.h"
#include "semantics/term/scalar.h"

namespace wavecheck {

/// Builds a lemma on some operands.
using Instance = std::function<Lemma(const Steps&)>;

/// The terms of a question that were proved equal to a lemma's results, or to slices of them.
struct Match {
  std::vector<Equality> equalities;
  /// For each equality, the index of its result.
  std::vector<size_t> results;
  unsigned reliance = 0;
};

/// Finds where code computes what a lemma's terms do. Values on samples only suggest: every equality is
/// proved, so nothing here depends on a wise choice of the instance.
class Matcher {
public:
  /// Whether the code must have the very terms of the lemma, which is far quicker to see.
  enum class Effort : uint8_t { Spelling, Meaning };

  Matcher();

  /// `approximation` is the term that stands for the lemma's approximate instruction.
  Match match(const Question& question, Term approximation, const Instance& instance, Effort effort,
              const Deadline& deadline);

  /// Whether two terms agree on a few random inputs.
  bool agreeOnProbes(Term a, Term b);

private:
  class Sweep;

  bool areEqual(Term a, Term b, bool algebraFirst);

  std::vector<ScalarEvaluator> probes_;
  llvm::DenseMap<std::pair<unsigned, unsigned>, bool> equal_;
};

} // namespace wavecheck
