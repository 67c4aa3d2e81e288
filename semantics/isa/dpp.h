#pragma once

#include "semantics/isa/wave.h"

namespace wavecheck {

struct DppSource {
  Term value;   ///< What each lane takes as its first source.
  Term enabled; ///< One bit: whether an active lane writes its result.
};

/// Whether a modifier is one that `selectDppSource` interprets, such as `row_shr` or `bank_mask`.
bool isDppModifier(std::string_view name);

/// Applies an instruction's DPP controls to its first source register, given as every lane holds it.
DppSource selectDppSource(Wave& wave, const Instruction& instruction, Term source);

} // namespace wavecheck
