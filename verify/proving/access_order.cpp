#include "verify/proving/access_order.h"

#include "verify/proving/wave_atomics.h"

namespace wavecheck {
namespace {

using Kind = SymbolicAccess::Kind;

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

} // namespace

bool isShared(const SymbolicAccess& access) {
  return access.kind != Kind::Readable && !access.surelyOwn && !access.inSegment &&
         !access.access.invariant && !access.access.noAlias && access.access.space != Space::Private;
}

std::vector<Claim> orderClaims(const SymbolicEffects& source, const SymbolicEffects& target) {
  if (source.orderPoints.empty())
    return {};
  OrderChecker order(source, target);
  for (const SymbolicEffects::OrderPoint& point : source.orderPoints)
    order.check(point);
  std::vector<Claim> claims;
  claims.reserve(order.breaches.size());
  for (const Term breach : order.breaches)
    claims.push_back(
        {.premise = breach, .expected = breach.like(0), .actual = breach.like(1), .isOfOrder = true});
  return claims;
}

} // namespace wavecheck
