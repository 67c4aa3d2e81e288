#include "verify/proving/atomicity.h"

#include "semantics/term/walk.h"
#include "verify/proving/access_order.h"
#include "verify/proving/interference.h"
#include "verify/proving/own_lds.h"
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

/// A lane that is passed over does not see in its memory what the elected one did for it.
bool revisitsElectedAtomic(const SymbolicEffects& source) {
  return std::ranges::any_of(source.accesses, [&](const SymbolicAccess& atomic) {
    return isElected(atomic) && std::ranges::any_of(source.accesses, [&](const SymbolicAccess& other) {
             return (other.isAtomic || other.access.isVolatile) && overlap(atomic, other) &&
                    other.access.guard != atomic.access.guard;
           });
  });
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
  const WritePairs paired = writesToOwnLds(source, target);
  std::vector<Claim> claims = sameWriteClaims(paired);
  const auto never = [&](Term condition) {
    if (!condition.isZero())
      claims.push_back({condition, graph.boolean(false), graph.boolean(true)});
  };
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
  llvm::append_range(claims, orderClaims(source, target));
  return claims;
}

} // namespace wavecheck
