#include "verify/proving/handovers.h"

#include "verify/proving/access_order.h"
#include "verify/proving/commands.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/IR/IntrinsicInst.h>

namespace wavecheck {
namespace {

using Kind = SymbolicAccess::Kind;

constexpr std::string_view othersFindOther =
    "others may not find what the source stores, hands over and then overwrites";

bool isOrdering(const SymbolicAccess& access) {
  return access.kind != Kind::Readable && (access.isAtomic || access.access.isVolatile) && !access.surelyOwn;
}

bool isPlainStore(const SymbolicAccess& access) {
  return access.kind == Kind::Store && isShared(access) && !isOrdering(access);
}

/// How many of the source's accesses come before its last handover that a store follows. That is a release
/// with an acquire after it, or a message.
size_t accessesHandedOver(const SymbolicEffects& source) {
  size_t end = source.accesses.size(), handedOver = 0;
  while (end > 0 && !(source.accesses[end - 1].kind == Kind::Store && isShared(source.accesses[end - 1])))
    --end;
  size_t released = 0;
  for (const SymbolicEffects::OrderPoint& point : source.orderPoints) {
    if (point.acquires && point.access < end)
      handedOver = released;
    released = point.releases ? point.access : released;
  }
  for (size_t index = handedOver; index < end; ++index)
    if (const SymbolicAccess& access = source.accesses[index];
        isRequest(access) && access.access.isVolatile && access.access.rigour != Rigour::Counted)
      handedOver = index;
  return handedOver;
}

/// A store of one byte, and how many atomic or volatile accesses come before it.
struct Turn {
  SymbolicAccess byte;
  size_t place = 0;
};

std::vector<Turn> storesTo(const SymbolicAccess& byte, const SymbolicEffects& side,
                           const SymbolicEffects& source) {
  std::vector<Turn> turns;
  size_t place = 0;
  for (const SymbolicAccess& access : side.accesses) {
    if (access.kind == Kind::Store && holdsByteOf(access, byte))
      turns.push_back({access.part(distance(access, byte), 1), place});
    place += llvm::any_of(source.accesses, [&](const SymbolicAccess& wanted) {
      return isOrdering(wanted) && wanted.kind == access.kind && overlap(wanted, access);
    });
  }
  return turns;
}

void addSameStores(const SymbolicAccess& byte, const SymbolicEffects& source, const SymbolicEffects& target,
                   std::vector<Claim>& claims) {
  const std::vector<Turn> wanted = storesTo(byte, source, source), made = storesTo(byte, target, source);
  if (!std::ranges::equal(wanted, made, {}, &Turn::place, &Turn::place))
    return claims.push_back(plainFormClaim(byte.access.guard & ~byte.value.poison, othersFindOther));
  for (const auto& [inSource, inTarget] : llvm::zip(wanted, made)) {
    const SymbolicAccess &a = inSource.byte, &b = inTarget.byte;
    claims.push_back(plainFormClaim(a.access.guard ^ b.access.guard, othersFindOther));
    claims.push_back({.premise = a.access.guard & ~a.value.poison,
                      .expected = a.value.bits,
                      .actual = b.value.bits,
                      .obstacle = othersFindOther});
  }
}

bool isLoadToLds(const SymbolicAccess& access) {
  const auto* call = llvm::dyn_cast_if_present<llvm::IntrinsicInst>(access.instruction);
  return call && call->getCalledFunction()->isTargetIntrinsic() && access.kind == Kind::Store &&
         access.access.space == Space::Local && !access.isAtomic;
}

void keepLoadsToLdsInOrder(const SymbolicEffects& source, const SymbolicEffects& target,
                           std::vector<Claim>& claims) {
  const SymbolicAccess *latest = nullptr, *latestMade = nullptr;
  for (const SymbolicAccess& wanted : llvm::make_filter_range(source.accesses, isLoadToLds)) {
    const SymbolicAccess* next = nullptr;
    bool isMadeEarlier = false;
    for (const SymbolicAccess& made : target.accesses)
      if (made.kind == Kind::Store && overlap(made, wanted) && !next) {
        isMadeEarlier = latestMade && &made < latestMade;
        next = isMadeEarlier ? nullptr : &made;
      }
    if (isMadeEarlier)
      claims.push_back(plainFormClaim(wanted.access.guard & latest->access.guard,
                                      "loads straight to LDS may be made in another order"));
    if (next) {
      latest = &wanted;
      latestMade = next;
    }
  }
}

} // namespace

std::vector<Claim> handoverClaims(const SymbolicEffects& source, const SymbolicEffects& target) {
  std::vector<Claim> claims;
  for (const SymbolicAccess& store : llvm::ArrayRef(source.accesses).take_front(accessesHandedOver(source)))
    for (unsigned index = 0; isPlainStore(store) && index < store.access.bytes; ++index)
      addSameStores(store.part(index, 1), source, target, claims);
  keepLoadsToLdsInOrder(source, target, claims);
  return claims;
}

} // namespace wavecheck
