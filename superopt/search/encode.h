#pragma once

#include "superopt/search/recipe.h"
#include "superopt/search/search.h"

namespace wavecheck::superopt {

/// The ways to write a match that the assembler takes, the cheapest first. A constant that an instruction
/// cannot hold is moved to a register. The ways may differ in what they leave beside a 16-bit result.
std::vector<Recipe> encode(const Slice& slice, const Match& match);

} // namespace wavecheck::superopt
