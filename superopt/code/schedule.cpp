#include "superopt/code/schedule.h"

#include "codegen/abi/register_budget.h"

#include <llvm/ADT/Sequence.h>

namespace wavecheck::superopt {
namespace {

bool leaves(const Line& line) {
  return llvm::is_contained({Branching::SetPc, Branching::EndProgram}, line.description.branching);
}

size_t endOfInstruction(const Listing& listing, size_t line) {
  return line + 1 + size_t(listing.startsIntactPair(line));
}

/// What s_delay_alu calls the nearest vector instruction of the block that feeds this one, if it is near.
std::string dependencyOf(const Listing& listing, size_t line) {
  constexpr unsigned farthest[2] = {4, 3};
  unsigned distances[2] = {};
  const auto readers = llvm::seq(line, endOfInstruction(listing, line));
  for (size_t earlier = line; !listing.startsBlock(earlier) && distances[0] <= farthest[0];) {
    const Line& writer = listing[--earlier];
    if (!writer.description.isVectorAlu())
      continue;
    const bool isSlow = writer.description.unit == ExecutionUnit::Transcendental;
    distances[isSlow] += unsigned(!listing.startsIntactPair(earlier));
    if (distances[isSlow] <= farthest[isSlow] &&
        llvm::any_of(readers, [&](size_t reader) { return feeds(writer, listing[reader]); }))
      return (isSlow ? "TRANS32_DEP_" : "VALU_DEP_") + std::to_string(distances[isSlow]);
  }
  return "";
}

/// One hint serves two instructions that are at most five apart.
void addHints(const Listing& listing, size_t start, size_t end, std::map<size_t, std::string>& hints) {
  constexpr size_t farthest = 5;
  std::string* open = nullptr;
  for (size_t line = start, since = 0; line < end; line = endOfInstruction(listing, line), ++since) {
    const Line& reader = listing[line];
    if (!reader.description.isVectorAlu() || reader.instruction.isInline || reader.isPinned)
      continue;
    const std::string dependency = dependencyOf(listing, line);
    if (dependency.empty())
      continue;
    if (open && since <= farthest) {
      open->append(" | instskip(").append(since == 1 ? "NEXT" : "SKIP_" + std::to_string(since - 1));
      std::exchange(open, nullptr)->append(") | instid1(").append(dependency).append(")");
    } else {
      open = &hints[line].append("s_delay_alu instid0(").append(dependency).append(")");
      since = 0;
    }
  }
}

} // namespace

Totals totalsOf(const Listing& listing) {
  Totals totals;
  std::array<int, locationCount> ready{};
  int now = 0;
  bool entering = !listing.boundary().isEntryPoint;
  for (size_t first = 0, end = 0; first < listing.size(); first = end) {
    const Line& line = listing[first];
    end = endOfInstruction(listing, first);
    if (listing.startsBlock(first))
      ready.fill(0);
    entering = entering && line.description.hasAny({Trait::CounterWait, Trait::DependencyWait});
    if (entering || leaves(line))
      continue;
    Cost cost = end - first == 2 ? line.pair->cost : line.cost;
    for (size_t half = first; half < end; ++half)
      for (Touch read : listing[half].reads)
        cost.stalls = std::max(cost.stalls, ready[read.location] - now);
    for (size_t half = first; half < end; ++half)
      for (Touch write : listing[half].writes)
        ready[write.location] = now + cost.stalls + listing[half].latency;
    cost.cycles += cost.stalls;
    now += cost.cycles;
    totals.cost += cost;
    totals.weightedCycles += cost.cycles * weightAt(line.loopDepth);
    totals.innerLoopCycles += line.inInnerLoop ? cost.cycles : 0;
  }
  return totals;
}

Measured measure(const Listing& listing) {
  Measured measured{totalsOf(listing)};
  measured.assembly = listing.toFunction().text;
  for (size_t line = 0; line < listing.size(); ++line)
    if (!leaves(listing[line]))
      countRegisters(listing[line].instruction, measured.vgprs, measured.sgprs);
  measured.occupancy = wavesWithVgprs(measured.vgprs, listing.machine().target);
  return measured;
}

MachineFunction withDelayHints(const Listing& listing) {
  const auto lines = llvm::seq(listing.size());
  const bool isHinted = llvm::any_of(lines, [&](size_t line) { return !listing[line].hints.empty(); });
  std::map<size_t, std::string> fresh;
  std::vector<bool> isStale(listing.size());
  for (size_t start = 0, end = 1; start < listing.size() && isHinted; start = end++) {
    while (end < listing.size() && !listing.startsBlock(end))
      ++end;
    if (llvm::none_of(llvm::seq(start, end), [&](size_t line) { return listing.wasEdited(line); }))
      continue;
    std::fill(isStale.begin() + start, isStale.begin() + end, true);
    addHints(listing, start, end, fresh);
  }
  return listing.toFunction([&](size_t line) {
    std::vector<Instruction> hints = isStale[line] ? std::vector<Instruction>() : listing[line].hints;
    if (auto hint = fresh.find(line); hint != fresh.end())
      hints.emplace_back(readInstruction(hint->second)).line = listing[line].instruction.line;
    return hints;
  });
}

} // namespace wavecheck::superopt
