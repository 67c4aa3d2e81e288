#include "verify/proving/atomicity.h"

#include "semantics/term/operators.h"
#include "semantics/term/walk.h"
#include "verify/proving/interference.h"
#include "verify/proving/wave_atomics.h"

namespace wavecheck {
namespace {

using Kind = SymbolicAccess::Kind;

bool isAtomicWrite(const SymbolicAccess& access) {
  return access.isAtomic && access.kind == Kind::Store && !access.surelyOwn;
}

bool isPlainLoad(const SymbolicAccess& access) {
  return !access.isAtomic && access.kind == Kind::Load && !access.inSegment;
}

bool isAlsoLoaded(const SymbolicAccess& atomic, const SymbolicEffects& side) {
  return std::ranges::any_of(
      side.accesses, [&](const SymbolicAccess& load) { return isPlainLoad(load) && overlap(load, atomic); });
}

/// Whether other waves may write it or wait for it.
bool isShared(const SymbolicAccess& access) {
  return access.kind != Kind::Readable && !access.surelyOwn && !access.inSegment &&
         !access.access.invariant && !access.access.noAlias && access.access.space != Space::Private;
}

/// The code's LDS has a layout of its own, so any access there may be an atomic on an LDS variable.
bool mayStandFor(const SymbolicAccess& made, const SymbolicAccess& wanted) {
  if (made.kind != wanted.kind)
    return false;
  if (wanted.surelyOwn && wanted.access.space == Space::Local)
    return (wanted.isAtomic || wanted.access.isVolatile) && made.access.space == Space::Local;
  return isShared(wanted) && overlap(made, wanted);
}

/// Finds the accesses that the target makes on the wrong side of an acquire or a release.
class OrderChecker {
public:
  OrderChecker(const SymbolicEffects& source, const SymbolicEffects& target) : source_(source.accesses) {
    for (const SymbolicAccess& access : source_) {
      Twins& twins = twins_.emplace_back();
      for (const SymbolicAccess& made : target.accesses)
        if (mayStandFor(made, access))
          twins.push_back(&made);
    }
  }

  /// A fence orders through the atomics around it, and an atomic through its own one or two accesses.
  void check(const SymbolicEffects::OrderPoint& point) {
    const size_t start = std::min(point.access, source_.size());
    const size_t end =
        point.isFence || start == source_.size() ? start : start + (source_[start].isAtomic ? 2 : 1);
    for (size_t index = point.isFence ? 0 : start; index < (point.isFence ? source_.size() : end); ++index) {
      if (!source_[index].isAtomic && !source_[index].access.isVolatile)
        continue;
      if (point.releases && source_[index].kind == Kind::Store && index >= start)
        for (size_t earlier = 0; earlier < start; ++earlier) {
          requireOrder(earlier, index);
          forbidRepeat(earlier, index, source_.drop_front(start));
        }
      if (point.acquires && source_[index].kind == Kind::Load && index < end)
        for (size_t later = end; later < source_.size(); ++later) {
          requireOrder(index, later);
          forbidRepeat(later, index, source_.take_front(end));
        }
    }
  }

  std::vector<Term> breaches;

private:
  /// The target's accesses that could stand for one of the source's, in their order.
  using Twins = std::vector<const SymbolicAccess*>;

  void requireOrder(size_t earlier, size_t later) {
    const Twins &firsts = twins_[earlier], &seconds = twins_[later];
    if (firsts.empty() || seconds.empty() || firsts.back() <= seconds.front())
      return;
    const auto breach = [&](Term (*lanesOf)(const SymbolicAccess&)) {
      const Term both = lanesOf(source_[earlier]) & lanesOf(source_[later]);
      Term anyFirst = both.like(0), anySecond = anyFirst, inOrder = anyFirst;
      auto first = firsts.begin();
      for (const SymbolicAccess* second : seconds) {
        for (; first != firsts.end() && *first <= second; ++first)
          anyFirst = anyFirst | lanesOf(**first);
        inOrder = inOrder | (anyFirst & lanesOf(*second));
        anySecond = anySecond | lanesOf(*second);
      }
      for (; first != firsts.end(); ++first)
        anyFirst = anyFirst | lanesOf(**first);
      return both & anyFirst & anySecond & ~inOrder;
    };
    breaches.push_back(breach([](const SymbolicAccess& access) { return access.access.guard; }));
    if (isElected(source_[earlier]) || isElected(source_[later]))
      breaches.push_back(breach(lanesServedBy));
  }

