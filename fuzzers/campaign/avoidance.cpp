#include "fuzzers/campaign/avoidance.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>

namespace wavecheck {
namespace {

/// An operation that fails more often than this is thinned out in proportion.
constexpr uint64_t toleratedPercent = 3;
/// It may be innocent, and have stood next to the guilty one.
constexpr uint64_t freeFailures = 2;

/// Larger sets hardly ever come together again.
constexpr size_t mostSuspectedTogether = 5;

} // namespace

void Avoidance::forEachKey(const std::vector<std::string>& operations, const Target& target,
                           llvm::function_ref<void(llvm::StringRef)> visit) const {
  // The first key learns sooner, and the second finds what fails on one generation alone.
  const auto visitBoth = [&](llvm::StringRef name) {
    llvm::SmallString<96> key({name, target.globalISel ? " global-isel" : ""});
    visit(key);
    key.push_back(static_cast<char>(target.generation));
    key.push_back(static_cast<char>(target.has("gfx940-insts") || target.has("gfx1250-insts")));
    visit(key);
  };
  for (const std::string& operation : operations) {
    visitBoth(operation);
    if (const auto found = suspects_.find(operation); found != suspects_.end())
      for (const std::vector<std::string>& together : found->second)
        if (std::ranges::includes(operations, together))
          visitBoth(llvm::join(together, " "));
  }
}

void Avoidance::suspect(std::vector<std::string> operations) {
  if (operations.size() < 2 || operations.size() > mostSuspectedTogether)
    return;
  std::set<std::vector<std::string>>& known = suspects_[operations.back()];
  known.insert(std::move(operations));
}

void Avoidance::record(const std::vector<std::string>& operations, const Target& target, bool passed) {
  forEachKey(operations, target,
             [&](llvm::StringRef key) { ++(passed ? tallies_[key].passed : tallies_[key].failed); });
}

unsigned Avoidance::percentToKeep(const std::vector<std::string>& operations, const Target& target) const {
  uint64_t percent = 100;
  forEachKey(operations, target, [&](llvm::StringRef key) {
    if (const Tally tally = tallies_.lookup(key); tally.failed > freeFailures)
      percent =
          std::min(percent, toleratedPercent * (tally.passed + tally.failed) / (tally.failed - freeFailures));
  });
  return percent;
}

} // namespace wavecheck
