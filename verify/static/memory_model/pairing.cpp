#include "verify/static/memory_model/pairing.h"

#include "verify/static/memory_model/paths.h"

#include <llvm/IR/CFG.h>
#include <llvm/IR/Instructions.h>

namespace wavecheck::memory_model {
namespace {

using Presence = Event::Presence;

/// The blocks that can be reached, each before those that follow it except around a loop.
std::vector<size_t> blocksInOrder(const FunctionBlocks& flow) {
  std::vector<size_t> order;
  std::vector<bool> isSeen(flow.blocks().size());
  std::vector<std::pair<size_t, size_t>> stack{{0, 0}};
  isSeen[0] = true;
  while (!stack.empty()) {
    auto& [block, done] = stack.back();
    if (done == flow.successors()[block].size()) {
      order.push_back(block);
      stack.pop_back();
    } else if (const size_t next = flow.successors()[block][done++]; !isSeen[next]) {
      isSeen[next] = true;
      stack.emplace_back(next, 0);
    }
  }
  std::ranges::reverse(order);
  return order;
}

/// Of the flaws of several pairs, the one to report: that of the first among the most alike.
struct Closest {
  std::optional<Flaw> flaw;
  unsigned rank = 0;

  /// An instruction that only lacks a wait is the nearest to being right, above all if it has its write-back.
  /// One of another size is the furthest.
  void offer(Flaw other, unsigned likeness, const DescribedCode& code) {
    const bool hasWriteBack = other.kind == Flaw::Kind::InFlight && other.first < code.size() &&
                              code[other.first].has(Trait::WritesBack);
    const unsigned otherRank = 5 * likeness + unsigned(other.kind != Flaw::Kind::Torn) +
                               unsigned(other.kind == Flaw::Kind::InFlight) +
                               unsigned(other.kind > Flaw::Kind::Incoherent) + 6 * unsigned(hasWriteBack);
    if (!flaw || otherRank > rank)
      *this = {std::move(other), otherRank};
  }
};

class Pairing {
public:
  Pairing(const DescribedCode& code, const llvm::Function& source, const Caches& caches, StaticReport& report)
      : code_(code), caches_(caches), report_(report),
        source_(eventsOf(source, code, Tying::WhereSurelyPassed)), paths_(code, source, source_, caches) {
    for (size_t number : blocksInOrder(code.flow)) {
      const BasicBlock& block = code.flow.blocks()[number];
      branches_ += code.flow.successors()[number].size() > 1;
      for (size_t index = block.first; index < block.end + (block.ending != Branching::None); ++index)
        if (code[index].memory != MemoryClass::None || access(index).traffic != 0)
          order_.push_back(index);
    }
  }

  void run() {
    std::optional<Flaw> flaw = unexplainedInstruction();
    for (size_t number = 0; number < source_.events.size() && !flaw && !isLost_; ++number)
      flaw = place(source_.events[number]);
    if (!flaw && !isLost_)
      flaw = paths_.flawAtEntry();
    if (!flaw && !isLost_)
      flaw = paths_.flawAtExits();
    if (flaw)
      report(*flaw);
    if (source_.isPartlyChecked || passedOver_ || paths_.isExhausted() || paths_.hasExcused())
      report_.assume("orders-hold");
    if (source_.hasLooseFence)
      report_.obstacle = "a fence that does not always run may be made under another condition";
    if (source_.hasBufferAtomics)
      report_.assume("buffer-atomics-in-l2");
  }

private:
  /// Where an event and its dominators were put, as places in `order_`.
  struct Placement {
    std::optional<size_t> own;
    size_t start = 0;        ///< Where the search for it began.
    size_t afterAll = 0;     ///< The first place after all of them.
    size_t afterAcquire = 0; ///< The first after those that nothing may be moved in front of.
  };

  const MachineAccess& access(size_t index) const { return paths_.accesses()[index]; }

  bool reachesSame(size_t index, bool mayBeGlobal, bool mayBeLds, Origins origins) const {
    const MachineAccess& made = access(index);
    return ((made.mayBeGlobal && mayBeGlobal) || (made.mayBeLds && mayBeLds)) &&
           mayComeFrom(made.origins, origins);
  }

  bool mayStandFor(size_t index, const Event& event) const {
    return paths_.isOfKind(event, index) &&
           (event.kind > EventKind::Atomic ||
            reachesSame(index, event.mayBeGlobal, event.mayBeLds, event.origins));
  }

  /// How much an instruction looks like what a compiler would make of an event.
  unsigned likenessOf(size_t index, const Event& event) const {
    const MachineAccess& made = access(index);
    const bool isSameKind = (code_[index].memory == MemoryClass::Atomic) == (event.kind == EventKind::Atomic);
    return unsigned(isSameKind) +
           unsigned(made.mayBeGlobal == event.mayBeGlobal && made.mayBeLds == event.mayBeLds) +
           unsigned((made.origins & event.origins & origin::anyArgument) != 0) +
           unsigned(code_[index].bytes == event.bytes);
  }

