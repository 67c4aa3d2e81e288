#pragma once

#include "codegen/target/target.h"

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/StringMap.h>

#include <set>
#include <vector>

namespace wavecheck {

/// Learns which operations or constructs often crash, are rejected, are unsupported or are miscompiled, for
/// each selector and generation. A function that holds one shows nothing new, and hides whatever else is in
/// it.
class Avoidance {
public:
  void record(const std::vector<std::string>& operations, const Target& target, bool passed);
  /// From now on, these operations of a reduced failure also count together. They are sorted.
  void suspect(std::vector<std::string> operations);
  /// How many of a hundred functions with these operations are worth checking. Never 0, so that it can
  /// relearn.
  unsigned percentToKeep(const std::vector<std::string>& operations, const Target& target) const;

private:
  struct Tally {
    uint64_t passed = 0;
    uint64_t failed = 0;
  };
  void forEachKey(const std::vector<std::string>& operations, const Target& target,
                  llvm::function_ref<void(llvm::StringRef)> visit) const;

  llvm::StringMap<Tally> tallies_;
  llvm::StringMap<std::set<std::vector<std::string>>> suspects_; ///< By their last operation.
};

} // namespace wavecheck
