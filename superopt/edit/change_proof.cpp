#include "superopt/edit/change_proof.h"

#include "semantics/term/walk.h"
#include "superopt/code/text.h"
#include "superopt/edit/equality.h"

namespace wavecheck::superopt {
namespace {

/// What one register holds, as far as someone reads it.
struct Sight {
  Location location = 0;
  Term word;
  Term mask; ///< For a scalar register, the whole lane mask of which it may be a word.
};

struct Event {
  const Line* line;
  std::vector<Sight> reads;
};

bool isSame(const Line& a, const Line& b) { return a.id == b.id && a.instruction.text == b.instruction.text; }

bool holdsBallot(Term term) {
  return llvm::any_of(postOrder(term), [](Term each) { return each.is(Op::Ballot); });
}

/// Whether two events do the same, given equal values in the registers that each of them reads.
bool areAlike(const Line& a, const Line& b) {
  if (isSame(a, b))
    return true;
  auto withoutNumbers = [](const Line& line) {
    return renameRegisters(line.instruction.text,
                           [](Register reg) { return Register{reg.file, 0, reg.count}; });
  };
  auto isSameTouch = [](Touch x, Touch y) { return x.location == y.location && x.bits == y.bits; };
  return a.id == b.id && !a.crossesLanes && withoutNumbers(a) == withoutNumbers(b) &&
         std::ranges::equal(a.writes, b.writes, isSameTouch) &&
         std::ranges::equal(a.reads, b.reads, {}, &Touch::bits, &Touch::bits);
}

class ChangeProof {
public:
  ChangeProof(const Dataflow& before, const Dataflow& after, const std::set<unsigned>& context,
              double seconds)
      : before_(before), after_(after), context_(context), seconds_(seconds),
        machine_(before.listing().machine()), sandbox_(machine_) {}

  bool run() {
    if (!findStretch() || !sortLines())
      return false;
    const Wave start = enter();
    Wave old = start, fresh = start;
    const std::vector<Event> oldEvents = runStretch(before_, old), freshEvents = runStretch(after_, fresh);
    auto agree = [&](const Sight& a, const Sight& b) { return areEqualSights(a, b); };
    auto match = [&](const Event& a, const Event& b) {
      return areAlike(*a.line, *b.line) && std::ranges::equal(a.reads, b.reads, agree);
    };
    if (!sandbox_.isExact() || !std::ranges::equal(oldEvents, freshEvents, match))
      return false;
    const LiveBits live = before_.liveAfter(endIn(before_) - 1);
    for (Location location = 0; location < locationCount; ++location)
      if (live[location] != 0 &&
          !agree(see(old, {location, live[location]}), see(fresh, {location, live[location]})))
        return false;
    return old.mode() == fresh.mode() && areEqual(always(), old.active(), fresh.active(), seconds_);
  }

private:
  Term always() { return sandbox_.graph().boolean(true); }
  size_t endIn(const Dataflow& flow) const { return flow.listing().size() - tail_; }

  bool findStretch() {
    const Listing &old = before_.listing(), &fresh = after_.listing();
    const size_t shorter = std::min(old.size(), fresh.size());
    auto isCommon = [&](const Line& a, const Line& b) { return isSame(a, b) && !context_.contains(a.id); };
    while (first_ < shorter && isCommon(old[first_], fresh[first_]))
      ++first_;
    while (first_ + tail_ < shorter && isCommon(old[endIn(before_) - 1], fresh[endIn(after_) - 1]))
      ++tail_;
    auto isInOneRegion = [&](const Dataflow& flow) { return flow.regionOf(first_).end >= endIn(flow); };
    if (first_ == endIn(before_) || !isInOneRegion(before_))
      return false;
    // New code that has taken the label of the next line would run on other paths too.
    return first_ == endIn(after_) ||
           (isInOneRegion(after_) && old[first_].front.labels.size() == fresh[first_].front.labels.size());
  }

  /// Decides which lines are run. A line that only one version has must do nothing but compute.
  bool sortLines() {
    std::map<unsigned, std::array<const Line*, 2>> versions;
    for (size_t line = first_; line < endIn(before_); ++line)
      versions[before_.listing()[line].id][0] = &before_.listing()[line];
    for (size_t line = first_; line < endIn(after_); ++line) {
      versions[after_.listing()[line].id][1] = &after_.listing()[line];
      placeInAfter_[after_.listing()[line].id] = line;
    }
    for (const auto& [id, lines] : versions) {
      const bool isInBoth = lines[0] && lines[1], isKept = isInBoth && isSame(*lines[0], *lines[1]);
      const bool computes = llvm::all_of(lines, [&](const Line* line) {
        return !line || (line->isComputable && (isKept || !line->writesExec));
      });
      if (!isInBoth && !computes)
        return false;
      if (!computes || (isKept && !context_.contains(id)))
        continue;
      computed_.insert(id);
      for (const Line* line : lines)
        usesMasks_ |=
            line &&
            llvm::any_of(llvm::concat<const RegisterUse>(line->description.reads, line->description.writes),
                         [](const RegisterUse& use) { return use.role == OperandRole::LaneMask; });
    }
    return true;
  }

