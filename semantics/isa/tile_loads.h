#pragma once

#include "semantics/isa/blocks.h"
#include "semantics/isa/memory.h"
#include "semantics/state/tile_loads.h"

// Loads straight to LDS, and transposing loads.
namespace wavecheck {

/// Puts what each lane reads at `place` in LDS, from M0 and the instruction's offset on.
void loadToLds(Wave& wave, const Instruction& instruction, const MemoryPlace& place,
               const Transfer& transfer);
void loadTransposed(Wave& wave, Access place, const Transposition& transposition, const Operand& destination);

/// The loads straight to LDS that a wave has not yet waited for: the latest few of each such instruction.
/// They are kept in the last slots of the wave's state, from `firstSlot` on.
class LdsLoadsInFlight {
public:
  static constexpr size_t firstSlot = Wave::slotCount + 4;

  explicit LdsLoadsInFlight(const std::map<std::string, FunctionBlocks, std::less<>>& functions);

  /// Gives the wave its slots, with nothing in flight.
  void start(Wave& wave) const;
  /// Applies an instruction's waits, and counts it. Call it before the instruction runs.
  void advance(Wave& wave, const Instruction& instruction) const;

private:
  std::vector<const Instruction*> loads_;
};

/// It is a fault for `access` to reach bytes that a load in flight has yet to write.
void requireArrived(const Wave& wave, const Access& access);

} // namespace wavecheck
