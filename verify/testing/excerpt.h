#pragma once

#include "verify/core/result.h"
#include "verify/testing/recording.h"

namespace wavecheck {

/// What a Note step showed in one lane.
struct NotedValue {
  const Step* step = nullptr;
  llvm::APInt value;
};
using Trace = std::vector<NotedValue>;

std::vector<TraceLine> linesOf(const Trace& trace);

/// The instructions by which a wrong value came about, in the order in which they ran. From `wrong`, a term
/// of the target whose value is due at the end of `target`, it follows operands back while they hold values
/// that the source never computes. So it starts at the faulty instruction or a little before. With `roughly`,
/// words that differ only in their low bits count as the same.
std::vector<ExcerptLine> traceBack(Term wrong, llvm::ArrayRef<Step> targetSteps,
                                   llvm::ArrayRef<NotedValue> target, const Trace& source, bool roughly);

/// Ends an excerpt with a line of the target.
void addLine(std::vector<ExcerptLine>& excerpt, const Comparison& comparison, unsigned line,
             std::string written);

/// An instruction of the source in backquotes, and its place in the user's file if that is known.
std::string quote(const llvm::Instruction& instruction);
/// `FILE:LINE`, or nothing without debug information.
std::string sourceLineOf(const llvm::Instruction* instruction);

} // namespace wavecheck
