#pragma once

#include "semantics/term/term.h"

// Loads that move a tile of a matrix, for instructions and intrinsics alike.
namespace wavecheck {

/// How far apart in LDS a load straight to LDS puts each lane's `bytes`.
constexpr unsigned ldsStride(unsigned bytes) { return bytes <= 4 ? 4 : 16; }
/// Where this lane's bytes go, if the first lane's go to `start`.
Term ldsDestination(Term start, unsigned bytes);

/// A load in which each group of lanes reads the rows of a tile, and each lane gets a column.
struct Transposition {
  const char* mnemonic;
  const char* intrinsic; ///< Without `llvm.amdgcn.`.
  bool fromLds;
  unsigned bytes; ///< That a lane reads.
  unsigned elementWidth;
  /// Set for gfx1250's own: how many lanes in a row read for one group, before as many read for the next.
  unsigned run = 0;

  unsigned elements() const { return 8 * bytes / elementWidth; }
  /// Whether only the low half of the wave reads, and each lane gets half as many elements.
  bool isShared(unsigned waveSize) const { return !fromLds && waveSize == 64; }
  /// Whether this lane reads.
  Term reads(Graph& graph) const;
  /// What this lane gets, of the elements that each has read. Those may have any width.
  Term apply(Term loaded) const;
};

llvm::ArrayRef<Transposition> transpositions();

} // namespace wavecheck
