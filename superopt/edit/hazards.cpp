#include "superopt/edit/hazards.h"

#include "verify/static/hazards/hazards.h"

namespace wavecheck::superopt {
namespace {

/// The hazard check's answer, with lines in place of instructions. An intact pair is two lines.
HazardRepairs repairsOf(const Listing& listing) {
  std::vector<size_t> lineOf;
  for (size_t line = 0; line < listing.size(); line += 1 + size_t(listing.startsIntactPair(line)))
    lineOf.push_back(line);
  HazardRepairs found =
      findRepairs(listing.toFunction(), listing.machine().target, !listing.boundary().isEntryPoint);
  for (HazardRepairs::Repair& repair : found.repairs)
    repair.before = lineOf.at(repair.before);
  for (size_t& needless : found.needless)
    needless = lineOf.at(needless);
  return found;
}

} // namespace

HazardGuard::HazardGuard(const Listing& original) {
  const HazardRepairs found = repairsOf(original);
  for (const HazardRepairs::Repair& repair : found.repairs)
    lacked_.emplace(repair.rule, original[repair.before].id);
  for (size_t line : found.needless)
    spare_.insert(original[line].id);
}

HazardGuard::Outcome HazardGuard::guard(Listing& edited) const {
  constexpr size_t mostSteps = 64;
  for (size_t step = 0; step < mostSteps; ++step) {
    const HazardRepairs found = repairsOf(edited);
    auto repair = llvm::find_if(found.repairs, [&](const HazardRepairs::Repair& each) {
      return !lacked_.contains({each.rule, edited[each.before].id});
    });
    auto needless = llvm::find_if(found.needless, [&](size_t line) {
      return !spare_.contains(edited[line].id) && !edited[line].isPinned &&
             !edited[line].instruction.isInline;
    });
    if (repair != found.repairs.end()) {
      if (repair->instruction.empty() || edited[repair->before].isPinned)
        break;
      edited.insert(repair->before, repair->instruction);
    } else if (needless != found.needless.end()) {
      edited.erase(*needless);
    } else {
      return step == 0 ? Outcome::Unchanged : Outcome::Mended;
    }
  }
  return Outcome::Broken;
}

} // namespace wavecheck::superopt
