#pragma once

#include "fuzzers/features.h"

#include <optional>

namespace wavecheck {

/// What libFuzzer drives.
class FuzzTarget {
public:
  virtual ~FuzzTarget() = default;

  /// Runs one input and returns its features. libFuzzer keeps the input if some are new to it, or if it
  /// reached new edges of an instrumented LLVM. With no value, it never keeps it.
  virtual std::optional<std::vector<Feature>> run(std::string_view input) = 0;
  /// The next input, of at most `sizeLimit` bytes. `mate` is empty unless libFuzzer asks for a crossover.
  virtual std::string mutate(std::string_view parent, std::string_view mate, size_t sizeLimit,
                             unsigned seed) = 0;
};

/// Runs libFuzzer's driver on its own command line, which starts with the program's name. libFuzzer can run
/// once in a process, and mostly ends it.
int runLibFuzzer(FuzzTarget& target, std::vector<std::string> words);

} // namespace wavecheck
