#include "verify/proving/interference.h"

#include "verify/proving/commands.h"

namespace wavecheck {
namespace {

using Kind = SymbolicAccess::Kind;

constexpr unsigned addressBits = 48;
constexpr unsigned countBits = 64 - addressBits;

/// The bits that `count` rounds of other waves' writes have flipped. Each `series` has rounds of its own.
Term flippedBits(const SymbolicAccess& byte, Term count, uint64_t series) {
  Graph& graph = count.graph();
  const Term away =
      laterMemory(graph) + concat(count, graph.constant(addressBits, series << (addressBits - 2)));
  // Tests, and the guesses of an induction, leave the distance at 0 and so see no such writes.
  return ite(eq(count, 0) | eq(laterMemory(graph), 0), 0,
             graph.make(Op::InitialByte, 8, {byte.flat + away}, byte.access.space == Space::Flat));
}

std::vector<const SymbolicAccess*> loadsOf(const SymbolicAccess& byte, const SymbolicEffects& side) {
  std::vector<const SymbolicAccess*> loads;
  for (const SymbolicAccess& access : side.accesses)
    if (access.kind == Kind::Load && !access.isAtomic && holdsByteOf(access, byte))
      loads.push_back(&access);
  return loads;
}

/// Whether it stands for an atomic load of the source, through which an acquire can bring in new values.
bool standsForAtomicLoad(const SymbolicAccess& made, const SymbolicEffects& source) {
  return made.kind == Kind::Load && llvm::any_of(source.accesses, [&](const SymbolicAccess& wanted) {
           return wanted.kind == Kind::Load && wanted.access.isVolatile && holdsByteOf(made, wanted);
         });
}

/// How often `byte` may have changed between the side's first access to it and `load`, its latest.
Term chancesToChange(const SymbolicAccess& byte, const SymbolicAccess& load, const SymbolicEffects& side) {
  const SymbolicEffects& source = *side.promises;
  Term count = load.flat.graph().constant(countBits, 0);
  const std::vector<const SymbolicAccess*> made = loadsOf(byte, side), wanted = loadsOf(byte, source);
  // A load beyond the source's is a wider one's by-product, or a first guess.
  if (made.empty() || made.size() > wanted.size() || wanted.front()->mayBeOwn ||
      wanted.back()->access.invariant)
    return count;
  const bool isVolatile = wanted.front()->access.isVolatile;
  if (!isVolatile && llvm::none_of(source.orderPoints, std::mem_fn(&SymbolicEffects::OrderPoint::acquires)))
    return count;
  const auto isMade = [&](const SymbolicAccess& access) {
    return given(load.access.guard, access.access.guard);
  };
  for (const SymbolicAccess& between : llvm::ArrayRef(made.front(), &load))
    if (isVolatile ? llvm::is_contained(made, &between) : standsForAtomicLoad(between, source))
      count = count + zext(isMade(between), countBits);
  // The compiler may drop or merge stores, so they count once in all.
  Term isStored = count.graph().boolean(false);
  for (const SymbolicAccess& store : side.accesses)
    if (isVolatile && store.kind == Kind::Store && !store.isAtomic && holdsByteOf(store, byte))
      isStored = isStored | isMade(store);
  return count + zext(isStored, countBits);
}

/// The number of the source's first access to `byte`, if that is a load which may find what other waves have
/// written since an access through another pointer. Otherwise 0.
size_t freshLoadOf(const SymbolicAccess& byte, const SymbolicEffects& source) {
  const auto first = llvm::find_if(source.accesses, [&](const SymbolicAccess& access) {
    return access.kind != Kind::Readable && holdsByteOf(access, byte);
  });
  if (first == source.accesses.end() || first->kind != Kind::Load || first->access.invariant)
    return 0;
  const size_t number = first - source.accesses.begin();
  size_t earlier = first->isAtomic || first->access.isVolatile ? number : 0;
  for (const SymbolicEffects::OrderPoint& point : source.orderPoints)
    if (point.acquires && point.access + !point.isFence <= number)
      earlier = std::max(earlier, point.access);
  const auto mayMeet = [&](const SymbolicAccess& other) {
    const Space a = other.access.space, b = first->access.space;
    return other.kind != Kind::Readable && !other.surelyOwn && !other.inSegment &&
           !sharesBase(other, *first) && (a == b || a == Space::Flat || b == Space::Flat);
  };
  return llvm::any_of(llvm::ArrayRef(source.accesses).take_front(earlier), mayMeet) ? number : 0;
}

/// How many calls have been made, or 0 if the side has stored `byte` since the last.
Term callsSinceStore(const SymbolicAccess& byte, const SymbolicEffects& side) {
  const Term lanes = byte.access.guard;
  Term count = lanes.graph().constant(countBits, 0), isStored = lanes.like(0);
  size_t next = 0;
  const auto passStoresUpTo = [&](size_t end) {
    for (; next < end; ++next)
      if (const SymbolicAccess& store = side.accesses[next];
          store.kind == Kind::Store && holdsByteOf(store, byte))
        isStored = isStored | given(lanes, store.access.guard);
  };
  for (const SymbolicEffects::PlacedCommand& call : side.commands)
    if (call.kind == WaveCommand::Kind::Call) {
      passStoresUpTo(call.access);
      const Term isMade = lanes.perLane() ? given(lanes, call.guard) : ne(ballot(call.guard), 0);
      count = count + zext(isMade, countBits);
      isStored = isStored & ~isMade;
    }
  passStoresUpTo(side.accesses.size());
  return ite(isStored, 0, count);
}

/// What one side does to a place.
struct Uses {
  Uses(const SymbolicAccess& place, const SymbolicEffects& side) {
    for (const SymbolicAccess& access : side.accesses)
      if (overlap(access, place)) {
        loads |= !access.isAtomic && access.kind == Kind::Load;
        storesAtomically |= !access.isAtomic && access.kind == Kind::Store && access.access.isVolatile;
        (access.mayRetry ? retries : updates) |= access.isAtomic;
      }
  }

