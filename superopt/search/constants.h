#pragma once

#include "superopt/search/samples.h"

namespace wavecheck::superopt {

/// The first tests, on which candidates are tried many at a time.
constexpr size_t quickTests = 16;

struct LikelyConstant {
  uint32_t bits = 0;
  int weight = 1;
};

/// Constants worth trying as they are in a source of some type, the lightest first: the code's own, simple
/// ones, and those that are near the code's or show in the result.
std::vector<LikelyConstant> likelyConstants(const Slice& slice, const Samples& samples, OperandType type);

/// A use of a form in which one source is an unknown constant.
struct Equation {
  const Form& form;
  size_t unknown;
  const Aim& aim;
  /// Another source's value in one of the quick tests, and in all tests.
  llvm::function_ref<uint32_t(size_t source, size_t test)> quick;
  llvm::function_ref<Row(size_t source)> row;
};

/// A quick test for whether solveForConstant can succeed without `thorough`: one of `constants` must give the
/// right `bits` of the result. Each stands for all the low bytes that act alike on those bits.
struct ConstantScreen {
  std::vector<uint32_t> constants; ///< None if it cannot succeed.
  uint32_t bits = 0;
};
ConstantScreen screenFor(Runner& runner, const Form& form, size_t unknown);

/// A constant, any 32 bits, with which the form gives what is wanted in every test. `thorough` adds the
/// methods for bounds, class masks and float arithmetic to the one for bitwise and modular arithmetic.
std::optional<uint32_t> solveForConstant(Runner& runner, const Equation& equation, bool thorough);

} // namespace wavecheck::superopt
