#pragma once

#include "superopt/code/dataflow.h"

namespace wavecheck::superopt {

/// Lines of one region that feed the first of them, the root, from last to first.
struct Cut {
  std::vector<size_t> lines;
  /// A wide cut offers every value in it as an operand, which suits a search for one instruction. A narrow
  /// one offers only its few inputs, and is replaced whole.
  bool wide = false;
  /// A line of the cut whose result and the root's are the two words of one pair of registers.
  std::optional<size_t> partner;
};

constexpr size_t mostCutLines = 64;

/// The cuts that are worth a search for a cheaper way to compute one line's result.
std::vector<Cut> wideCutsAt(const Dataflow& flow, size_t root);
std::vector<Cut> narrowCutsAt(const Dataflow& flow, size_t root);

/// The registers that a line writes and that are read later.
llvm::SmallVector<Location, 4> liveResultsOf(const Dataflow& flow, size_t line);
/// Whether an operand of 64 bits may start there.
bool startsPair(const Machine& machine, Location location);

} // namespace wavecheck::superopt
