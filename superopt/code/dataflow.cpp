#include "superopt/code/dataflow.h"

namespace wavecheck::superopt {
namespace {

/// Two bits for each location.
using Halves = std::bitset<2 * locationCount>;

void setHalves(Halves& halves, Touch touch, bool value) {
  for (unsigned half : {0, 1})
    if ((touch.bits & halfBits[half]) != 0)
      halves[2 * touch.location + half] = value;
}

void stepBack(const Line& line, LiveBits& live) {
  for (Touch write : line.writes)
    live[write.location] &= ~write.bits;
  for (Touch read : line.reads)
    live[read.location] |= read.bits;
}

/// Follows reads back to the writes that end them. A write to a VGPR ends only the reads of lanes that it
/// surely reached.
class Liveness {
public:
  Liveness(const Listing& listing, const Regions& regions)
      : out(regions.size()), regions_(regions), written_(regions.size()) {
    std::vector<Halves> read(regions.size()), readInAnyLane(regions.size());
    for (size_t at = listing.size(); at-- > 0;) {
      const size_t region = regions.indexOf(at);
      for (Touch write : listing[at].writes) {
        setHalves(written_[region], write, true);
        setHalves(read[region], write, false);
      }
      for (Touch each : listing[at].reads)
        setHalves((listing[at].crossesLanes && each.location < firstScalar ? readInAnyLane : read)[region],
                  each, true);
    }
    Halves result;
    for (Location location = 0; location < locationCount; ++location)
      setHalves(result, {location, listing.boundary().liveOut[location]}, true);
    const llvm::BitVector none(regions.size());
    for (size_t region = 0; region < regions.size(); ++region) {
      spread(read[region], regions[region].predecessors, regions[region].coveredBy);
      spread(readInAnyLane[region], regions[region].predecessors, none);
      if (regions[region].leaves)
        spread(result, region, regions[region].coveredBy);
      // The lanes that were inactive at a call still hold the caller's values.
      if (!listing.boundary().isEntryPoint && !regions[region].coveredBy.test(regions.entry()))
        out[region] |= ~scalars_;
    }
  }

  std::vector<Halves> out;

private:
  void spread(const Halves& reads, llvm::ArrayRef<size_t> starts, const llvm::BitVector& coveredBy) {
    if (reads.none())
      return;
    std::vector<Halves> reached(regions_.size());
    std::vector<std::pair<size_t, Halves>> pending;
    pending.reserve(starts.size());
    for (size_t start : starts)
      pending.emplace_back(start, reads);
    while (!pending.empty()) {
      auto [region, live] = pending.back();
      pending.pop_back();
      live &= ~reached[region];
      reached[region] |= live;
      out[region] |= live;
      live &= ~(coveredBy.test(region) ? written_[region] : written_[region] & scalars_);
      if (live.any())
        for (size_t earlier : regions_[region].predecessors)
          pending.emplace_back(earlier, live);
    }
  }

  const Regions& regions_;
  std::vector<Halves> written_;
  const Halves scalars_ = ~Halves() << 2 * firstScalar;
};

} // namespace

Dataflow::Dataflow(Listing listing)
    : listing_(std::move(listing)), regions_(listing_), known_(listing_, regions_), facts_(listing_.size()),
      liveOut_(regions_.size()) {
  findLiveness();
  for (size_t region = 0; region < regions_.size(); ++region)
    connect(region);
}

void Dataflow::findLiveness() {
  const Liveness liveness(listing_, regions_);
  for (auto [halves, live] : llvm::zip(liveness.out, liveOut_))
    for (Location location = 0; location < locationCount; ++location)
      live[location] =
          (halves[2 * location] ? halfBits[0] : 0) | (halves[2 * location + 1] ? halfBits[1] : 0);
  // A result may be narrower than a half.
  for (size_t region = 0; region < regions_.size(); ++region)
    if (regions_[region].successors.empty() && regions_[region].coveredBy.test(regions_.entry()))
      liveOut_[region] = listing_.boundary().liveOut;
}

LiveBits Dataflow::liveAfter(size_t line) const {
  LiveBits live = liveAfterRegion(line);
  for (size_t later = regionOf(line).end; --later > line;)
    stepBack(listing_[later], live);
  return live;
}

void Dataflow::connect(size_t region) {
  const size_t start = regions_[region].start, end = regions_[region].end;
  std::vector<std::array<int, 2>> writers(locationCount, {onEntry, onEntry});
  for (size_t i = start; i < end; ++i) {
    for (Touch read : listing_[i].reads) {
      facts_[i].uses.push_back({read, writers[read.location]});
      for (unsigned half : {0, 1})
        if (int producer = writers[read.location][half];
            producer != onEntry && (read.bits & halfBits[half]) != 0)
          if (std::vector<size_t>& consumers = facts_[producer].consumers;
              consumers.empty() || consumers.back() != i)
            consumers.push_back(i);
    }
    for (Touch write : listing_[i].writes)
      for (unsigned half : {0, 1})
        if ((write.bits & halfBits[half]) != 0)
          writers[write.location][half] = int(i);
  }
  LiveBits live = liveOut_[region];
  for (Location location = 0; location < locationCount; ++location)
    for (unsigned half : {0, 1})
      if (writers[location][half] != onEntry && (live[location] & halfBits[half]) != 0)
        facts_[writers[location][half]].escapes = true;
  for (size_t i = end; i-- > start;) {
    for (Touch write : listing_[i].writes)
      facts_[i].demanded.push_back(live[write.location]);
    stepBack(listing_[i], live);
  }
}

} // namespace wavecheck::superopt