  /// The two words of a mask come from one variable, so that the mask stays in one piece.
  Term unknownWord(const std::string& origin, Location location, Known known) {
    Graph& graph = sandbox_.graph();
    if (!usesMasks_ || machine_.maskWords() == 1 || location < firstScalar || location == sccLocation)
      return known.impose(
          graph.input(origin + std::to_string(location), 32, scopeOf(location), {Hint::Kind::Integer}));
    return known.impose(extract(graph.input(origin + std::to_string(location & ~1U), 64, Scope::Wave),
                                32 * (location & 1), 32));
  }

  Wave enter() {
    Wave wave = sandbox_.wave();
    wave.setExec(sandbox_.graph().input("lanes", machine_.target.waveSize, Scope::Wave));
    active_ = wave.active();
    wave.setMode(
        after_.known().before(first_, modeLocation).impose(sandbox_.graph().input("mode", 32, Scope::Wave)));
    std::set<Location> locations;
    for (const Dataflow* flow : {&before_, &after_})
      for (size_t line = first_; line < endIn(*flow); ++line)
        for (Touch touch :
             llvm::concat<const Touch>(flow->listing()[line].reads, flow->listing()[line].writes))
          locations.insert(touch.location);
    for (Location location : locations) {
      const Term word = unknownWord("at ", location, after_.known().before(first_, location));
      // What is known of a VGPR is known only of its active lanes.
      location < firstScalar ? wave.write(registerAt(location), word) : setContents(wave, location, word);
    }
    return wave;
  }

  Sight see(const Wave& wave, Touch touch) const {
    const Location location = touch.location;
    if (location < firstScalar)
      return {location, given(active_, contentsOf(wave, location)) & touch.bits};
    const unsigned words = machine_.maskWords();
    return {location, contentsOf(wave, location) & touch.bits,
            location == sccLocation ? Term() : wave.get(registerAt(location - location % words, words))};
  }

  std::vector<Event> runStretch(const Dataflow& flow, Wave& wave) {
    std::vector<Event> events;
    for (size_t at = first_; at < endIn(flow); ++at) {
      const Line& line = flow.listing()[at];
      if (computed_.contains(line.id)) {
        execute(wave, line.instruction);
        continue;
      }
      Event& event = events.emplace_back(Event{&line});
      for (Touch read : line.reads)
        event.reads.push_back(see(wave, read));
      const std::string origin = "from " + std::to_string(line.id) + " ";
      for (Touch write : line.writes) {
        Term word = unknownWord(origin, write.location,
                                after_.known().after(placeInAfter_.at(line.id), write.location));
        if (write.bits != allBits)
          word = write.bits == halfBits[0] ? insert(see(wave, {write.location}).word, 0, trunc(word, 16))
                                           : insert(word, 0, trunc(see(wave, {write.location}).word, 16));
        write.location < firstScalar ? wave.write(registerAt(write.location), word)
                                     : setContents(wave, write.location, word);
      }
    }
    return events;
  }

  /// Two masks are equal if they agree in the bit of any one lane, active or not.
  bool areEqualSights(const Sight& a, const Sight& b) {
    if (a.word == b.word)
      return true;
    if (a.location < firstScalar)
      return areEqual(active_, a.word, b.word, seconds_);
    const unsigned words = machine_.maskWords();
    if (a.mask && b.mask && a.location % words == b.location % words &&
        (holdsBallot(a.word) || holdsBallot(b.word)))
      return areEqual(always(), laneBit(a.mask), laneBit(b.mask), seconds_);
    return areEqual(always(), a.word, b.word, seconds_);
  }

  const Dataflow &before_, &after_;
  const std::set<unsigned>& context_;
  double seconds_;
  const Machine& machine_;
  Sandbox sandbox_;
  size_t first_ = 0; ///< So many lines at the start, and at the end, are the same in both.
  size_t tail_ = 0;
  std::set<unsigned> computed_;
  std::map<unsigned, size_t> placeInAfter_;
  bool usesMasks_ = false;
  Term active_;
};

} // namespace

bool provesChange(const Dataflow& before, const Dataflow& after, const std::set<unsigned>& context,
                  double seconds) {
  return ChangeProof(before, after, context, seconds).run();
}

} // namespace wavecheck::superopt
