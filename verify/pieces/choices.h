#pragma once

#include "verify/pieces/target_walk.h"

namespace wavecheck::pieces {

/// Makes each of the source's choices as the target seems to have made it, and gives terms with that done.
/// Any way is sound in which a choice depends on nothing from a later stretch.
Substitution makeChoices(const SourcePieces& source, const TargetPieces& target, Bench& bench);

} // namespace wavecheck::pieces
