#include "fuzzers/campaign/avoidance.h"

#include <array>

namespace wavecheck {
namespace {

/// An operation that fails more often than this is thinned out in proportion.
constexpr uint64_t toleratedPercent = 3;
/// It may be innocent, and have stood next to the guilty one.
constexpr uint64_t freeFailures = 2;

/// The first key learns sooner, and the second finds what fails on one generation alone.
std::array<std::string, 2> keysOf(const std::string& operation, const Target& target) {
  const std::string bySelector = operation + (target.globalISel ? " global-isel" : "");
  return {bySelector, bySelector + " " + std::to_string(static_cast<int>(target.generation))};
}

} // namespace

void Avoidance::record(const std::vector<std::string>& operations, const Target& target, bool passed) {
  for (const std::string& operation : operations)
    for (const std::string& key : keysOf(operation, target))
      ++(passed ? tallies_[key].passed : tallies_[key].failed);
}

unsigned Avoidance::percentToKeep(const std::vector<std::string>& operations, const Target& target) const {
  uint64_t percent = 100;
  for (const std::string& operation : operations)
    for (const std::string& key : keysOf(operation, target))
      if (const Tally tally = tallies_.lookup(key); tally.failed > freeFailures)
        percent = std::min(percent,
                           toleratedPercent * (tally.passed + tally.failed) / (tally.failed - freeFailures));
  return percent;
}

} // namespace wavecheck
