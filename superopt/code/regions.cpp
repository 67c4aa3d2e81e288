#include "superopt/code/regions.h"

namespace wavecheck::superopt {
namespace {

/// For EXEC and for each register that holds a lane mask, the regions that cover its lanes. One more bit, the
/// last, says that it has no lane. A region that has not run yet covers everything.
using Masks = std::map<Location, llvm::BitVector>;

bool endsRegion(const Line& line) {
  return line.writesExec || line.touchesAll || line.description.writesMode ||
         line.description.has(Trait::SetRegister);
}

llvm::BitVector coverOf(const MaskRule& rule, const Masks& masks, size_t bits) {
  llvm::BitVector cover(bits);
  for (unsigned picked = 0; picked < 1U << rule.sources.size(); ++picked) {
    if ((rule.cases >> picked & 1) == 0)
      continue;
    llvm::BitVector common(bits, true);
    for (auto [index, source] : llvm::enumerate(rule.sources)) {
      if (auto known = masks.find(source); (picked >> index & 1) != 0)
        known == masks.end() ? common.reset() : common &= known->second;
    }
    cover |= common;
  }
  return cover;
}

/// A callee gives EXEC back as it found it.
void step(const Line& line, Masks& masks, size_t bits, unsigned maskWords) {
  llvm::SmallVector<llvm::BitVector, 2> covers;
  for (const MaskRule& rule : line.masks)
    covers.push_back(coverOf(rule, masks, bits));
  if (line.touchesAll)
    masks.erase(masks.begin(), masks.lower_bound(execLocation));
  if (line.writesExec)
    masks.erase(execLocation);
  for (Touch write : line.writes)
    for (unsigned word = 0;
         word < maskWords && write.location >= firstScalar && write.location != sccLocation; ++word)
      masks.erase(write.location - word);
  for (auto [rule, cover] : llvm::zip(line.masks, covers))
    if (cover.any())
      masks[rule.result] = std::move(cover);
}

bool narrow(Masks& masks, const Masks& other) {
  bool changed = false;
  for (auto mask = masks.begin(); mask != masks.end();) {
    auto known = other.find(mask->first);
    changed |= known == other.end() || mask->second.test(known->second);
    if (known == other.end())
      mask = masks.erase(mask);
    else
      mask++->second &= known->second;
  }
  return changed;
}

} // namespace

Regions::Regions(const Listing& listing) {
  indices_.reserve(listing.size());
  for (size_t line = 0; line < listing.size(); ++line) {
    if (listing.startsBlock(line) || endsRegion(listing[line - 1]))
      regions_.push_back({line});
    regions_.back().end = line + 1;
    indices_.push_back(size() - 1);
  }
  for (auto [index, region] : llvm::enumerate(regions_)) {
    for (size_t next : listing.successors(region.end - 1)) {
      region.leaves |= next == listing.size();
      if (next < listing.size())
        regions_[region.successors.emplace_back(indices_[next])].predecessors.push_back(index);
    }
    region.coveredBy.resize(size() + 2);
  }
  if (!regions_.empty())
    followMasks(listing);
}

void Regions::followMasks(const Listing& listing) {
  const size_t bits = size() + 2, hasNoLane = bits - 1;
  std::vector<std::optional<Masks>> before(size());
  before[0] = Masks{{execLocation, llvm::BitVector(bits, true).reset(hasNoLane)}};
  for (std::set<size_t> pending{0}; !pending.empty();) {
    const size_t index = pending.extract(pending.begin()).value();
    Region& region = regions_[index];
    Masks masks = *before[index];
    for (llvm::BitVector& cover : llvm::make_second_range(masks))
      cover[index] = cover.test(hasNoLane);
    llvm::BitVector& exec = masks.try_emplace(execLocation, bits).first->second;
    region.coveredBy = exec.set(index);
    for (size_t line = region.start; line < region.end; ++line)
      step(listing[line], masks, bits, listing.machine().maskWords());
    for (size_t next : region.successors) {
      if (!before[next])
        before[next] = masks;
      else if (!narrow(*before[next], masks))
        continue;
      pending.insert(next);
    }
  }
}

} // namespace wavecheck::superopt
