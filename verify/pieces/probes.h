#pragma once

#include "semantics/term/graph.h"

#include <llvm/ADT/DenseMap.h>

#include <array>
#include <deque>

// Sample values that only suggest what to prove. They are tame, so that nothing overflows and floats stay
// finite: much is equal only where the source is defined.
namespace wavecheck::pieces {

/// The value of a variable, or of the lane's index, in one sample.
llvm::APInt tameValue(Term leaf, uint64_t sample);

/// A byte of memory, from a random one. The two bits of `style` choose among memory full of floats near 1,
/// of small words, and of any bits.
Term tameByte(Term random, Term address, Term style);

/// The values of one graph's terms in a few samples. All lanes are taken to agree, but what is read from
/// another lane is changed a little, by which lane that is.
class Probes {
public:
  static constexpr unsigned count = 12;
  using Values = std::array<uint64_t, count>; ///< Wider values are hashed.

  /// Gives a variable the values of a term from now on, unless that would be circular.
  void tie(Term variable, Term value);
  const Values& operator()(Term term);
  /// In how many samples the two are equal.
  unsigned agreement(Term a, Term b);
  bool areAlike(Term a, Term b) { return a.width() == b.width() && 4 * agreement(a, b) >= 3 * count; }
  bool varies(Term term);
  /// A bit for each variable that a term depends on. Several variables share each bit.
  uint64_t inputsOf(Term term);

private:
  struct Known {
    std::array<llvm::APInt, count> exact;
    Values hashed;
  };

  llvm::APInt compute(Term term, llvm::ArrayRef<llvm::APInt> operands, unsigned sample);

  Graph constants_;
  llvm::DenseMap<unsigned, Term> ties_;
  std::deque<Known> known_;
  llvm::DenseMap<unsigned, const Known*> values_;
  llvm::DenseMap<unsigned, uint64_t> inputs_;
};

} // namespace wavecheck::pieces
