#pragma once

#include "verify/groups/group_run.h"

namespace wavecheck {

/// What one side did in the place of a discrepancy.
struct Seen {
  uint64_t bits = 0;
  uint64_t written = 0; ///< A mask of bits, as are the next two.
  uint64_t known = 0;   ///< Written, or read before that.
  uint64_t free = 0;    ///< Left open by the source.

  bool operator==(const Seen&) const = default;
};

/// A way in which the two sides' runs of a work-group disagree.
struct Discrepancy {
  enum class Kind : uint8_t { Barrier, Fault, Hang, Runaway, Unfinished, Result, Memory, StrayLoad };

  Kind kind = Kind::Memory;
  unsigned item = 0;
  /// In memory; or the index of a wave's barrier event, of a rule in TestPlan::preserved, or of an element of
  /// the result.
  uint64_t place = 0;
  unsigned bytes = 0;
  std::optional<Format> format;
  const Step* source = nullptr; ///< The steps that made it, where there are any.
  const Step* target = nullptr;
  Seen expected;
  Seen actual;

  /// The bits in which the target is wrong if the source is as `seen`.
  uint64_t wrongBits(const Seen& seen) const;
  std::string reason(const TestPlan& plan) const;
};

/// All of them, once the source has finished and the target has ended as `ending`. If the target was cut
/// short, it lists only what the target did too much.
std::vector<Discrepancy> findDiscrepancies(GroupRun& run, const GroupRun::Ending& ending);
/// What a side's latest run did there.
Seen observe(GroupRun& run, Side side, const Discrepancy& discrepancy);

} // namespace wavecheck
