#include "verify/pieces/addresses.h"

#include "verify/core/terms.h"

#include <llvm/ADT/MapVector.h>

namespace wavecheck::pieces {
namespace {

/// The commonest difference between two addresses in the samples, and how often it comes.
std::pair<int64_t, unsigned> gapBetween(Probes& probes, Term from, Term to) {
  const Probes::Values starts = probes(from), ends = probes(to);
  Probes::Values gaps;
  for (unsigned sample = 0; sample < Probes::count; ++sample)
    gaps[sample] = llvm::SignExtend64(ends[sample] - starts[sample], from.width());
  const uint64_t gap =
      *std::ranges::max_element(gaps, {}, [&](uint64_t each) { return llvm::count(gaps, each); });
  return {gap, llvm::count(gaps, gap)};
}

} // namespace

Term AddressRestater::operator()(const Access& access, llvm::ArrayRef<const SymbolicAccess*> others) {
  const Location location = locate(access.address);
  if (location.base.perLane() && !access.guard.perLane())
    return access.address;
  Term& known = restated_[{access.guard.id(), location.base.id(), location.offset}];
  if (!known)
    known = match(access, location, others);
  return known;
}

Term AddressRestater::match(const Access& access, Location location,
                            llvm::ArrayRef<const SymbolicAccess*> others) {
  constexpr unsigned mostTries = 3;
  struct Candidate {
    int64_t gap = 0;
    unsigned samples = 0;
    uint64_t distance = UINT64_MAX; ///< From the nearest access at that base.
  };
  View& view = equalities_.view(bench_(access.guard));
  if (view.isImpossible())
    return access.address;
  llvm::SmallMapVector<const Node*, Candidate, 8> candidates;
  for (const SymbolicAccess* other : others) {
    const Term base = other->at.base;
    const bool isSameSpace = other->access.space == access.space || base.width() == 64;
    if (other->surelyOwn || base.width() != location.base.width() || !isSameSpace ||
        (base.perLane() && !access.guard.perLane()))
      continue;
    const auto [entry, isNew] = candidates.try_emplace(&base.node());
    Candidate& candidate = entry->second;
    if (isNew)
      std::tie(candidate.gap, candidate.samples) =
          base == location.base
              ? std::pair{int64_t{0}, Probes::count}
              : gapBetween(bench_.workshop.probes, view(bench_(base)), view(bench_(location.base)));
    const uint64_t ahead = uint64_t(location.offset) + uint64_t(candidate.gap) - uint64_t(other->at.offset);
    const uint64_t distance =
        ahead < other->access.bytes || -ahead < access.bytes ? 0 : std::min(ahead, -ahead);
    candidate.distance = std::min(candidate.distance, distance);
  }
  auto ranked = candidates.takeVector();
  llvm::erase_if(ranked, [](const auto& entry) { return 2 * entry.second.samples < Probes::count; });
  std::ranges::sort(ranked, {}, [](const auto& entry) {
    return std::tuple{entry.second.distance != 0, -int(entry.second.samples), entry.second.distance,
                      entry.first->id};
  });
  for (const auto& [node, candidate] : llvm::ArrayRef(ranked).take_front(mostTries)) {
    const Term base = Term(node) + candidate.gap;
    Obligation same = equality(access.guard, base, location.base, 0);
    if (!bench_.holds(equalities_, same))
      continue;
    same.isProved = !dependsOnChoice(bench_.settled(ne(base, location.base) & access.guard));
    proved.push_back(same);
    return base + location.offset;
  }
  return access.address;
}

} // namespace wavecheck::pieces
