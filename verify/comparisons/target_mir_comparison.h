#pragma once

#include "verify/comparisons/mir_comparison.h"

#include <cstdint>

namespace wavecheck {

enum class MirScrutiny : uint8_t {
  Plain,
  /// Also compares what a pass may be right to change: the physical registers that both versions write last
  /// and that nothing reads, and the order of fences.
  WithExtras,
  /// The source chooses all that it leaves undefined, and its trace shows its accesses and untrue flags.
  ShowingFreedoms,
};

/// Compares two versions of a function of target instructions: memory, and the values that exits and markers
/// name. Inputs are named like `v0`. Throws Unsupported.
std::unique_ptr<Comparison> compareTargetMir(Graph& graph, const MirSubject& subject, MirScrutiny scrutiny);

/// Whether either version writes MODE, and the earlier one hands it on to a caller.
bool returnsMode(const MirSubject& subject);

} // namespace wavecheck
