#include "verify/proving/own_lds.h"

#include "semantics/term/operators.h"
#include "semantics/term/walk.h"

namespace wavecheck {
namespace {

using Kind = SymbolicAccess::Kind;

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

} // namespace

bool mayWriteOwnLds(const SymbolicAccess& access) {
  return access.kind == Kind::Store && access.access.space == Space::Local && !access.own.isZero();
}

bool findsOthersInOwnLds(const SymbolicEffects& source) {
  return std::ranges::any_of(source.accesses, [](const SymbolicAccess& access) {
    return access.surelyOwn && access.access.space == Space::Local && access.replaced &&
           dependsOn(access.replaced, Role::Arbitrary);
  });
}

WritePairs writesToOwnLds(const SymbolicEffects& source, const SymbolicEffects& target) {
  WritePairs pairs;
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

std::vector<Claim> sameWriteClaims(const WritePairs& paired) {
  std::vector<Claim> claims;
  // Without atomics, a proof in pieces can take over, and so this one need not place several variables.
  const bool hasAtomics = llvm::any_of(paired, [](const auto& pair) { return pair.first->isAtomic; });
  for (const auto& [wanted, made] : paired)
    addSameWrite(*wanted, *made,
                 hasAtomics ? someGapBetween(*wanted, *made)
                            : someGapBetween(*paired[0].first, *paired[0].second),
                 claims);
  for (Claim& claim : claims)
    claim.obstacle = hasAtomics ? "" : ldsPlacesUnknown;
  return claims;
}

} // namespace wavecheck
