#include "verify/proving/own_volatiles.h"

#include <map>

namespace wavecheck {

std::vector<Claim> ownVolatileClaims(const SymbolicEffects& source, const SymbolicEffects& target) {
  struct Need {
    Term guard;
    int64_t bytes = 0;
  };
  std::map<std::pair<SymbolicAccess::Kind, unsigned>, Need> needs;
  for (const SymbolicAccess& wanted : source.accesses)
    if (const Access& access = wanted.access;
        wanted.surelyOwn && access.isVolatile && access.rigour == Rigour::Volatile)
      needs.try_emplace({wanted.kind, access.guard.id()}, Need{access.guard}).first->second.bytes +=
          access.bytes;

  std::vector<Claim> claims;
  for (const auto& [key, need] : needs) {
    int64_t missing = need.bytes;
    Term others = need.guard.graph().constant(32, 0);
    for (const SymbolicAccess& made : target.accesses) {
      if (made.kind != key.first || !(made.surelyOwn || made.mayBeOwn))
        continue;
      if (implies(need.guard, made.access.guard))
        missing -= made.access.bytes;
      else
        others = others + ite(made.access.guard, others.like(made.access.bytes), 0);
    }
    if (missing > 0)
      claims.push_back(plainFormClaim(need.guard & ult(others, missing),
                                      "a volatile access to an alloca or an LDS variable may be missing"));
  }
  return claims;
}

} // namespace wavecheck
