#pragma once

#include "superopt/edit/editor.h"
#include "superopt/search/recipe.h"

namespace wavecheck::superopt {

/// A few ways to put a recipe in place of the lines that it makes needless, the plainest first. The result
/// goes to its own registers, or else to others, which its readers then name.
std::vector<Edit> place(const Dataflow& flow, const Slice& slice, const Recipe& recipe);

} // namespace wavecheck::superopt
