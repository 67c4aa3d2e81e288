#pragma once

#include "codegen/target/target.h"

/// The alignment that a vector load or store of some bytes needs (RDNA 3 3.3.3, 3.3.4.1 and 9.5). The driver
/// chooses between two modes, and the target's features say which one the compiler may count on.
namespace wavecheck {

unsigned globalAlignment(const Target& target, unsigned bytes);
unsigned ldsAlignment(const Target& target, unsigned bytes);
unsigned scratchAlignment(const Target& target, unsigned bytes);

} // namespace wavecheck