  bool loads = false;
  bool storesAtomically = false;
  bool updates = false;
  bool retries = false;
};

} // namespace

Term laterMemory(Graph& graph) {
  return graph.input("other waves' writes", 64, Scope::Wave, {.kind = Hint::Kind::Fixed});
}

bool followsLoad(const SymbolicAccess& atomic, const SymbolicEffects& source) {
  bool isLoaded = false;
  for (const SymbolicAccess& access : source.accesses)
    if (access.kind == Kind::Load && overlap(access, atomic)) {
      if (access.isAtomic)
        return isLoaded;
      isLoaded = true;
    }
  return false;
}

bool isTry(const SymbolicAccess& atomic, const SymbolicEffects& target) {
  if (target.isOutdated && atomic.inLoop && target.isOutdated(atomic))
    return true;
  const Uses wanted(atomic, *target.promises);
  return wanted.retries && !wanted.updates && followsLoad(atomic, *target.promises);
}

Term afterInterference(Term value, const SymbolicAccess& load, const SymbolicEffects& side) {
  if (load.surelyOwn || load.access.space == Space::Private)
    return value;
  const Uses wanted(load, *side.promises);
  if (!wanted.updates)
    return value;
  // A loop that stands for one atomic would never be seen to end. It is given a wrong guess instead.
  if (const Uses made(load, side); made.retries && made.loads && !wanted.loads)
    return value;
  Graph& graph = value.graph();
  std::vector<Term> changes;
  for (unsigned i = 0; i < load.access.bytes; ++i) {
    const SymbolicAccess byte = load.part(i, 1);
    Term writes = graph.constant(countBits, 0);
    for (const SymbolicAccess& store : side.accesses)
      if (store.kind == Kind::Store && (store.isAtomic || (load.isAtomic && wanted.storesAtomically)) &&
          holdsByteOf(store, byte))
        writes = writes + zext(given(load.access.guard, store.access.guard), writes.width());
    changes.push_back(flippedBits(byte, writes, load.isAtomic ? 0 : 2));
  }
  return value ^ join(changes);
}

Term afterEarlierAccesses(Term value, const SymbolicAccess& load, const SymbolicEffects& side) {
  const auto isVolatile = [](const SymbolicAccess& access) {
    return access.kind == Kind::Load && access.access.isVolatile;
  };
  if (load.surelyOwn || load.access.space == Space::Private ||
      llvm::none_of(side.promises->accesses, isVolatile))
    return value;
  std::vector<Term> changes;
  for (unsigned i = 0; i < load.access.bytes; ++i) {
    const SymbolicAccess byte = load.part(i, 1);
    changes.push_back(flippedBits(byte, chancesToChange(byte, load, side), 1));
  }
  return value ^ join(changes);
}

Term afterOtherPointers(Term value, const SymbolicAccess& load, const SymbolicEffects& side) {
  const auto isShared = [](const SymbolicAccess& access) {
    return access.kind == Kind::Load && (access.isAtomic || access.access.isVolatile);
  };
  if (load.surelyOwn || load.access.space == Space::Private ||
      llvm::none_of(side.promises->accesses, isShared))
    return value;
  Graph& graph = value.graph();
  std::vector<Term> changes;
  for (unsigned i = 0; i < load.access.bytes; ++i) {
    const SymbolicAccess byte = load.part(i, 1);
    const size_t number = freshLoadOf(byte, *side.promises);
    Term isStored = graph.boolean(number == 0);
    for (const SymbolicAccess& store : side.accesses)
      if (number != 0 && store.kind == Kind::Store && holdsByteOf(store, byte))
        isStored = isStored | given(load.access.guard, store.access.guard);
    changes.push_back(isStored.isOnes()
                          ? graph.constant(8, 0)
                          : ite(isStored, 0, flippedBits(byte, graph.constant(countBits, number), 3)));
  }
  return value ^ join(changes);
}

Term afterCalls(Term value, const SymbolicAccess& load, const SymbolicEffects& side) {
  const auto call = std::ranges::find(side.commands, WaveCommand::Kind::Call, &WaveCommand::kind);
  if (call == side.commands.end() || load.surelyOwn)
    return value;
  std::vector<Term> changes;
  for (unsigned i = 0; i < load.access.bytes; ++i) {
    const SymbolicAccess byte = load.part(i, 1);
    const bool isOpen = llvm::any_of(side.promises->accesses, [&](const SymbolicAccess& wanted) {
      return wanted.kind == Kind::Load && holdsByteOf(wanted, byte) && isOpenTo(*call, wanted);
    });
    // Counting down keeps these rounds apart from the others of their series.
    changes.push_back(isOpen ? flippedBits(byte, -callsSinceStore(byte, side), 3)
                             : value.graph().constant(8, 0));
  }
  return value ^ (load.mayBeOwn ? ite(load.own, 0, join(changes)) : join(changes));
}

} // namespace wavecheck
