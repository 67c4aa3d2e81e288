#pragma once

#include "semantics/term/term.h"

#include <functional>
#include <vector>

namespace wavecheck {

/// Mix multiplies by this, and folds the top of the product onto the bottom.
constexpr uint32_t mixFactor = 0x2c1b3c6d;
constexpr unsigned mixShift = 15;

/// The reference meaning of every operator but variables, lane operators and memory.
llvm::APInt applyOperator(Op op, unsigned width, uint32_t detail, llvm::ArrayRef<llvm::APInt> operands);

/// Evaluates terms on one input with APInt and APFloat. All lanes hold the same values, and LaneId is
/// whatever `leaf` says.
class ScalarEvaluator {
public:
  /// Gives the value of a Var or LaneId, or of an InitialByte at `address`.
  using Leaf = std::function<llvm::APInt(Term leaf, uint64_t address)>;

  explicit ScalarEvaluator(Leaf leaf) : leaf_(std::move(leaf)) {}
  llvm::APInt operator()(Term term);

private:
  llvm::APInt compute(Term term);

  Leaf leaf_;
  std::vector<llvm::APInt> values_;
  std::vector<bool> known_;
};

} // namespace wavecheck
