#pragma once

#include "process/isolate.h"

#include <algorithm>

namespace wavecheck {

/// A point in processor time, so that a busy machine gives the same verdicts as an idle one. It means nothing
/// in a forked child, whose clock starts anew.
class Deadline {
public:
  explicit Deadline(double seconds) : end_(processorSeconds() + seconds) {}

  double left() const { return end_ - processorSeconds(); }
  bool passed() const { return left() <= 0; }
  /// The earlier of this and `seconds` from now.
  Deadline within(double seconds) const { return Deadline(std::min(seconds, left())); }

private:
  double end_;
};

} // namespace wavecheck