  bool mayBePlain(size_t index) const {
    const MemoryClass memory = code_[index].memory;
    if (memory == MemoryClass::None)
      return source_.hasOpaqueCode;
    return llvm::any_of(source_.plain, [&](const PlainAccess& plain) {
      const bool isOfKind =
          plain.isAnything ||
          (memory == MemoryClass::Load ? plain.loads : memory == MemoryClass::Store && plain.stores);
      return isOfKind && reachesSame(index, plain.mayBeGlobal, plain.mayBeLds, plain.origins);
    });
  }

  /// Whether the compiler cannot have made it for ends of its own.
  bool isFromSource(size_t index) const {
    const MemoryClass memory = code_[index].memory;
    if (memory == MemoryClass::Load || memory == MemoryClass::Store)
      return (access(index).traffic & (traffic::loads | traffic::stores)) &&
             (access(index).origins & origin::anyArgument) && !(access(index).origins & origin::untraced);
    return access(index).traffic != 0;
  }

  /// An instruction that can only stand for events, and does for none of them.
  std::optional<Flaw> unexplainedInstruction() {
    size_t lastFit = 0;
    for (size_t index : order_) {
      if (!isFromSource(index) || !paths_.spend(source_.plain.size()) || mayBePlain(index))
        continue;
      Closest closest;
      for (size_t step = 0; step < source_.events.size(); ++step) {
        // Code mostly keeps the source's order.
        const size_t number = (lastFit + step) % source_.events.size();
        const Event& event = source_.events[number];
        if (!paths_.spend())
          return std::nullopt;
        if (!mayStandFor(index, event))
          continue;
        // A wide volatile access may be made in parts, which need no order among themselves.
        std::optional<Flaw> flaw =
            event.isVolatile ? paths_.flawInItself(event, index) : paths_.flawOf(event, index);
        if (!flaw) {
          lastFit = number;
          closest = {};
          break;
        }
        closest.offer(std::move(*flaw), likenessOf(index, event), code_);
      }
      if (closest.flaw)
        return closest.flaw;
    }
    return std::nullopt;
  }

  size_t afterStores(const Event& event, size_t from) {
    for (unsigned bytes = 0; bytes < event.storedBefore && from < order_.size() && paths_.spend(); ++from)
      if (const size_t index = order_[from];
          code_[index].memory == MemoryClass::Store && reachesSame(index, true, false, event.origins))
        bytes += code_[index].bytes == 0 ? event.storedBefore : code_[index].bytes;
    return from;
  }

  /// Whether a dominator has the place. In a loop, one outside it may share its instruction with the event.
  bool isTaken(const Event& event, size_t place) {
    for (std::optional<size_t> above = event.dominator; above && paths_.spend();
         above = source_.events[*above].dominator)
      if (placements_[*above].own == place && (!event.isInLoop || source_.events[*above].isInLoop))
        return true;
    return false;
  }

  std::optional<size_t> firstFit(const Event& event, size_t from, size_t end, bool mayBeTaken) {
    for (size_t place = from; place < end && paths_.spend(); ++place)
      if (mayStandFor(order_[place], event) && !(mayBeTaken && isTaken(event, place)) &&
          !paths_.flawOf(event, order_[place]))
        return place;
    return std::nullopt;
  }

  /// Gives an event the earliest instruction that fits after those of its dominators. If any pairing works,
  /// this one does.
  std::optional<Flaw> place(const Event& event) {
    Placement& placement =
        placements_.emplace_back(event.dominator ? placements_[*event.dominator] : Placement());
    placement.own.reset();
    if (event.kind == EventKind::Fence)
      return missingForFence(event, event.isInLoop ? 0 : placement.afterAcquire);
    const bool isBarrier = event.kind == EventKind::Arrive || event.kind == EventKind::Depart;
    const bool isPinned = isBarrier || !event.releases.empty();
    const bool followsStores = llvm::any_of(
        event.releases, [](const Order& order) { return !(order.between.kinds & traffic::stores); });
    const size_t start =
        std::max(placement.afterAll, followsStores ? afterStores(event, placement.afterAcquire) : 0);
    std::optional<size_t> fit = firstFit(event, start, order_.size(), false);
    // Relaxed atomics may change places, and a loop may be turned so that its last event comes first.
    if (!fit && (event.isInLoop || !isPinned) && !(followsStores && event.storedBefore != 0))
      fit = firstFit(event, event.isInLoop ? 0 : placement.afterAcquire, start, true);
    if (!fit)
      return paths_.isExhausted() ? std::nullopt : explain(event, start);
    // An event that may have no instruction must not take that of a later one.
    if (event.presence == Presence::Optional || isUnordered(event) ||
        (event.presence != Presence::Sure && !hasEnough(event)))
      return std::nullopt;
    placement.own = fit;
    placement.start = start;
    placement.afterAll = std::max(placement.afterAll, *fit + 1);
    if (isBarrier ||
        llvm::any_of(event.acquires, [&](const Order& order) { return order.cause == event.instruction; }))
      placement.afterAcquire = placement.afterAll;
    return std::nullopt;
  }

