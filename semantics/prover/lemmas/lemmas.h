#pragma once

#include "semantics/prover/lemmas/matcher.h"
#include "semantics/term/traverse.h"

namespace wavecheck {

/// Replaces the expansions of division and square root by what they are known to compute.
class Lemmas {
public:
  /// Whether a term has an approximate instruction in it that a lemma starts from. Each term is looked at
  /// once.
  bool mayApplyTo(Term term);
  /// Gives the set of Reliance that the rewritten question rests on, which is empty if no lemma applied.
  unsigned apply(Question& question, const Deadline& deadline);

private:
  enum class Content : uint8_t { Unknown, Exact, Approximate };

  Matcher matcher_;
  TermMap<Content> contents_;
};

/// The ids of the assumptions in a set of Reliance.
std::vector<std::string> assumptionsOf(unsigned reliance);

/// What the search for instances works with.
struct LemmaSearch {
  Question& question;
  Matcher& matcher;
  const Deadline& deadline;
  /// The approximations that both sides have, which need no lemma.
  llvm::DenseSet<unsigned> shared;
  /// What a field of MODE for denormals may be: the variables, and then 3, 0, 1 and 2.
  std::vector<Term> modes;
  unsigned reliance = 0;

  std::vector<Term> approximations() const;
  /// `modes`, without the constants that flush only inputs or only results.
  llvm::ArrayRef<Term> evenModes() const { return llvm::ArrayRef(modes).drop_back(2); }
  /// Whether anything was replaced.
  bool use(const Match& match);
};

void replaceFloatExpansions(LemmaSearch& search);
/// Each is replaced by a division that the question has already.
void replaceIntegerExpansions(LemmaSearch& search);

} // namespace wavecheck
