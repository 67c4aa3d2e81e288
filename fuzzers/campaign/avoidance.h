#pragma once

#include "codegen/target/target.h"

#include <llvm/ADT/StringMap.h>

#include <vector>

namespace wavecheck {

/// Learns which operations often crash, are rejected, are unsupported or are miscompiled, for each
/// selector and generation. A function that holds one shows nothing new, and hides whatever else is in it.
class Avoidance {
public:
  void record(const std::vector<std::string>& operations, const Target& target, bool passed);
  /// How many of a hundred functions with these operations are worth checking. Never 0, so that it can
  /// relearn.
  unsigned percentToKeep(const std::vector<std::string>& operations, const Target& target) const;

private:
  struct Tally {
    uint64_t passed = 0;
    uint64_t failed = 0;
  };
  llvm::StringMap<Tally> tallies_;
};

} // namespace wavecheck
