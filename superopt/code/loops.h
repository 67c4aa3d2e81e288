#pragma once

#include "semantics/isa/blocks.h"

namespace wavecheck::superopt {

struct LoopPlace {
  unsigned depth = 0;
  bool isInner = false; ///< In a loop that holds no other.
};

/// For each instruction of a function.
std::vector<LoopPlace> findLoops(const FunctionBlocks& flow);

} // namespace wavecheck::superopt
