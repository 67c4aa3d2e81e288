#pragma once

#include "codegen/target/target.h"
#include "semantics/isa/blocks.h"

namespace wavecheck {

/// A proof shows two tries of a compare-and-swap loop. They stand for all only if a try hands the next
/// nothing but what its atomic found, and which lanes are done. This says whether some loop around an atomic
/// may keep more, such as a count of its tries. With `onlyInnermost`, the loops around that one
/// are the source's.
bool remembersTries(const FunctionBlocks& flow, const Target& target, bool onlyInnermost);

} // namespace wavecheck
