#include "superopt/code/known_bits.h"

namespace wavecheck::superopt {
namespace {

/// After so many visits to a region, a word that still loses bits loses all the higher ones at once.
constexpr unsigned patientVisits = 3;

bool isFloat(OperandType type) { return formatOf(type) || type == OperandType::PackedF16; }

bool isNarrowLoad(const Description& description) {
  return description.memory == MemoryClass::Load && description.returnsData && description.bytes != 0 &&
         description.bytes < 4;
}

/// Runs a line on words of which only some bits are known. The last result is MODE's.
std::vector<Known> deduce(const Machine& machine, const Line& line, llvm::ArrayRef<Known> inputs,
                          Known mode) {
  std::vector<Known> results(line.writes.size() + 1);
  Sandbox sandbox(machine);
  Graph& graph = sandbox.graph();
  Wave wave = sandbox.wave();
  wave.setMode(mode.impose(graph.junk(32, Scope::Wave)));
  for (auto [read, known] : llvm::zip(line.reads, inputs))
    setContents(wave, read.location, known.impose(graph.junk(32, scopeOf(read.location))));
  try {
    execute(wave, line.instruction);
  } catch (const std::runtime_error&) {
    return results;
  }
  if (line.operation && !sandbox.isExact())
    return results;
  // A lane mask depends on EXEC, which is all ones here.
  for (auto [write, result] : llvm::zip(line.writes, results))
    if (write.location < firstScalar || !line.description.isVectorAlu())
      result = Known::of(contentsOf(wave, write.location));
  results.back() = Known::of(wave.mode());
  return results;
}

const std::vector<Known>* knownResultsOf(const Machine& machine, const Line& line,
                                         llvm::ArrayRef<Known> words) {
  std::vector<Known> inputs;
  const AluOperation* operation = line.operation;
  if (line.touchesAll || line.instruction.isInline)
    return nullptr;
  if (line.description.writesMode) {
    inputs.resize(line.reads.size());
    inputs.push_back(words[modeLocation]);
  } else if (operation && !isFloat(operation->result) && llvm::none_of(operation->sources, isFloat)) {
    inputs.reserve(line.reads.size());
    for (Touch read : line.reads)
      inputs.push_back(words[read.location].within(read.bits));
  } else if (operation ? widthOf(operation->result) != 16 : !isNarrowLoad(line.description)) {
    return nullptr;
  }
  auto [entry, isNew] = line.knownResults->try_emplace(inputs);
  if (isNew)
    entry->second = deduce(machine, line, inputs, line.description.writesMode ? inputs.back() : Known());
  return &entry->second;
}

template <class Facts>
bool narrow(Facts& facts, const Facts& other, bool isHasty) {
  bool changed = false;
  for (auto fact = facts.begin(); fact != facts.end();) {
    auto found = other.find(fact->first);
    Known both = found == other.end() ? Known() : fact->second & found->second;
    const uint32_t lost = fact->second.bits() & ~both.bits();
    changed |= lost != 0;
    fact->second = isHasty && lost != 0 ? both.within((lost & -lost) - 1) : both;
    fact = fact->second.bits() == 0 ? facts.erase(fact) : std::next(fact);
  }
  return changed;
}

} // namespace

KnownBits::KnownBits(const Listing& listing, const Regions& regions)
    : listing_(listing), regions_(regions), atStart_(regions.size()), written_(listing.size()) {
  if (regions.size() == 0)
    return;
  std::vector<std::optional<Facts>> before(regions.size());
  std::vector<unsigned> visits(regions.size());
  before[0] = Facts();
  for (auto [location, known] : listing.boundary().entry)
    (*before[0])[{location, regions.entry()}] = known;
  for (std::set<size_t> pending{0}; !pending.empty();) {
    const size_t index = pending.extract(pending.begin()).value();
    ++visits[index];
    const Facts facts = run(index, *before[index]);
    for (size_t next : regions[index].successors) {
      if (!before[next])
        before[next] = facts;
      else if (!narrow(*before[next], facts, visits[next] > patientVisits))
        continue;
      pending.insert(next);
    }
  }
}

KnownBits::Facts KnownBits::run(size_t index, Facts facts) {
  const Region& region = regions_[index];
  Words words{};
  for (const auto& [place, known] : facts)
    if (place.first >= firstScalar || region.coveredBy.test(place.second))
      words[place.first] = words[place.first] | known;
  atStart_[index] = words;

  std::set<Location> changed;
  auto factsOf = [&](Location location) {
    return std::pair(facts.lower_bound({location, 0}), facts.lower_bound({location + 1, 0}));
  };
  for (size_t at = region.start; at < region.end; ++at) {
    const Line& line = listing_[at];
    const std::vector<Known>* results = knownResultsOf(listing_.machine(), line, words);
    written_[at].clear();
    for (auto [which, write] : llvm::enumerate(line.writes)) {
      Known& word = words[write.location];
      word = (results ? (*results)[which].within(write.bits) : Known()) | word.within(~write.bits);
      written_[at].push_back(word);
      changed.insert(write.location);
      // It may write inactive lanes too.
      if (auto [first, last] = factsOf(write.location); !results)
        facts.erase(first, last);
    }
    if (line.description.writesMode) {
      words[modeLocation] = results ? results->back() : Known();
      changed.insert(modeLocation);
    }
    if (line.touchesAll) {
      const Known mode = line.description.branching == Branching::None ? words[modeLocation] : Known();
      return mode.bits() == 0 ? Facts() : Facts{{{modeLocation, regions_.entry()}, mode}};
    }
  }
  for (Location location : changed) {
    for (auto [fact, last] = factsOf(location); fact != last; ++fact)
      fact->second = fact->second & words[location];
    facts[{location, location < firstScalar ? index : regions_.entry()}] = words[location];
  }
  std::erase_if(facts, [](const auto& fact) { return fact.second.bits() == 0; });
  return facts;
}

Known KnownBits::before(size_t line, Location location) const {
  if (line >= listing_.size())
    return {};
  return line == regions_.around(line).start ? atStart_[regions_.indexOf(line)][location]
                                             : after(line - 1, location);
}

Known KnownBits::after(size_t line, Location location) const {
  if (listing_[line].touchesAll || (location == modeLocation && listing_[line].description.writesMode))
    return {};
  for (size_t at = line + 1; at-- > regions_.around(line).start;)
    for (size_t which = written_[at].size(); which-- > 0;)
      if (listing_[at].writes[which].location == location)
        return written_[at][which];
  return atStart_[regions_.indexOf(line)][location];
}

} // namespace wavecheck::superopt
