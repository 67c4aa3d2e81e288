#pragma once

#include "verify/testing/batch.h"
#include "verify/testing/excerpt.h"

namespace wavecheck {

// What people see of a batch that holds one logged wave, and whose plan keeps its arguments.

/// The lane's arguments, then the ids and the memory that it read.
std::vector<ShownValue> showInputs(Batch& batch, const Comparison& comparison, unsigned lane);
/// A side's result, then the memory that the lane wrote.
std::vector<ShownValue> showOutputs(Batch& batch, const Described& result, Side side, unsigned lane);
/// A side's value at the place of a difference.
ShownValue showDifference(Batch& batch, const Described& result, Side side, const Difference& difference);
/// The lane's part of the first `notes` notes.
Trace traceOf(const Batch& batch, Side side, unsigned lane, size_t notes = SIZE_MAX);
/// A side's last store to the first wrong byte of a difference in memory, if it made one.
const LoggedAccess* lastStore(Batch& batch, Side side, const Difference& difference);
/// `, at` and the instruction at which the source was most often undefined, or nothing.
std::string whereUndefined(const Batch::Statistics& statistics);

// Reasons for a verdict of miscompile.
std::string storeReason(uint64_t wrong, uint64_t sourceWrote, uint64_t targetWrote);
std::string barrierReason(bool inSource, bool inTarget);
std::string faultReason(const Step& step);

std::string memoryName(uint64_t address);
/// An argument, given the values of its elements.
ShownValue showArgument(const Described& argument, llvm::ArrayRef<llvm::APInt> elements);
/// Bytes of memory, as elements of the type that `access` gives.
ShownValue showBytes(uint64_t address, const Access& access, const llvm::APInt& bits, bool poison = false);
/// A place that has no value, and a few words on what happens there.
ShownValue showEvent(std::string name, const std::string& text);

} // namespace wavecheck
