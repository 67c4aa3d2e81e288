#pragma once

#include "process/pool.h"
#include "verify/driver/decide.h"
#include "verify/driver/row.h"

namespace wavecheck {

/// Functions to check, by their number.
struct RowWork {
  std::function<Row(size_t function)> emptyRow;
  std::function<Row(size_t function, const CheckOptions& options)> check;
  std::string claimFolder; ///< If set, each function that is proved gets a file of its claims there.
};

/// Whether wavecheck itself failed on this function, or met bad input while checking it. The verdict is then
/// `unsupported`.
bool checkerFailed(const Result& result);

/// Checks `count` functions from `first` in workers, and sends each row as JSON, in order. A function that
/// costs its worker is tried again without proving, and its row says so.
void checkInWorkers(const RowWork& work, size_t first, size_t count, const CheckOptions& options,
                    const JobSlots& slots, const Send& send);

} // namespace wavecheck
