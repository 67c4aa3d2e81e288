#pragma once

#include "verify/driver/decide.h"

#include <llvm/ADT/StringRef.h>

// Results as people read them, on a terminal and in reports.
namespace wavecheck {

/// What follows a verdict on its line: the method, the number of inputs or the reason.
std::string describeResult(const Result& result);

/// The input and both results, in hex and as numbers, as an aligned table.
std::string describeCounterexample(const Counterexample& counterexample);
/// Whether a listing is too long to read whole.
inline bool isLong(llvm::StringRef listing) { return listing.count('\n') > 40; }
/// Lines of machine code, each with its number.
std::string describeLines(llvm::ArrayRef<ExcerptLine> lines);

/// The same for a replayed input.
std::string describeReplay(const Replay& replay);

/// Each executed instruction beside the values that it wrote, in two columns.
std::vector<std::vector<std::string>> traceSteps(const std::vector<TraceLine>& trace);

/// Aligns the columns of a table.
std::string tabulate(const std::vector<std::vector<std::string>>& rows);

/// Puts `margin` before every line, and ends the last one.
std::string indent(std::string_view text, std::string_view margin);

/// `3 checks: 2 proved, 1 tested`.
std::string summarise(const std::map<Verdict, size_t>& counts);

/// `1 function`, `2 functions`.
std::string counted(uint64_t count, std::string_view noun);

} // namespace wavecheck
