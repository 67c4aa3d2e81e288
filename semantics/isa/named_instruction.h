#pragma once

#include "semantics/isa/wave.h"

namespace wavecheck {

/// Runs a wait, a cache operation or a hint that the source asks for by name. `operand` may be missing.
void runNamedInstruction(Wave& wave, const std::string& text, Term operand);

} // namespace wavecheck
