#pragma once

#include "codegen/read/assembly.h"
#include "support/generation.h"

#include <array>

// The counters of operations in flight, and the instructions that wait for them.
namespace wavecheck {

/// GFX12's counters. Before GFX12, Load is vmcnt, Data is lgkmcnt and Store is vscnt, and the rest but
/// Export are folded into those. The last three are gfx1250's: Translation, which is xcnt, counts the
/// operations whose addresses have yet to be translated.
enum class Counter : uint8_t { Load, Sample, Bvh, Store, Data, Scalar, Export, Async, Tensor, Translation };
constexpr size_t counterCount = 10;

/// A number for each counter.
using Counts = std::array<uint8_t, counterCount>;
constexpr uint8_t noWait = 0xff;
constexpr Counts noWaits{noWait, noWait, noWait, noWait, noWait, noWait, noWait, noWait, noWait, noWait};

/// The largest value of each counter.
Counts counterLimits(Generation generation);
/// The counter that does the work of `counter` on a generation that lacks it.
Counter counterOn(Generation generation, Counter counter);
/// What each counter must fall to before the instruction runs. Throws Unsupported.
Counts waitsOf(const Instruction& instruction, Generation generation);

/// As in `vmcnt` or `loadcnt`.
std::string nameOf(Counter counter, Generation generation);
/// As in `s_waitcnt vmcnt(1)` or `s_wait_loadcnt 1`.
std::string spellWait(Counter counter, unsigned count, Generation generation);

} // namespace wavecheck
