#include "verify/static/memory_model/paths.h"

#include <llvm/IR/Function.h>
#include <llvm/IR/Instructions.h>

namespace wavecheck::memory_model {
namespace {

using Kind = Flaw::Kind;
constexpr Traffic globalTraffic = traffic::loads | traffic::stores;

/// A search over instructions, each in a few states, that remembers how it came to each.
class Search {
public:
  struct Node {
    size_t index;
    uint32_t state;
    size_t parent;
  };

  void add(size_t index, uint32_t state) {
    if (seen_.insert({index, state}).second)
      nodes_.push_back({index, state, next_ - 1});
  }
  std::optional<Node> next() { return next_ < nodes_.size() ? std::optional(nodes_[next_++]) : std::nullopt; }
  /// From the last node that `next` gave back to the start, without either.
  std::vector<size_t> wayBack() const {
    std::vector<size_t> way;
    for (size_t node = nodes_[next_ - 1].parent; node != SIZE_MAX; node = nodes_[node].parent)
      way.push_back(nodes_[node].index);
    return way;
  }

private:
  llvm::SmallVector<Node, 16> nodes_;
  llvm::SmallDenseSet<std::pair<size_t, uint32_t>, 32> seen_;
  size_t next_ = 0;
};

bool raises(const Description& description, Counter counter) {
  return llvm::is_contained(description.counters, counter);
}

/// Going backwards: how many of the nearest operations on a counter may still be in flight.
uint32_t inFlightBefore(const Description& description, Counter counter, uint32_t after) {
  if (after != noWait && after != 0 && raises(description, counter))
    --after;
  return std::min<uint32_t>(after, description.waits[size_t(counter)]);
}

} // namespace

PathChecker::PathChecker(const DescribedCode& code, const llvm::Function& source, const SourceEvents& events,
                         const Caches& caches, const Counterparts& counterparts)
    : code_(code), events_(events), caches_(caches),
      accesses_(accessesOf(code, source, events.constants, counterparts)),
      isCalled_(llvm::isCallableCC(source.getCallingConv())),
      returnsAtEnd_(!isCalled_ && !source.getReturnType()->isVoidTy()), budget_(256 * (code.size() + 256)) {
  for (size_t index = 0; index < code.size(); ++index) {
    for (Counter counter : code[index].counters)
      counted_[size_t(counter)] |= trafficOn(counter, index);
    if (code.target.generation >= Generation::Gfx10 && (isCalled_ || code.calls(index)))
      counted_[size_t(Counter::Store)] |= traffic::stores;
  }
}

bool PathChecker::spend(size_t steps) {
  budget_ -= std::min(steps, budget_);
  return budget_ != 0;
}

Traffic PathChecker::trafficOn(Counter counter, size_t index) const {
  if (counter >= Counter::Export || !raises(code_[index], counter))
    return 0;
  return accesses_[index].traffic &
         (counter == Counter::Data ? traffic::lds : globalTraffic | traffic::ldsFills);
}

bool PathChecker::offends(const Order& order, size_t index, Traffic traffic) {
  const bool isAccess = index < code_.size() && code_[index].memory != MemoryClass::None;
  const Origins address = isAccess ? accesses_[index].origins : origin::untraced;
  Traffic excused = order.between.kinds;
  if (!mayComeFrom(address, order.between.loaded))
    excused &= ~traffic::loads;
  if (!mayComeFrom(address, order.between.stored))
    excused &= ~traffic::stores;
  const auto isBetween = [&](const llvm::Instruction* each) {
    return order.between.members && order.between.members->contains(each);
  };
  if (isAccess && !llvm::all_of(accesses_[index].counterparts, isBetween))
    excused = 0;
  hasExcused_ |= (traffic & excused) != 0;
  return (traffic & ~excused) != 0;
}

bool PathChecker::endsWave(size_t index) const {
  return index == code_.size() ? !isCalled_ && !returnsAtEnd_
                               : code_[index].branching == Branching::EndProgram;
}

bool PathChecker::leaves(size_t index) const {
  return index == code_.size() ? returnsAtEnd_ : code_.flow.returnsAt(index);
}

/// An atomic that turns out to be on LDS is seen by its group alone.
Order PathChecker::asMade(Order order, const Anchor& anchor) const {
  if (anchor.event && order.cause == anchor.event->instruction && !accesses_[anchor.index].mayBeGlobal) {
    order.scope = std::min(order.scope, Scope::Group);
    order.ordersGlobal = order.ordersLds;
  }
  order.ordersLds &= caches_.hasLds();
  return order;
}

/// Whether an instruction may be another copy or turn of the event under test. A flat atomic has a copy for
/// each address space.
bool PathChecker::isTwin(const Anchor& anchor, const Order& order, size_t other) const {
  if (!anchor.event || other >= code_.size())
    return false;
  const Event& event = *anchor.event;
  const bool isOwn = order.cause == event.instruction;
  if (other == anchor.index)
    return !(isOwn && event.isInLoop && event.kind == EventKind::Store);
  if (isOwn || code_[other].memory == MemoryClass::None)
    return false;
  if (llvm::any_of(accesses_[other].counterparts,
                   [&](const llvm::Instruction* each) { return each != event.instruction; }))
    return false;
  if (event.kind == EventKind::Atomic && event.mayBeLds && event.mayBeGlobal)
    return code_[other].memory != MemoryClass::Store;
  // The loop that stands for an atomic begins with a load.
  if (event.kind == EventKind::Atomic && event.isInLoop && code_[other].memory == MemoryClass::Load)
    return mayComeFrom(accesses_[other].origins, event.origins);
  return event.isInLoop && code_[other].memory == code_[anchor.index].memory &&
         code_.instruction(other).text == code_.instruction(anchor.index).text;
}

bool PathChecker::isOfKind(const Event& event, size_t index) const {
  const Description& description = code_[index];
  switch (event.kind) {
  case EventKind::Arrive: return description.has(Trait::BarrierSignal);
  case EventKind::Depart: return description.has(Trait::BarrierWait);
  case EventKind::Call: return code_.calls(index);
  case EventKind::Fence: return false;
  default: break;
  }
  const MemoryClass memory = description.memory;
  return memory == MemoryClass::Atomic ? !event.isVolatile
         : memory == MemoryClass::Load ? event.kind == EventKind::Load || event.mayBeLoad
                                       : memory == MemoryClass::Store && event.kind == EventKind::Store;
}

std::optional<Flaw> PathChecker::flawInItself(const Event& event, size_t index) const {
  const Description& description = code_[index];
  if (description.bytes != 0 && description.bytes < event.bytes)
    return Flaw{Kind::Torn, event.instruction,
                index,      index,
                {},         "one instruction for all " + std::to_string(event.bytes) + " bytes"};
  // A load that stands for an atomic, or the reverse, is coherent in its own way.
  const Scope coherence = accesses_[index].mayBeGlobal
                              ? caches_.coherenceOf(code_.instruction(index), description.memory)
                              : Scope::System;
  if (coherence < event.coherence)
    return Flaw{Kind::Incoherent,
                event.instruction,
                index,
                index,
                {},
                caches_.spellCoherence(event.coherence, description.memory)};
  return std::nullopt;
}

std::optional<Flaw> PathChecker::flawOf(const Event& event, size_t index) {
  const bool hadExcused = hasExcused_;
  std::optional<Flaw> flaw = findFlaw(event, index);
  if (flaw)
    hasExcused_ = hadExcused;
  return flaw;
}

std::optional<Flaw> PathChecker::findFlaw(const Event& event, size_t index) {
  const Anchor anchor{index, &event};
  if (std::optional<Flaw> flaw = flawInItself(event, index))
    return flaw;
  for (const Order& order : event.releases)
    if (std::optional<Flaw> flaw = checkRelease(anchor, asMade(order, anchor)))
      return flaw;
  for (const Order& order : event.acquires)
    if (std::optional<Flaw> flaw = checkAcquire(anchor, asMade(order, anchor)))
      return flaw;
  return event.isVolatile ? checkVolatile(anchor) : std::nullopt;
}

std::optional<Flaw> PathChecker::flawAtEntry() {
  for (const Order& order : events_.afterEntry)
    if (std::optional<Flaw> flaw = checkAcquire({}, order))
      return flaw;
  return std::nullopt;
}

std::optional<Flaw> PathChecker::flawAtExits() {
  for (size_t index = 0; index <= code_.size() && !events_.beforeExit.empty(); ++index) {
    const bool isReached =
        index < code_.size()
            ? accesses_[index].isReached
            : llvm::any_of(code_.flow.before(index), [&](size_t last) { return accesses_[last].isReached; });
    if (isReached && (leaves(index) || (endsWave(index) && index < code_.size())))
      for (const Order& order : events_.beforeExit)
        if (std::optional<Flaw> flaw = checkRelease({index}, asMade(order, {})))
          return flaw;
  }
  return std::nullopt;
}

std::optional<Flaw> PathChecker::checkRelease(const Anchor& anchor, const Order& order) {
  const bool isAccess = anchor.index < code_.size() && code_[anchor.index].memory != MemoryClass::None;
  const bool isLdsAccess = isAccess && !accesses_[anchor.index].mayBeGlobal;
  Traffic kinds = order.ordersGlobal && caches_.releaseWaits(order.scope) ? globalTraffic : 0;
  if (order.ordersLds && order.scope >= Scope::Group)
    kinds |= (isLdsAccess ? 0 : traffic::lds) |
             (order.scope == Scope::Group && caches_.releaseWaitsForFills() ? traffic::ldsFills : 0);
  // A wave that ends waits for everything, and a callee begins by waiting for all but stores.
  const bool calls = anchor.index < code_.size() && code_.calls(anchor.index);
  for (Counter counter : {Counter::Load, Counter::Sample, Counter::Bvh, Counter::Store, Counter::Data})
    if ((counted_[size_t(counter)] & kinds) && !endsWave(anchor.index) &&
        (!calls || counter == Counter::Store))
      if (std::optional<Flaw> flaw = findInFlight(anchor, order, counter, kinds))
        return flaw;
  if (order.ordersGlobal && order.writesBack && caches_.releaseWritesBack(order.scope))
    return findDirty(anchor, order);
  return std::nullopt;
}

std::optional<Flaw> PathChecker::findInFlight(const Anchor& anchor, const Order& order, Counter counter,
                                              Traffic kinds) {
  const unsigned question = unsigned(counter) << 8 | kinds;
  const bool storesOutlastCalls = counter == Counter::Store && (kinds & traffic::stores);
  bool passedAny = false;
  Search search;
  auto goBack = [&](size_t index, uint32_t inFlight) {
    if (inFlight == 0 || quiet_.contains({index, question}))
      return;
    for (size_t earlier : code_.flow.before(index))
      if (accesses_[earlier].isReached)
        search.add(earlier, inFlight);
    if (index == 0 && isCalled_ && storesOutlastCalls)
      search.add(code_.size(), inFlight);
  };
  goBack(anchor.index, noWait);
  while (const std::optional<Search::Node> node = spend() ? search.next() : std::nullopt) {
    const bool isCallers = node->index == code_.size();
    const bool isCall = !isCallers && code_.calls(node->index);
    const Traffic traffic = !isCallers && !isCall ? trafficOn(counter, node->index) & kinds
                            : storesOutlastCalls  ? traffic::stores
                                                  : 0;
    if (traffic != 0 && !isTwin(anchor, order, node->index) && offends(order, node->index, traffic))
      return Flaw{
          Kind::InFlight, order.cause,      isCallers ? outside : node->index,
          anchor.index,   search.wayBack(), "`" + spellWait(counter, 0, code_.target.generation) + "`"};
    passedAny |= traffic != 0;
    if (!isCallers && (!isCall || counter == Counter::Store))
      goBack(node->index, inFlightBefore(code_[node->index], counter, node->state));
  }
  if (!passedAny)
    quiet_.insert({anchor.index, question});
  return std::nullopt;
}

/// What other waves wrote and this one has acquired may lie in the same cache, so barriers and the entry
/// count as stores.
std::optional<Flaw> PathChecker::findDirty(const Anchor& anchor, const Order& order) {
  const Generation generation = code_.target.generation;
  const Counter counter = generation >= Generation::Gfx10 ? Counter::Store : Counter::Load;
  constexpr Traffic dirtying = traffic::stores | traffic::barriers | traffic::calls;
  const std::string wait = "`" + spellWait(counter, 0, generation) + "`";
  const bool isAwaited = endsWave(anchor.index) || (counter == Counter::Load && anchor.index < code_.size() &&
                                                    code_.calls(anchor.index));
  Search search;
  auto goBack = [&](size_t index, uint32_t inFlight) {
    for (size_t earlier : code_.flow.before(index))
      if (accesses_[earlier].isReached)
        search.add(earlier, inFlight);
    if (index == 0)
      search.add(code_.size(), inFlight);
  };
  goBack(anchor.index, isAwaited ? 0 : noWait);
  while (const std::optional<Search::Node> node = spend() ? search.next() : std::nullopt) {
    const size_t index = node->index;
    if (index == code_.size() ||
        (!isTwin(anchor, order, index) && offends(order, index, accesses_[index].traffic & dirtying)))
      return Flaw{Kind::Dirty,  order.cause,      index == code_.size() ? outside : index,
                  anchor.index, search.wayBack(), caches_.spellWriteBack(order.scope) + " and then " + wait};
    if (caches_.writtenBackBy(code_.instruction(index), code_[index]) < order.scope)
      goBack(index, code_.calls(index) && counter == Counter::Load
                        ? 0
                        : inFlightBefore(code_[index], counter, node->state));
    else if (node->state != 0)
      return Flaw{Kind::InFlight, order.cause, index, anchor.index, search.wayBack(), wait};
  }
  return std::nullopt;
}

std::optional<Flaw> PathChecker::checkAcquire(const Anchor& anchor, const Order& order) {
  const Levels stale = order.ordersGlobal ? caches_.staleAfterAcquire(order.scope) : 0;
  llvm::SmallVector<Counter, 2> counters;
  if (anchor.index != outside && order.scope >= Scope::Group) {
    const MachineAccess& access = accesses_[anchor.index];
    for (Counter counter : code_[anchor.index].counters)
      if (counter == Counter::Data
              ? order.ordersLds && (access.traffic & traffic::lds) && anchor.event->mayBeLds
              : counter < Counter::Export && stale != 0 && access.mayBeGlobal)
        counters.push_back(counter);
  }
  return findOvertaking(anchor, order, counters, stale);
}

std::optional<Flaw> PathChecker::checkVolatile(const Anchor& anchor) {
  if (!accesses_[anchor.index].mayBeGlobal)
    return std::nullopt;
  const Order order{.cause = anchor.event->instruction, .between = events_.notVolatile};
  std::optional<Flaw> flaw = findOvertaking(anchor, order, code_[anchor.index].counters.front(), 0);
  if (flaw)
    flaw->kind = Kind::VolatileInFlight;
  return flaw;
}

std::optional<Flaw> PathChecker::findOvertaking(const Anchor& anchor, const Order& order,
                                                llvm::ArrayRef<Counter> counters, Levels stale) {
  // A state has a byte for the stale levels, and one for each counter: the operations issued since, or noWait
  // once the access is complete.
  using State = std::array<uint8_t, 4>;
  constexpr uint8_t mostCounted = 64;
  const State start{stale, counters.empty() ? noWait : uint8_t(0), counters.size() < 2 ? noWait : uint8_t(0)};
  Search search;
  auto goOn = [&](size_t index, const State& state) {
    if (state[0] != 0 || state[1] != noWait || state[2] != noWait)
      for (size_t later : index == outside ? FunctionBlocks::Indices{0} : code_.flow.after(index))
        search.add(later, std::bit_cast<uint32_t>(state));
  };
  goOn(anchor.index, start);
  while (const std::optional<Search::Node> node = spend() ? search.next() : std::nullopt) {
    const size_t index = node->index;
    auto state = std::bit_cast<State>(node->state);
    if (isTwin(anchor, order, index) || (index == code_.size() && !returnsAtEnd_))
      continue;
    const Traffic traffic = index < code_.size() ? accesses_[index].traffic : 0;
    const bool calls = index < code_.size() && code_.calls(index);
    std::optional<Counter> pending;
    for (const auto& [number, counter] : llvm::enumerate(counters)) {
      uint8_t& since = state[number + 1];
      if ((calls && counter != Counter::Store) ||
          (index < code_.size() && code_[index].waits[size_t(counter)] <= since))
        since = noWait;
      if (since != noWait)
        pending = counter;
      if (since < mostCounted && index < code_.size() && raises(code_[index], counter))
        ++since;
    }
    const Traffic barred = (pending ? globalTraffic | traffic::calls : 0) |
                           (state[0] != 0 ? traffic::loads | traffic::calls : 0);
    const bool ends = endsWave(index) && !events_.mayEndEarly;
    if ((barred != 0 && leaves(index)) || (state[0] != 0 && ends) ||
        offends(order, index, traffic & barred)) {
      std::vector<size_t> path = search.wayBack();
      std::ranges::reverse(path);
      std::string fix = pending ? "`" + spellWait(*pending, 0, code_.target.generation) + "`" : "";
      if (state[0] != 0)
        fix.append(pending ? " before " : "").append(caches_.spellInvalidation(state[0]));
      if (state[0] != 0 && state[0] != stale)
        fix += " after the outer cache is invalidated";
      return Flaw{state[0] != 0 ? Kind::Stale : Kind::Unfinished, order.cause,     anchor.index,
                  index == code_.size() ? outside : index,        std::move(path), std::move(fix)};
    }
    if (index == code_.size())
      continue;
    // An inner cache that is invalidated first can fill again from the outer one.
    const Levels invalidated = pending ? 0 : caches_.invalidatedBy(code_.instruction(index), code_[index]);
    if (invalidated & std::bit_floor(state[0]))
      state[0] &= ~invalidated;
    goOn(index, state);
  }
  return std::nullopt;
}

} // namespace wavecheck::memory_model
