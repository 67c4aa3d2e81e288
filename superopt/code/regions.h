#pragma once

#include "superopt/code/listing.h"

#include <llvm/ADT/BitVector.h>

namespace wavecheck::superopt {

/// A run of lines with one entry, one exit, and one EXEC and MODE, which only its last line may change.
struct Region {
  size_t start = 0;
  size_t end = 0;
  llvm::SmallVector<size_t, 2> successors, predecessors;
  bool leaves = false; ///< The function may end after it.
  /// The regions whose latest run had every lane active that is active here. So what they wrote to a VGPR
  /// reached all these lanes.
  llvm::BitVector coveredBy;
};

class Regions {
public:
  explicit Regions(const Listing& listing);

  size_t size() const { return regions_.size(); }
  const Region& operator[](size_t index) const { return regions_[index]; }
  size_t indexOf(size_t line) const { return indices_[line]; }
  const Region& around(size_t line) const { return regions_[indices_[line]]; }
  /// Stands for the function's entry in Region::coveredBy.
  size_t entry() const { return size(); }

private:
  void followMasks(const Listing& listing);

  std::vector<Region> regions_;
  std::vector<size_t> indices_;
};

} // namespace wavecheck::superopt
