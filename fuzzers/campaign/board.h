#pragma once

#include "fuzzers/campaign/activity.h"
#include "fuzzers/features.h"
#include "verify/core/result.h"

#include <array>
#include <atomic>
#include <memory>

namespace wavecheck {

/// What the workers of one machine and their supervisor share, in memory that outlives any worker.
struct Board {
  /// Workers that are forked later see the same one.
  static std::shared_ptr<Board> make();

  /// Marks the features as seen, and says how many were new.
  size_t mark(const std::vector<Feature>& seen);
  /// Grows with the number of these features that few functions have had.
  double rarityOf(const std::vector<Feature>& seen) const;
  /// Ends the campaign with an error. The first one is kept.
  void fail(std::string_view message);

  using Count = std::atomic<uint64_t>;
  std::array<Count, static_cast<size_t>(Verdict::Crash) + 1> verdicts;
  Count functions;
  Count features;
  Count corpus;
  Count solverRuns;
  Count checkerFailures;
  Count shortOfInputs;
  Count reductions;
  Count programs;
  std::array<std::atomic<int64_t>, activityNames.size()> microseconds; ///< By Activity.

  std::atomic<bool> closing; ///< Little time is left.
  std::atomic<bool> stopping;
  std::atomic<bool> failed;
  std::array<char, 1024> failure;

private:
  std::array<Count, featureSlots> hits_;
};

} // namespace wavecheck
