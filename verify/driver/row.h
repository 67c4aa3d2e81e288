#pragma once

#include "verify/core/result.h"

namespace wavecheck {

/// Where in the compiler a function goes wrong.
struct Culprit {
  std::string pass;     ///< Empty if no single pass could be named.
  std::string evidence; ///< How it was shown to be at fault, or what is known instead, as a sentence.
};

/// The verdict on one function under one configuration: a line of `wavecheck verify`.
struct Row {
  std::string file;
  std::string function;
  std::string mcpu; ///< As the flags or the function name it, or `generic`.
  std::string flags;
  std::string llc; ///< The external llc, if any.
  Result result;
  double seconds = 0; ///< Processor time for the check, without compiling.
  std::string source; ///< These two are kept for differences, or on request.
  std::string assembly;
  std::string replay; ///< The command that runs the counterexample again.
  Culprit culprit;    ///< Of a fault, on request.
};

/// Why an input gave no rows.
struct InputProblem {
  std::string file;
  std::string cause;
};

/// Whether the compiler is shown to be at fault.
constexpr bool isFault(Verdict verdict) {
  return verdict == Verdict::Miscompile || verdict == Verdict::Crash;
}

/// Whether the verdict is a fault, or lower than the one that the user requires.
constexpr bool failsRequirement(Verdict verdict, std::optional<Verdict> required) {
  return isFault(verdict) || (required && verdict > *required);
}

/// Whether less than that share of the machine's blocks, or of its stores, ran in the tests.
inline bool ranTooLittle(const Result& result, unsigned percent) {
  const std::optional<Coverage>& ran = result.coverage;
  return ran &&
         (100 * ran->blocksRun < percent * ran->blocks || 100 * ran->storesRun < percent * ran->stores);
}

} // namespace wavecheck
