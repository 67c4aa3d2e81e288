#pragma once

#include "reports/reduce/reduction_draft.h"

#include <span>

// The edits that the reducer tries. None of them brings in poison, undef or unreachable.
namespace wavecheck {

struct ReductionStep {
  /// The number of places where it may apply.
  size_t (*places)(const llvm::Function& function);
  /// False if it does not apply there.
  bool (*apply)(ReductionDraft& draft, size_t place);
  /// Whether it can be applied to many places at once, from the last to the first.
  bool inBulk = false;
};

size_t eachInstruction(const llvm::Function& function);
size_t eachInstructionOfModule(const llvm::Function& function);

/// For any function. A finding's id depends on where these end.
std::span<const ReductionStep> functionSteps();
/// Those of them that keep a function's type, applied to the functions that it calls.
std::span<const ReductionStep> calleeSteps();
/// For what is left of kernels, calls, memory and control flow.
std::span<const ReductionStep> programSteps();
/// These replace a large function by one expression of it.
std::span<const ReductionStep> sliceSteps();
/// These make a function no smaller, but more like others that meet the same bug.
std::span<const ReductionStep> normalSteps();

} // namespace wavecheck
