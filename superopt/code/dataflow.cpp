#include "superopt/code/dataflow.h"

namespace wavecheck::superopt {
namespace {

/// Relocations count bytes from s_getpc, so nothing may be put between it and them.
bool isPinned(const Line& line) {
  return line.description.has(Trait::GetPc) ||
         llvm::any_of(line.instruction.operands,
                      [](const Operand& operand) { return operand.kind == Operand::Kind::Symbol; });
}

bool endsRegion(const Line& line) {
  const Description& description = line.description;
  return line.writesExec || isPinned(line) || description.branching != Branching::None ||
         description.writesMode ||
         description.hasAny({Trait::SetRegister, Trait::SetsIndexing, Trait::Indexed});
}

void stepBack(const Line& line, LiveBits& live) {
  for (Touch write : line.writes)
    live[write.location] &= ~write.bits;
  for (Touch read : line.reads)
    live[read.location] |= read.bits;
}

bool merge(LiveBits& into, const LiveBits& more) {
  LiveBits before = into;
  for (Location location = 0; location < locationCount; ++location)
    into[location] |= more[location];
  return into != before;
}

} // namespace

Dataflow::Dataflow(const Listing& listing) : listing_(listing), facts_(listing.lines().size()) {
  const std::vector<Line>& lines = listing.lines();
  std::vector<size_t> starts;
  for (size_t i = 0; i < lines.size(); ++i) {
    if (i == 0 || !lines[i].labels.empty() || endsRegion(lines[i - 1]))
      starts.push_back(i);
    facts_[i].regionStart = starts.back();
  }
  for (size_t i = lines.size(); i-- > 0;)
    facts_[i].regionEnd =
        i + 1 == lines.size() || facts_[i + 1].regionStart == i + 1 ? i + 1 : facts_[i + 1].regionEnd;
  findLiveness(starts);
  for (size_t start : starts)
    connect(start);
}

/// Where EXEC changes, a write in a later region may miss lanes, so it does not end a vector register's life.
void Dataflow::findLiveness(const std::vector<size_t>& starts) {
  const std::vector<Line>& lines = listing_.lines();
  bool uniform = llvm::none_of(lines, [](const Line& line) { return line.writesExec; });
  std::map<size_t, LiveBits> liveIn{{lines.size(), listing_.liveOut()}};
  for (bool changed = true; changed;) {
    changed = false;
    for (size_t start : llvm::reverse(starts)) {
      size_t end = facts_[start].regionEnd;
      LiveBits& out = liveOut_[start];
      for (size_t next : listing_.successors(end - 1))
        merge(out, liveIn[next]);
      LiveBits live = out;
      for (size_t i = end; i-- > start;)
        stepBack(lines[i], live);
      if (!uniform)
        for (Location location = 0; location < firstScalar; ++location)
          live[location] |= out[location];
      changed |= merge(liveIn[start], live);
    }
  }
}

void Dataflow::connect(size_t start) {
  const std::vector<Line>& lines = listing_.lines();
  size_t end = facts_[start].regionEnd;
  std::vector<std::array<int, 2>> writers(locationCount, {onEntry, onEntry});
  for (size_t i = start; i < end; ++i) {
    for (Touch read : lines[i].reads) {
      facts_[i].uses.push_back({read, writers[read.location]});
      for (unsigned half : {0, 1})
        if (int producer = writers[read.location][half];
            producer != onEntry && (read.bits & halfBits[half]) != 0)
          facts_[producer].consumers.push_back(i);
    }
    for (Touch write : lines[i].writes)
      for (unsigned half : {0, 1})
        if ((write.bits & halfBits[half]) != 0)
          writers[write.location][half] = int(i);
  }
  LiveBits live = liveOut_[start];
  for (Location location = 0; location < locationCount; ++location)
    for (unsigned half : {0, 1})
      if (writers[location][half] != onEntry && (live[location] & halfBits[half]) != 0)
        facts_[writers[location][half]].escapes = true;
  for (size_t i = end; i-- > start;) {
    for (Touch write : lines[i].writes)
      facts_[i].demanded.push_back(live[write.location]);
    stepBack(lines[i], live);
  }
}

} // namespace wavecheck::superopt
