#pragma once

#include "superopt/code/regions.h"

namespace wavecheck::superopt {

/// The bits of registers and of MODE that are the same on every path, in all active lanes.
class KnownBits {
public:
  /// Both must outlive this.
  KnownBits(const Listing& listing, const Regions& regions);

  Known before(size_t line, Location location) const;
  Known after(size_t line, Location location) const;

private:
  using Words = std::array<Known, modeLocation + 1>;
  /// A VGPR's fact holds in the lanes that were active in one region. Any other names the entry.
  using Facts = std::map<std::pair<Location, size_t>, Known>;

  Facts run(size_t region, Facts facts);

  const Listing& listing_;
  const Regions& regions_;
  std::vector<Words> atStart_;                       ///< By region.
  std::vector<llvm::SmallVector<Known, 3>> written_; ///< By line, and then as in Line::writes.
};

} // namespace wavecheck::superopt
