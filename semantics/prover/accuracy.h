#pragma once

#include "semantics/term/floats.h"

#include <optional>
#include <vector>

namespace wavecheck {

/// How near a formula must come to an exponential or a logarithm. Both are terms of one variable.
struct Tolerance {
  Term exact; ///< The function, rounded to nearest.
  Format inputFormat = Format::Single;
  unsigned steps = 0;
  /// No error is allowed where the operand is a zero or an infinity, or with this, where the result is.
  bool exactBySpecialResult = false;
};

/// Where a formula is not within its tolerance.
struct Exceptions {
  /// Inputs whose bits are from `first` to `last`, for all of which the function has one value.
  struct Range {
    uint64_t first = 0;
    uint64_t last = 0;
    uint64_t exact = 0;
  };

  std::vector<Range> ranges; ///< The input or the function is infinite there, or a NaN.
  bool flushes = false;      ///< It may give +0 where the function is positive and at most the least normal.
};

/// Whether `measureAccuracy` knows that function.
bool hasErrorAnalysis(MathFunction function);

/// Shows that `formula` is within the tolerance for every input, and every error that its approximate
/// instruction may make. It bounds the rounding errors over a range of inputs, and halves each range where
/// that is too coarse. Any NaN counts as any other. Gives nothing if that was not shown.
std::optional<Exceptions> measureAccuracy(Term formula, const Tolerance& tolerance);

} // namespace wavecheck
