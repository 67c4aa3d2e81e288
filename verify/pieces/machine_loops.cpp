#include "verify/pieces/machine_loops.h"

#include "semantics/isa/wave.h"
#include "support/errors.h"
#include "verify/pieces/bench.h"
#include "verify/pieces/source_walk.h"

namespace wavecheck::pieces {
namespace {

class Survey final : public CutEffects {
public:
  Survey(const Launch& launch, Bench& bench, StackWords words)
      : CutEffects(launch, Side::Target, std::move(words)), bench_(bench) {}

  std::vector<MachineLoop> loops;

  std::vector<Term> cutLoop(std::vector<Term> values, const Iteration& iteration) override {
    const size_t index = loops.size(), firstUse = uses_.size();
    MachineLoop loop{values, values};
    do {
      loops.resize(index + 1);
      uses_.resize(firstUse);
      loop.next = iteration(loop.current);
    } while (learn(loop));
    loop.end = loops.size();
    findPlaces(loop);
    findUses(loop, firstUse);
    for (size_t slot = 1; slot < loop.next.perPlace; ++slot)
      if (loop.isLive[slot])
        uses_.push_back(values[slot]);
    std::vector<Term> after = loop.next.values;
    after[0] = graph_.boolean(false);
    if (const std::vector<size_t> exits = exitsOf(loop.next); exits.size() == 1)
      after[exits[0]] = values[0];
    loops[index] = std::move(loop);
    return after;
  }

private:
  /// Gives a variable to each value that turns out to change, and says whether there was one.
  bool learn(MachineLoop& loop) {
    const LoopState& next = loop.next;
    if (next.perPlace <= Wave::slotCount || loop.first[0].perLane())
      throw Unsupported("only loops of machine code are proved by induction");
    if (next.entries != 1 || next.values.size() != next.places * next.perPlace)
      throw Unsupported("a proof cannot follow a loop with several entries");
    if (next.again.isZero())
      throw Unsupported("the loops and barriers of the two sides do not pair up");
    bool found = false;
    for (size_t slot = 1; slot < next.perPlace; ++slot) {
      const Term after = next.values[slot], first = loop.first[slot];
      if (after == loop.current[slot] ||
          (loop.changes(slot) && (loop.current[slot].perLane() || !after.perLane())))
        continue;
      if (!first || !after)
        throw Unsupported("a value of a loop is missing in some iteration");
      found = true;
      if (slot == execSlot())
        loop.current[slot] = first & ballot(loop.goesOn = variable(1, true));
      else
        loop.current[slot] = variable(first.width(), first.perLane() || after.perLane());
    }
    return found;
  }

  static void findPlaces(MachineLoop& loop) {
    const std::vector<Term>& next = loop.next.values;
    for (size_t slot = 1; slot < loop.next.perPlace; ++slot) {
      if (!loop.changes(slot))
        continue;
      // A wave64 mask takes an even register and the next.
      const bool startsMask = slot % 2 == 1 && slot + 1 < loop.next.perPlace && loop.changes(slot + 1) &&
                              !loop.current[slot].perLane() && !loop.current[slot + 1].perLane() &&
                              (isMask(concat(next[slot + 1], next[slot])) ||
                               isMask(concat(loop.first[slot + 1], loop.first[slot])));
      if (startsMask)
        loop.changing.push_back({slot, slot + 1, true});
      else
        loop.changing.push_back({slot,
                                 {},
                                 !loop.current[slot].perLane() &&
                                     (slot == execSlot() || isMask(next[slot]) || isMask(loop.first[slot]))});
      slot += startsMask ? 1 : 0;
    }
  }

  void findUses(MachineLoop& loop, size_t firstUse) {
    View any(bench_.workshop.conditions, nullptr);
    View& running = any.within(bench_(loop.first[0] & laneBit(loop.current[execSlot()])));
    View& goingOn = running.within(bench_(loop.next.again & laneBit(loop.next.values[execSlot()])));
    llvm::DenseMap<unsigned, size_t> slots;
    for (size_t slot = 1; slot < loop.next.perPlace; ++slot)
      if (loop.changes(slot) && slot != execSlot())
        slots[bench_(loop.current[slot]).id()] = slot;
    const auto slotsIn = [&](View& view, llvm::ArrayRef<Term> terms) {
      std::vector<Term> seen;
      for (const Term term : terms)
        seen.push_back(view(bench_(term)));
      std::vector<size_t> found;
      for (const Term each : variablesOf(seen))
        if (slots.contains(each.id()))
          found.push_back(slots.lookup(each.id()));
      return found;
    };
    std::vector<Term> used(uses_.begin() + ptrdiff_t(firstUse), uses_.end());
    used.push_back(loop.next.again);
    for (const Place& place : loop.changing)
      used.push_back(place.read(loop.next.values));
    loop.isLive.resize(loop.next.perPlace);
    for (const size_t slot : slotsIn(running, used))
      loop.isLive[slot] = true;
    for (const Place& place : loop.changing) {
      if (place.isMask || !loop.isLive[place.slot] || loop.first[place.slot].width() != 32)
        continue;
      const std::vector<size_t> inputs = slotsIn(goingOn, loop.next.values[place.slot]);
      if (inputs.size() != 2 || !llvm::is_contained(inputs, place.slot))
        continue;
      const size_t low = inputs[inputs[0] == place.slot ? 1 : 0];
      if (slotsIn(goingOn, loop.next.values[low]) == std::vector{low} && loop.first[low].width() == 32 &&
          loop.current[low].perLane() == loop.current[place.slot].perLane())
        loop.pairs.push_back({low, place.slot});
    }
  }

  Term meetBarrier(Cut::Kind /*kind*/, Term /*guard*/) override { return graph_.boolean(true); }

  /// Guesses leave out what is stored where the source can see it.
  void write(const Access& access, Bytes value) override {
    uses_.insert(uses_.end(), {access.address, access.guard, value.bits});
    if (isSurelyOwn(access))
      CutEffects::write(access, value);
  }

  Bench& bench_;
  std::vector<Term> uses_;
};

} // namespace

size_t execSlot() { return 1 + Wave::execSlot; }

Term Place::read(llvm::ArrayRef<Term> values) const {
  const Term whole = high ? concat(values[*high], values[slot]) : values[slot];
  return isMask ? laneBit(whole) : whole;
}

void Place::write(llvm::MutableArrayRef<Term> values, Term value) const {
  const Term whole = isMask ? ballot(value) : value;
  values[slot] = high ? trunc(whole, 32) : whole;
  if (high)
    values[*high] = extract(whole, 32, 32);
}

std::vector<size_t> exitsOf(const LoopState& state) {
  std::vector<size_t> exits;
  for (size_t place = state.entries; place < state.places; ++place)
    if (!state.values[place * state.perPlace].isZero())
      exits.push_back(place * state.perPlace);
  return exits;
}

MachineLoops surveyMachineLoops(Comparison& comparison, Bench& bench) {
  for (StackWords words;;) {
    Survey survey(comparison.launch(), bench, words);
    survey.start();
    comparison.runTarget(survey);
    if (survey.wordsWritten() == words)
      return {std::move(survey.loops), words};
    words = survey.wordsWritten();
  }
}

} // namespace wavecheck::pieces
