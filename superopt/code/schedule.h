#pragma once

#include "superopt/code/listing.h"

namespace wavecheck::superopt {

/// What code costs, without its entry wait and its return.
struct Totals {
  Cost cost;                  ///< With each block counted once.
  int64_t weightedCycles = 0; ///< With each block counted as often as weightAt says.
  int innerLoopCycles = 0;    ///< Of the blocks of loops that hold no other.
};

struct Measured : Totals {
  unsigned vgprs = 0; ///< One more than the highest that it names.
  unsigned sgprs = 0;
  unsigned occupancy = 0; ///< The waves on one SIMD that these VGPRs allow.
  std::string assembly;   ///< All of it.
};

/// Issues each block in order, on one wave. An instruction waits for the ALU results of its block that it
/// reads. Memory takes no time beyond its issue.
Totals totalsOf(const Listing& listing);
Measured measure(const Listing& listing);

/// The code with its s_delay_alu: the compiler's in the blocks that no edit touched, and new ones elsewhere.
MachineFunction withDelayHints(const Listing& listing);

} // namespace wavecheck::superopt
