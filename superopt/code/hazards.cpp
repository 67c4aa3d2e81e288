#include "superopt/code/hazards.h"

#include "verify/static/hazards/hazards.h"

#include <set>

namespace wavecheck::superopt {
namespace {

/// The hazard check's answer, with lines in place of instructions. An intact pair is two lines.
HazardRepairs repairsOf(const Listing& listing) {
  MachineFunction function = listing.toFunction();
  std::vector<size_t> lineOf{0};
  for (const Instruction& instruction : function.instructions)
    lineOf.push_back(lineOf.back() +
                     (!instruction.dual.empty() && listing.lines()[lineOf.back()].pair ? 2 : 1));
  HazardRepairs found = findRepairs(function, listing.machine().target, !listing.isEntryPoint());
  for (HazardRepairs::Repair& repair : found.repairs)
    repair.before = lineOf[repair.before];
  for (size_t& needless : found.needless)
    needless = lineOf[needless];
  return found;
}

} // namespace

bool guardHazards(const Listing& original, Listing& edited) {
  // What the original lacks or has to spare is none of the edit's doing, and must not count in its saving.
  HazardRepairs before = repairsOf(original);
  std::set<std::pair<std::string, unsigned>> lacked;
  for (const HazardRepairs::Repair& repair : before.repairs)
    lacked.emplace(repair.rule, original.lines()[repair.before].id);
  std::set<unsigned> spare;
  for (size_t line : before.needless)
    spare.insert(original.lines()[line].id);

  size_t added = 0;
  while (true) {
    HazardRepairs found = repairsOf(edited);
    auto repair = llvm::find_if(found.repairs, [&](const HazardRepairs::Repair& each) {
      return !lacked.contains({each.rule, edited.lines()[each.before].id});
    });
    auto needless =
        llvm::find_if(found.needless, [&](size_t line) { return !spare.contains(edited.lines()[line].id); });
    if (repair != found.repairs.end()) {
      constexpr size_t mostAdded = 64;
      if (repair->instruction.empty() || added++ == mostAdded)
        return false;
      edited.insert(repair->before, repair->instruction);
    } else if (needless != found.needless.end()) {
      edited.erase(*needless);
    } else {
      return true;
    }
  }
}

} // namespace wavecheck::superopt
