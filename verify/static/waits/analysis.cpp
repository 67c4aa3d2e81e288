#include "verify/static/waits/analysis.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>

#include <set>

namespace wavecheck::waits {
namespace {

bool byHold(const InFlight& a, const InFlight& b) { return a.hold < b.hold; }

/// Keeps the worse of both for each hold, and says whether `into` changed.
bool merge(std::vector<InFlight>& into, const std::vector<InFlight>& from) {
  size_t known = into.size();
  bool changed = false;
  size_t at = 0;
  for (const InFlight& operation : from) {
    while (at < known && into[at].hold < operation.hold)
      ++at;
    if (at == known || into[at].hold != operation.hold) {
      into.push_back(operation);
      changed = true;
    } else if (operation.later < into[at].later) {
      into[at] = operation;
      changed = true;
    }
  }
  if (into.size() != known)
    llvm::sort(into, byHold);
  return changed;
}

/// Vector memory translates its addresses in order, and loads complete in order.
bool isTranslatedBefore(const CountedStep& step, const Hold& hold, const InFlight& operation) {
  if (hold.queue == Queue::Translation ? step.drainsVectorTranslations : step.drainsScalarTranslations)
    return true;
  const unsigned allowed = hold.outlastedBy == Counter::Load ? operation.later : 0;
  return step.waits[static_cast<size_t>(*hold.outlastedBy)] <= allowed;
}

} // namespace

Analysis::Analysis(CountedCode code)
    : code_(std::move(code)), beginsBlock_(code_.steps.size()), countsHidden_(code_.steps.size()) {
  for (uint32_t index = 0; index < code_.steps.size(); ++index)
    if (!onlyFallsThrough(index))
      for (uint32_t successor : code_.steps[index].successors)
        beginsBlock_[successor] = true;
  findFixedPoint();
  findViolations();
}

bool Analysis::onlyFallsThrough(uint32_t step) const {
  llvm::ArrayRef<uint32_t> successors = code_.steps[step].successors;
  return successors.size() == 1 && successors[0] == step + 1;
}

/// States only grow and counts only fall, so this ends on any graph, reducible or not.
void Analysis::findFixedPoint() {
  State& entry = blockStates_[0];
  for (uint32_t hold : code_.entryHolds)
    entry.push_back({hold});
  llvm::sort(entry, byHold);
  std::set<uint32_t> work{0};
  for (uint32_t start = 0; !work.empty(); ++start) {
    // Sweeping in the order of the text lets the back edges of one pass take effect together.
    auto next = work.lower_bound(start);
    start = work.extract(next == work.end() ? work.begin() : next).value();
    State state = blockStates_[start];
    for (uint32_t successor : code_.steps[runBlock(start, state)].successors) {
      auto [known, isNew] = blockStates_.try_emplace(successor);
      if (merge(known->second, state) || isNew)
        work.insert(successor);
    }
  }
}

void Analysis::findViolations() {
  constexpr uint32_t caller = UINT32_MAX;
  std::map<std::pair<uint32_t, bool>, Violation> nearest;
  // A use above its operation in the text comes after every use below it.
  auto distance = [](const Violation& violation) { return violation.use - violation.operation.origin - 1; };
  auto noteHiding = [&](uint32_t step, State& state) { countsHidden_[step] = hidesCounts(state); };
  auto check = [&](uint32_t step, State& state) {
    for (const InFlight& operation : state)
      if (std::optional<Conflict> found = conflict(code_.steps[step], operation)) {
        bool isCallers = code_.holds[operation.hold].isCallers;
        Violation violation{operation, step, *found};
        Violation& known = nearest
                               .try_emplace({isCallers ? caller : operation.origin,
                                             code_.holds[operation.hold].counter == Counter::Translation},
                                            violation)
                               .first->second;
        if (!isCallers && distance(violation) < distance(known))
          known = violation;
      }
  };
  for (auto [start, state] : blockStates_)
    runBlock(start, state, noteHiding, check);
  llvm::append_range(violations_, llvm::make_second_range(nearest));
  llvm::sort(violations_, [](const Violation& a, const Violation& b) {
    return std::pair(a.use, a.operation.origin) < std::pair(b.use, b.operation.origin);
  });
}

void Analysis::forEachWait(llvm::function_ref<void(uint32_t, llvm::ArrayRef<InFlight>)> visit) const {
  for (auto [start, state] : blockStates_)
    runBlock(start, state, [&](uint32_t step, State& before) {
      if (code_.steps[step].isWait)
        visit(step, before);
    });
}

uint32_t Analysis::runBlock(uint32_t start, State& state, Visitor beforeWaits, Visitor afterWaits) const {
  for (uint32_t index = start;; ++index) {
    const CountedStep& step = code_.steps[index];
    if (beforeWaits)
      beforeWaits(index, state);
    if (step.isWait || step.awaitedBarrier || step.drainsScalarTranslations ||
        step.drainsVectorTranslations || step.waits[static_cast<size_t>(Counter::Export)] != noWait) {
      bool hidden = hidesCounts(state);
      llvm::erase_if(state, [&](const InFlight& operation) { return completes(step, operation, hidden); });
    }
    if (afterWaits)
      afterWaits(index, state);
    issue(index, state);
    if (!onlyFallsThrough(index) || beginsBlock_[index + 1])
      return index;
  }
}

bool Analysis::hidesCounts(const State& state) const {
  return llvm::any_of(state,
                      [&](const InFlight& operation) { return code_.holds[operation.hold].hidesCounts; });
}

bool Analysis::completes(uint32_t step, const InFlight& operation) const {
  return completes(code_.steps[step], operation, countsHidden_[step]);
}

bool Analysis::completes(const CountedStep& step, const InFlight& operation, bool countsHidden) const {
  const Hold& hold = code_.holds[operation.hold];
  auto count = [&](Counter counter) { return step.waits[static_cast<size_t>(counter)]; };
  if (hold.barrier && hold.barrier == step.awaitedBarrier)
    return true;
  if (hold.outlastedBy && isTranslatedBefore(step, hold, operation))
    return true;
  // An operation that is complete has read its data.
  if ((hold.queue == Queue::StoreData && count(Counter::Load) == 0) ||
      (hold.queue == Queue::GdsData && count(Counter::Data) == 0))
    return true;
  // While it is in flight, so are the later ones of its queue, and the counter is above their number.
  return count(hold.counter) <= (countsHidden && hold.counter != Counter::Export ? 0 : operation.later);
}

bool Analysis::outlasts(const CountedStep& step, InFlight& operation) const {
  const Hold& hold = code_.holds[operation.hold];
  uint8_t limit = code_.limits[static_cast<size_t>(hold.counter)];
  for (uint32_t issued : step.holds)
    if (hold.queue != Queue::Unordered && code_.holds[issued].queue == hold.queue && operation.later < limit)
      ++operation.later;
  // LLVM takes a translation to be over once a later vector access has overwritten one of its registers.
  if (hold.queue == Queue::Translation && step.drainsScalarTranslations && overlap(step.writes, hold.sources))
    return false;
  return !step.calls && !(operation.later == limit && code_.countersStall);
}

void Analysis::issue(uint32_t step, State& state) const {
  const CountedStep& issuing = code_.steps[step];
  if (issuing.holds.empty() && !issuing.calls)
    return;
  size_t kept = 0;
  for (InFlight operation : state)
    if (outlasts(issuing, operation))
      state[kept++] = operation;
  state.resize(kept);
  // An older operation with the same hold completes no later than the new one, which stands for both.
  for (uint32_t hold : issuing.holds) {
    InFlight operation{hold, step};
    auto place = llvm::lower_bound(state, operation, byHold);
    if (place != state.end() && place->hold == hold)
      *place = operation;
    else
      state.insert(place, operation);
  }
}

std::optional<Conflict> Analysis::conflict(const CountedStep& step, const InFlight& operation) const {
  const Hold& hold = code_.holds[operation.hold];
  if (hold.queue == Queue::Translation && step.drainsScalarTranslations)
    return std::nullopt;
  if (step.returns && hold.dueAtReturn)
    return Conflict{Conflict::Kind::Return};
  if (std::optional<Span> read = overlap(step.reads, hold.results))
    return Conflict{Conflict::Kind::Read, *read};
  std::optional<Span> written = overlap(step.writes, hold.sources);
  if (!written && (hold.writeOrder == Queue::Unordered || hold.writeOrder != step.writeOrder))
    written = overlap(step.writes, hold.results);
  if (written)
    return Conflict{Conflict::Kind::Write, *written};
  return std::nullopt;
}

std::optional<std::vector<size_t>> Analysis::pathToConflict(InFlight operation, uint32_t start,
                                                            std::optional<uint32_t> use,
                                                            size_t& budget) const {
  struct Visit {
    uint32_t step;
    uint8_t later;
    size_t parent;
  };
  std::vector<Visit> visits{{start, operation.later, 0}};
  llvm::SmallDenseMap<uint32_t, uint8_t, 8> fewestLater;
  for (size_t at = 0; at < visits.size() && budget; ++at, --budget) {
    uint32_t index = visits[at].step;
    operation.later = visits[at].later;
    if (beginsBlock_[index]) {
      auto [seen, isNew] = fewestLater.try_emplace(index, operation.later);
      if (!isNew && seen->second <= operation.later)
        continue;
      seen->second = operation.later;
    }
    if (completes(index, operation))
      continue;
    if (use.value_or(index) == index && conflict(code_.steps[index], operation)) {
      std::vector<size_t> path;
      for (; at != 0; at = visits[at].parent)
        path.push_back(visits[visits[at].parent].step);
      std::reverse(path.begin(), path.end());
      return path;
    }
    if (outlasts(code_.steps[index], operation))
      for (uint32_t successor : code_.steps[index].successors)
        visits.push_back({successor, operation.later, at});
  }
  return std::nullopt;
}

} // namespace wavecheck::waits