  static bool isUnordered(const Event& event) {
    const auto* load = llvm::dyn_cast<llvm::LoadInst>(event.instruction);
    const auto* store = llvm::dyn_cast<llvm::StoreInst>(event.instruction);
    return (load && load->isUnordered()) || (store && store->isUnordered());
  }

  /// Whether the code has as many instructions like an event as the source has events, so that none was dead.
  bool hasEnough(const Event& event) {
    const auto [known, isNew] =
        enough_.try_emplace({event.kind, event.mayBeGlobal, event.mayBeLds, event.origins}, false);
    if (!isNew || !paths_.spend(order_.size() + source_.events.size()))
      return known->second;
    ptrdiff_t made = 0;
    MachineAccess any;
    for (size_t index : order_)
      if (mayStandFor(index, event) && !mayBePlain(index) &&
          (event.kind >= EventKind::Atomic || code_[index].memory != MemoryClass::Atomic)) {
        ++made;
        any.origins |= access(index).origins;
        any.mayBeGlobal |= access(index).mayBeGlobal;
        any.mayBeLds |= access(index).mayBeLds;
      }
    auto mayHaveOne = [&](const Event& other) {
      return other.kind == event.kind &&
             (event.kind > EventKind::Atomic ||
              (mayComeFrom(any.origins, other.origins) &&
               ((other.mayBeGlobal && any.mayBeGlobal) || (other.mayBeLds && any.mayBeLds))));
    };
    return known->second = made != 0 && made >= llvm::count_if(source_.events, mayHaveOne);
  }

  void offerFlaws(Closest& closest, const Event& event, size_t from, size_t end, bool skipsPlain) {
    for (size_t place = from; place < end && paths_.spend(); ++place)
      if (const size_t index = order_[place]; mayStandFor(index, event) && !(skipsPlain && mayBePlain(index)))
        if (std::optional<Flaw> flaw = paths_.flawOf(event, index))
          closest.offer(std::move(*flaw), likenessOf(index, event), code_);
  }

  std::optional<Flaw> explain(const Event& event, size_t start) {
    const bool asksNothing =
        event.releases.empty() && event.acquires.empty() && event.kind > EventKind::Atomic;
    if (event.presence == Presence::Optional || asksNothing)
      return std::nullopt;
    if (event.presence == Presence::UnlessFolded && !hasEnough(event)) {
      passedOver_ = true;
      return std::nullopt;
    }
    Closest closest;
    offerFlaws(closest, event, start, order_.size(), /*skipsPlain=*/false);
    // A dominator may have taken this event's instruction because its own has a flaw.
    const auto offerDominators = [&](bool skipsPlain) {
      for (std::optional<size_t> above = event.dominator; above; above = source_.events[*above].dominator)
        if (const Placement& placement = placements_[*above]; placement.own)
          offerFlaws(closest, source_.events[*above], placement.start, *placement.own, skipsPlain);
    };
    offerDominators(/*skipsPlain=*/true);
    offerFlaws(closest, event, 0, start, /*skipsPlain=*/closest.flaw.has_value());
    // Beside inline assembly or a buffer intrinsic any instruction may be a plain access, and so was skipped.
    const bool skippedAll = llvm::any_of(source_.plain, std::mem_fn(&PlainAccess::isAnything));
    if (skippedAll && closest.flaw && closest.flaw->kind == Flaw::Kind::Torn)
      offerDominators(/*skipsPlain=*/false);
    if (closest.flaw || paths_.isExhausted())
      return closest.flaw;
    // Whether a volatile access, a barrier or a call is made at all shows in the values.
    if (event.isVolatile || event.kind > EventKind::Atomic || event.presence != Presence::Sure) {
      passedOver_ = true;
      return std::nullopt;
    }
    if (skippedAll)
      offerDominators(/*skipsPlain=*/false);
    if (closest.flaw)
      return closest.flaw;
    isLost_ = true;
    report_.faults.push_back({.check = "memory-model",
                              .rule = "atomic-not-one-access",
                              .source = caches_.source(),
                              .message = "no instruction is left that could do " + quote(*event.instruction) +
                                         " as one access, in its place",
                              .fix = event.kind == EventKind::Atomic
                                         ? "an atomic instruction"
                                         : "a vector memory instruction of its own"});
    return std::nullopt;
  }

