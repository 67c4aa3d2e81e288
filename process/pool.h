#pragma once

#include "process/descriptor.h"
#include "process/isolate.h"

namespace wavecheck {

/// The number of cores that this process may use.
unsigned availableCores();

/// A budget of busy processes that nested pools share, as make's job server does: every pool may run one
/// worker, and needs a slot for each further one.
class JobSlots {
public:
  explicit JobSlots(unsigned jobs);

  bool tryTake() const;
  void giveBack() const;
  /// Readable when a slot is free.
  int descriptor() const { return counter_.number(); }

private:
  Descriptor counter_;
};

using Send = std::function<void(std::string_view message)>;

/// Items of work, numbered from 0, for forked workers.
struct PoolWork {
  size_t count = 0;
  /// Runs in a worker, which sees the caller's memory as it was at some time during runPool.
  std::function<void(size_t item, const Send& send)> run;
  /// These two run in the caller, in the order of the items, however the workers were scheduled.
  std::function<void(size_t item, std::string message)> received;
  std::function<void(size_t item, const ChildResult& ending)> failed;
  Limits limits; ///< Time is for each item, and 0 for no limit.
  /// Gives each item a new process, for work that leaves global state behind.
  bool freshWorkers = false;
};

/// Runs all items. A worker that crashes or overruns a limit costs one item. Workers share the caller's
/// standard error.
void runPool(const PoolWork& work, const JobSlots& slots);

} // namespace wavecheck
