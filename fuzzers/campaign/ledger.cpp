#include "fuzzers/campaign/ledger.h"

#include <utility>

namespace wavecheck {

void Ledger::post(Activity activity) {
  const auto add = [&](Activity account, double seconds) {
    board_.microseconds.at(static_cast<size_t>(account)) += static_cast<int64_t>(seconds * 1e6);
  };
  const Usage total = now();
  const Usage spent = total - std::exchange(posted_, total);
  const Examiner::Times times = examiner_.takeTimes();
  add(Activity::System, spent.system);
  add(activity, spent.user);
  if (activity != Activity::Other)
    return;
  add(Activity::Compiling, times.compiling);
  add(Activity::Checking, times.checking);
  add(Activity::Other, -times.compiling - times.checking);
}

double Ledger::charge(Activity activity, llvm::function_ref<void()> work) {
  post(Activity::Other);
  const double before = posted_.total();
  work();
  post(activity);
  // One hang must not use up the share of the next hour.
  constexpr double largestCharge = 10;
  return std::min(largestCharge, posted_.total() - before);
}

} // namespace wavecheck
