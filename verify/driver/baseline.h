#pragma once

#include "verify/driver/row.h"

#include <tuple>

namespace wavecheck {

/// The verdicts of an earlier `wavecheck verify --json`, by file, function and flags.
class Baseline {
public:
  /// Throws InputError, naming `path` and the line.
  Baseline(std::string_view text, const std::string& path);

  std::optional<Verdict> verdictOf(const Row& row) const;
  /// Whether the verdict is lower than before. A function that is new counts if the compiler is at fault.
  bool gotWorse(const Row& row) const;
  /// Whether it has a verdict on any function of this file under these flags.
  bool covers(const std::string& file, const std::string& flags) const;

private:
  std::map<std::tuple<std::string, std::string, std::string>, Verdict> verdicts_;
};

} // namespace wavecheck
