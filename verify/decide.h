#pragma once

#include "verify/result.h"

namespace wavecheck {

class Comparison;

struct CheckOptions {
  bool prove = true;
  double seconds = 10; ///< Processor time for one function.
  /// Test this many inputs where the time allows. 0 picks a number that suits the function's size.
  uint64_t inputs = 0;
  uint64_t seed = 1;
  /// With this off, only the prover can refute: for measuring the prover on its own.
  bool test = true;
  /// Tried before any other input.
  std::vector<Witness> firstInputs;
  std::string smtFolder;   ///< Write each solver query here, if set.
  std::string cacheFolder; ///< Keep proofs here, if set.
};

/// Decides whether the target refines the source. Solvers run in a child process. Never throws Unsupported.
Result decide(Comparison& comparison, const CheckOptions& options);

struct TraceLine {
  std::string instruction;
  unsigned line = 0;
  std::string name;
  llvm::APInt value;
};

/// What happened on one input, in one lane.
struct Replay {
  Result result; ///< Tested if the sides agree; else Miscompile, Inconclusive, Undefined or Unsupported.
  std::vector<ShownValue> arguments;
  std::vector<ShownValue> expected; ///< The result, then the memory written.
  std::vector<ShownValue> actual;
  std::vector<TraceLine> sourceTrace;
  std::vector<TraceLine> targetTrace;
};

/// Runs one input on the scalar evaluator. Shows the first lane that differs, or else the first active one.
Replay replay(Comparison& comparison, const Witness& witness);

} // namespace wavecheck