  /// An access that is made on its own side of `atomic` may not be made on the other too, but for one of the
  /// source's accesses there, which are `beyond`.
  void forbidRepeat(size_t access, size_t atomic, llvm::ArrayRef<SymbolicAccess> beyond) {
    if (!isShared(source_[access]))
      return;
    for (const SymbolicAccess* made : twins_[access]) {
      const Term both = source_[access].access.guard & source_[atomic].access.guard;
      Term hasPassed = both.like(0), hasNotPassed = hasPassed;
      for (const SymbolicAccess* point : twins_[atomic]) {
        Term& side = (access < atomic ? point < made : made < point) ? hasPassed : hasNotPassed;
        side = side | point->access.guard;
      }
      const auto isServed = [&](const SymbolicAccess& wanted) {
        return wanted.kind == made->kind && overlap(wanted, *made);
      };
      if (!hasPassed.isZero() && llvm::none_of(beyond, isServed))
        breaches.push_back(both & made->access.guard & hasPassed & ~hasNotPassed);
    }
  }

  llvm::ArrayRef<SymbolicAccess> source_;
  std::vector<Twins> twins_;
};

bool mayWriteOwnLds(const SymbolicAccess& access) {
  return access.kind == Kind::Store && access.access.space == Space::Local && !access.own.isZero();
}

/// Whether an atomic on one of the kernel's LDS variables may find what another lane has left there.
bool findsOthersInOwnLds(const SymbolicEffects& source) {
  return std::ranges::any_of(source.accesses, [](const SymbolicAccess& access) {
    return access.surelyOwn && access.access.space == Space::Local && access.replaced &&
           dependsOn(access.replaced, Role::Arbitrary);
  });
}

using Pairs = std::vector<std::pair<const SymbolicAccess*, const SymbolicAccess*>>;

/// The writes to the kernel's LDS variables, each with the target's that stands for it, if they pair up.
/// Plain stores count only if an atomic may find what they leave, or the target makes some.
Pairs writesToOwnLds(const SymbolicEffects& source, const SymbolicEffects& target) {
  Pairs pairs;
  const bool plainToo = findsOthersInOwnLds(source) || llvm::any_of(target.accesses, [](const auto& access) {
                          return !access.isAtomic && mayWriteOwnLds(access);
                        });
  const auto isInLds = [&](const SymbolicAccess& access) {
    return (access.isAtomic || plainToo) && access.kind == Kind::Store && access.access.space == Space::Local;
  };
  auto made = target.accesses.begin();
  for (const SymbolicAccess& wanted : llvm::make_filter_range(source.accesses, isInLds)) {
    made = std::find_if(made, target.accesses.end(), isInLds);
    if (made == target.accesses.end() || made->access.bytes != wanted.access.bytes ||
        made->isAtomic != wanted.isAtomic)
      return {};
    if (wanted.surelyOwn)
      pairs.emplace_back(&wanted, &*made);
    ++made;
  }
  if (std::any_of(made, target.accesses.end(), isInLds))
    pairs.clear();
  return pairs;
}

/// A lane that is passed over does not see in its memory what the elected one did for it.
bool revisitsElectedAtomic(const SymbolicEffects& source) {
  return std::ranges::any_of(source.accesses, [&](const SymbolicAccess& atomic) {
    return isElected(atomic) && std::ranges::any_of(source.accesses, [&](const SymbolicAccess& other) {
             return (other.isAtomic || other.access.isVolatile) && overlap(atomic, other) &&
                    other.access.guard != atomic.access.guard;
           });
  });
}

Term someGapBetween(const SymbolicAccess& wanted, const SymbolicAccess& made) {
  const Term gap = made.access.address - wanted.access.address;
  return Substitution(gap.graph(), [](Term term, llvm::ArrayRef<Term>) {
    const bool isInput = term.is(Op::Var) && dependsOn(term, Role::Input);
    return isInput || hasTrait(term, OpTraits::Surroundings) ? term.like(0) : Term();
  })(gap);
}

/// What other lanes find there is not compared, so the two must do the same, a fixed distance apart.
void addSameWrite(const SymbolicAccess& wanted, const SymbolicAccess& made, Term someGap,
                  std::vector<Claim>& claims) {
  const Term guard = wanted.access.guard, gap = made.access.address - wanted.access.address;
  claims.insert(claims.end(), {{guard.like(1), guard, made.access.guard},
                               {guard, made.own.like(1), made.own},
                               {guard, someGap, gap},
                               {guard, wanted.value.bits, made.value.bits}});
  if (wanted.isAtomic)
    claims.push_back({guard, wanted.replaced, made.replaced});
}

/// The conditions under which a lane makes an atomic after a load that a proof takes to see the same value.
/// Another wave may come between them, so the load cannot stand for a part of the atomic.
std::vector<Term> loadsBesideAtomics(Graph& graph, const SymbolicEffects& target) {
  std::vector<Term> conditions;
  for (const SymbolicAccess& atomic : target.accesses) {
    if (!isAtomicWrite(atomic) || atomic.inLoop || !isAlsoLoaded(atomic, target))
      continue;
    const bool findsAnew = llvm::is_contained(variablesOf(atomic.replaced), laterMemory(graph));
    for (const SymbolicAccess& load : target.accesses)
      if (isPlainLoad(load) && overlap(load, atomic) && !findsAnew && &load < &atomic)
        conditions.push_back(load.access.guard & atomic.access.guard);
  }
  return conditions;
}

} // namespace

std::string obstacleAmongLanes(const SymbolicEffects& source, SymbolicEffects& target) {
  const auto paired = writesToOwnLds(source, target);
  if (findsOthersInOwnLds(source) && paired.empty())
    return "the writes to an LDS variable that an atomic reads could not be paired";
  if (source.makeAtomic && revisitsElectedAtomic(source))
    return "other lanes use the place of an atomic that one lane makes for all";
  const bool sourceLoadsToo = std::ranges::any_of(source.accesses, [&](const SymbolicAccess& access) {
    return isAtomicWrite(access) && isAlsoLoaded(access, source);
  });
  for (const SymbolicAccess& access : target.accesses) {
    if (isAtomicWrite(access) && isAlsoLoaded(access, target)) {
      if (!access.inLoop && !sourceLoadsToo)
        return "an atomic follows a load of its place, with no loop to try again";
      if (access.inLoop)
        target.assume("atomics-retry");
    }
    if (mayWriteOwnLds(access) && source.hasObjects()) {
      if (!llvm::is_contained(llvm::make_second_range(paired), &access))
        return std::string(ldsPlacesUnknown);
      target.assume("lds-places-apart");
    }
  }
  if (!source.orderPoints.empty() && std::ranges::any_of(source.accesses, [](const SymbolicAccess& access) {
        return isShared(access) && !access.isAtomic && !access.access.isVolatile;
      }))
    target.assume("accesses-keep-order");
  return "";
}

std::function<bool(const SymbolicAccess&)> firstGuesses(const SymbolicEffects& source,
                                                        const SymbolicEffects& target) {
  std::vector<SymbolicAccess> swaps;
  for (const SymbolicAccess& access : target.accesses)
    if (isAtomicWrite(access) && isAlsoLoaded(access, target) && !isAlsoLoaded(access, source))
      swaps.push_back(access);
  if (swaps.empty())
    return {};
  return [swaps](const SymbolicAccess& load) {
    return std::ranges::any_of(swaps, [&](const SymbolicAccess& swap) { return overlap(load, swap); });
  };
}

std::vector<Claim> claimsAmongLanes(Graph& graph, const SymbolicEffects& source,
                                    const SymbolicEffects& target) {
  std::vector<Claim> claims;
  const auto never = [&](Term condition) {
    if (!condition.isZero())
      claims.push_back({condition, graph.boolean(false), graph.boolean(true)});
  };
  const auto paired = writesToOwnLds(source, target);
  // Without atomics, a proof in pieces can take over, and so this one need not place several variables.
  const bool hasAtomics = llvm::any_of(paired, [](const auto& pair) { return pair.first->isAtomic; });
  for (const auto& [wanted, made] : paired)
    addSameWrite(*wanted, *made,
                 hasAtomics ? someGapBetween(*wanted, *made)
                            : someGapBetween(*paired[0].first, *paired[0].second),
                 claims);
  for (Claim& claim : claims)
    claim.obstacle = hasAtomics ? "" : ldsPlacesUnknown;
  const auto count = [&](const SymbolicEffects& side) {
    Term sum = graph.constant(16, 0);
    for (const SymbolicAccess& access : side.accesses)
      if (isAtomicWrite(access) && !llvm::is_contained(llvm::make_second_range(paired), &access))
        sum = sum + zext(access.access.guard, 16);
    return sum;
  };
  never(ugt(count(target), count(source)));
  llvm::for_each(loadsBesideAtomics(graph, target), never);
  for (const SymbolicAccess& access : target.accesses)
    if (mayWriteOwnLds(access) && !source.hasObjects())
      never(access.access.guard & access.own);
  if (source.orderPoints.empty())
    return claims;
  OrderChecker order(source, target);
  for (const SymbolicEffects::OrderPoint& point : source.orderPoints)
    order.check(point);
  for (const Term breach : order.breaches)
    claims.push_back({.premise = breach,
                      .expected = graph.boolean(false),
                      .actual = graph.boolean(true),
                      .isOfOrder = true});
  return claims;
}

} // namespace wavecheck
