#pragma once

#include "superopt/search/nodes.h"

#include <llvm/ADT/DenseMap.h>

namespace wavecheck::superopt {

/// The nodes of a bucket whose bytes change in certain probes, with their values in the first test.
struct Selection {
  std::vector<uint32_t> nodes;
  std::vector<uint32_t> words;
};

/// What one thread keeps while it tries last instructions.
struct Hand {
  Runner& runner;
  Runner& spare; ///< For work that must not disturb the inputs of the other.
  /// By the probes, and by the bucket's first node and the bytes.
  llvm::DenseMap<std::pair<ProbeSet, uint64_t>, Selection> selections{0};
};

/// Tries one form as the last instruction, for one aim.
class Trial {
public:
  using Found = llvm::function_ref<void(const Trial&, const Tuple&)>;

  /// `screens` is needed for `sweep` with an unknown constant.
  Trial(const Nodes& nodes, const Form& last, const Aim& goal, Hand& hand, const ConstantScreen* screens,
        Found found)
      : form(last), aim(goal), nodes_(nodes), hand_(hand), screens_(screens), found_(found) {}

  /// Tries a tuple that has no swept source.
  void attempt(const Tuple& tuple);
  /// Tries a tuple with each of some nodes in its swept sources.
  void sweep(const Tuple& tuple, llvm::ArrayRef<uint32_t> bucket);
  /// Settles the candidates that are still waiting. It must be called last.
  void sift();

  const Form& form;
  const Aim& aim;
  uint64_t candidates = 0;

private:
  struct Survivor {
    Tuple tuple;
    uint32_t bits; ///< Those of the result that a guess at a constant must get right.
  };

  std::optional<size_t> unknownIn(const Tuple& tuple) const;
  ProbeSet unexplained(const Tuple& tuple) const;
  const Selection& select(const Tuple& tuple, llvm::ArrayRef<uint32_t> bucket);
  void sweepNodes(const Tuple& tuple, const Selection& selection, uint32_t bits);
  void sweepGuesses(Tuple tuple, size_t unknown);
  void fillFixed(const Tuple& tuple);
  void runFirstTest(size_t count, uint32_t bits, llvm::function_ref<void(size_t)> passed);
  void solve(Tuple tuple, bool thorough);

  const Nodes& nodes_;
  Hand& hand_;
  const ConstantScreen* screens_;
  Found found_;
  std::vector<Survivor> survivors_;
};

} // namespace wavecheck::superopt
