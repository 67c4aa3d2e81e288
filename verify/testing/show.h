#pragma once

#include "verify/testing/batch.h"

namespace wavecheck {

// What people see of a batch that holds one logged wave, and whose plan keeps its arguments.

/// The lane's arguments, then the ids and the memory that it read.
std::vector<ShownValue> showInputs(Batch& batch, const Comparison& comparison, unsigned lane);
/// A side's result, then the memory that the lane wrote.
std::vector<ShownValue> showOutputs(Batch& batch, const Described& result, Side side, unsigned lane);
/// A side's value at the place of a difference.
ShownValue showDifference(Batch& batch, const Described& result, Side side, const Difference& difference);
std::vector<TraceLine> showTrace(const Batch& batch, Side side, unsigned lane);

std::string memoryName(uint64_t address);

} // namespace wavecheck