  /// A fence that is tied to no event must still have its cache instructions somewhere after its dominators.
  std::optional<Flaw> missingForFence(const Event& fence, size_t from) {
    if (fence.presence == Presence::Optional || (fence.presence == Presence::UnlessFolded && branches_ == 0))
      return std::nullopt;
    auto reachOf = [](const Orders& orders) {
      return !orders.empty() && orders[0].ordersGlobal ? orders[0].scope : Scope::Wave;
    };
    const Scope released = reachOf(fence.releases);
    bool isDirty = caches_.releaseWritesBack(released);
    Levels stale = caches_.staleAfterAcquire(reachOf(fence.acquires));
    for (size_t place = from; place < order_.size() && (isDirty || stale != 0); ++place) {
      if (!paths_.spend())
        return std::nullopt;
      const size_t index = order_[place];
      isDirty &= caches_.writtenBackBy(code_.instruction(index), code_[index]) < released;
      stale &= ~caches_.invalidatedBy(code_.instruction(index), code_[index]);
    }
    if (!isDirty && stale == 0)
      return std::nullopt;
    // The backend folds conditions that no IR pass does.
    const auto branches = [](const llvm::BasicBlock& block) { return llvm::succ_size(&block) > 1; };
    mayBeDead_ = fence.presence == Presence::UnlessFolded &&
                 branches_ < size_t(llvm::count_if(*fence.instruction->getFunction(), branches));
    return Flaw{isDirty ? Flaw::Kind::Dirty : Flaw::Kind::Stale,
                fence.instruction,
                from == 0 ? outside : order_[from - 1],
                outside,
                {},
                isDirty ? caches_.spellWriteBack(released) : caches_.spellInvalidation(stale)};
  }

  void report(const Flaw& flaw) const {
    auto placeAt = [&](size_t index, const char* otherwise) {
      return index < code_.size() ? placeOf(code_.instruction(index)) : Place{otherwise};
    };
    StaticFault fault{.check = "memory-model", .source = caches_.source(), .fix = flaw.fix};
    fault.first = placeAt(flaw.first, flaw.kind == Flaw::Kind::InFlight ? "a store of the caller"
                                                                        : "the function's entry");
    fault.second = placeAt(flaw.second, "the end of the code");
    for (size_t index : flaw.path)
      fault.path.push_back(placeAt(index, ""));
    const std::string first = cite(*fault.first);
    const std::string second = cite(*fault.second);
    const std::string cause = quote(*flaw.cause);
    switch (flaw.kind) {
    case Flaw::Kind::Torn:
      fault.rule = "atomic-not-one-access";
      fault.message = second + " does only a part of " + cause;
      fault.first.reset();
      break;
    case Flaw::Kind::Incoherent:
      fault.rule = "access-scope";
      fault.message = second + " may stop at a cache within the scope of " + cause;
      fault.first.reset();
      break;
    case Flaw::Kind::InFlight:
      fault.rule = "release-wait";
      fault.message = first + " may be in flight at " + second + ", though " + cause + " puts it first";
      break;
    case Flaw::Kind::Dirty:
      fault.rule = "release-write-back";
      fault.message = "the cache is not written back for " + cause + " between " + first + " and " + second;
      break;
    case Flaw::Kind::Unfinished:
      fault.rule = "acquire-wait";
      fault.message = first + " may be in flight at " + second + ", though " + cause + " puts it first";
      break;
    case Flaw::Kind::Stale:
      fault.rule = "acquire-invalidate";
      fault.message = "the caches are not invalidated for " + cause + " once " + first +
                      " is complete and before " + second;
      break;
    case Flaw::Kind::VolatileInFlight:
      fault.rule = "volatile-wait";
      fault.message = first + ", which does " + cause + ", may be in flight at " + second;
      break;
    }
    if (mayBeDead_) {
      fault.verdict = Verdict::Inconclusive;
      fault.message += ", unless the fence never runs";
    }
    report_.faults.push_back(std::move(fault));
  }

  const DescribedCode& code_;
  const Caches& caches_;
  StaticReport& report_;
  const SourceEvents source_;
  PathChecker paths_;
  std::vector<size_t>
      order_; ///< The instructions that touch memory or caches, in the order of `blocksInOrder`.
  std::vector<Placement> placements_;
  std::map<std::tuple<EventKind, bool, bool, Origins>, bool> enough_;
  size_t branches_ = 0; ///< Of the code, and conditional.
  bool mayBeDead_ =
      false; ///< The flaw is that a fence has no instructions, and its branch may have been folded.
  bool passedOver_ = false; ///< An event that may be dead got no instruction.
  bool isLost_ = false;     ///< An atomic got none.
};

} // namespace

void checkOrders(const DescribedCode& code, const llvm::Function& source, const Caches& caches,
                 StaticReport& report) {
  Pairing(code, source, caches, report).run();
}

} // namespace wavecheck::memory_model
