#pragma once

#include "codegen/target/target.h"

#include <string>
#include <vector>

namespace wavecheck {

/// One processor for each variant of the instruction set that is modelled, oldest first.
std::vector<Target> representativeTargets();

/// The text of docs/reference/instructions.md.
std::string renderInstructionCatalogue();

} // namespace wavecheck
