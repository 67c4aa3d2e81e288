#pragma once

#include "superopt/code/known_bits.h"

namespace wavecheck::superopt {

/// Stands for a producer before the region.
constexpr int onEntry = -1;

/// A register as one line finds it.
struct Use {
  Touch touch;
  std::array<int, 2> producers; ///< The last lines to write its low and its high half.
};

/// One version of a function: who reads what within each region, what is live, and which bits are known.
class Dataflow {
public:
  struct Facts {
    std::vector<Use> uses;
    std::vector<size_t> consumers;
    bool escapes = false; ///< Something it writes may be read after the region.
    /// For each of its writes, the bits of that register that are live after it.
    std::vector<uint32_t> demanded;
  };

  explicit Dataflow(Listing listing);
  Dataflow(const Dataflow&) = delete;

  const Listing& listing() const { return listing_; }
  const Facts& operator[](size_t line) const { return facts_[line]; }
  const Region& regionOf(size_t line) const { return regions_.around(line); }
  const KnownBits& known() const { return known_; }
  /// What may be read later, in the lanes that are active in a line's region.
  const LiveBits& liveAfterRegion(size_t line) const { return liveOut_[regions_.indexOf(line)]; }
  LiveBits liveAfter(size_t line) const;

private:
  void findLiveness();
  void connect(size_t region);

  Listing listing_;
  Regions regions_;
  KnownBits known_;
  std::vector<Facts> facts_;
  std::vector<LiveBits> liveOut_; ///< By region.
};

} // namespace wavecheck::superopt
