#pragma once

#include "verify/core/counterparts.h"
#include "verify/pieces/bench.h"
#include "verify/pieces/guesses.h"

namespace wavecheck::pieces {

/// What has to be proved of the target, cut as the source is.
struct TargetPieces {
  std::vector<Obligation> obligations;
  size_t firstVariable = 0;
  std::vector<size_t> endVariables; ///< For each stretch, as in Stretch.
  std::set<std::string> assumptions;
  Counterparts counterparts;
};

/// Walks the target with the first form of each relation at its loops' heads and exits. Throws Unsupported if
/// its form rules a proof out.
TargetPieces walkTarget(Comparison& comparison, const SourcePieces& source, const MachineLoops& machine,
                        llvm::ArrayRef<Relation> relations, Bench& bench);

} // namespace wavecheck::pieces
