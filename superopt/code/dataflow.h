#pragma once

#include "superopt/code/listing.h"

namespace wavecheck::superopt {

/// Stands for a producer before the region.
constexpr int onEntry = -1;

/// A register as one line finds it.
struct Use {
  Touch touch;
  std::array<int, 2> producers; ///< The last lines to write its low and its high half.
};

/// Who reads what within regions: runs of lines with one entry, one exit, and one EXEC and MODE.
class Dataflow {
public:
  struct Facts {
    size_t regionStart = 0;
    size_t regionEnd = 0;
    std::vector<Use> uses;
    std::vector<size_t> consumers;
    bool escapes = false; ///< Something it writes may be read after the region.
    std::vector<uint32_t>
        demanded; ///< For each of its writes, the bits of that register that are live after it.
  };

  explicit Dataflow(const Listing& listing);

  const Listing& listing() const { return listing_; }
  const Facts& operator[](size_t line) const { return facts_[line]; }
  /// What is live at the end of a line's region.
  const LiveBits& liveAfterRegion(size_t line) const { return liveOut_.at(facts_[line].regionStart); }

private:
  void findLiveness(const std::vector<size_t>& starts);
  void connect(size_t start);

  const Listing& listing_;
  std::vector<Facts> facts_;
  std::map<size_t, LiveBits> liveOut_; ///< By the region's start.
};

} // namespace wavecheck::superopt
