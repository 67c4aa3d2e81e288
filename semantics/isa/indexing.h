#pragma once

#include "semantics/isa/wave.h"

namespace wavecheck {

/// Whether s_set_gpr_idx_on is in force.
bool isIndexingVgprs(const Wave& wave);

/// Applies a vector ALU instruction while it is. Only v_mov_b32 is supported, which is all that LLVM emits.
void executeIndexed(Wave& wave, const Instruction& instruction);

} // namespace wavecheck
