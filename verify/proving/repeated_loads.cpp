#include "verify/proving/repeated_loads.h"

#include "verify/proving/access_order.h"

#include <map>
#include <set>

namespace wavecheck {
namespace {

using Loads = std::set<const SymbolicAccess*>;
using Byte = std::pair<unsigned, int64_t>; ///< A base and an offset.

Byte byteOf(const SymbolicAccess& load, unsigned index) {
  return {load.at.base.id(), load.at.offset + index};
}

std::map<Byte, Loads> loadsByByte(const SymbolicEffects& side, bool atomicsToo) {
  std::map<Byte, Loads> loads;
  for (const SymbolicAccess& load : side.accesses)
    if (load.kind == SymbolicAccess::Kind::Load && !load.surelyOwn && !load.inSegment &&
        (atomicsToo || !load.isAtomic))
      for (unsigned index = 0; index < load.access.bytes; ++index)
        loads[byteOf(load, index)].insert(&load);
  return loads;
}

Term countOf(Graph& graph, const Loads& loads) {
  Term count = graph.constant(16, 0);
  for (const SymbolicAccess* load : loads)
    count = count + zext(load->access.guard, 16);
  return count;
}

} // namespace

std::vector<Claim> repeatedLoadClaims(const SymbolicEffects& source, const SymbolicEffects& target) {
  std::map<Byte, Loads> wanted = loadsByByte(source, /*atomicsToo=*/true),
                        made = loadsByByte(target, /*atomicsToo=*/false);
  std::vector<Claim> claims;
  for (const SymbolicAccess& load : source.accesses) {
    if (load.kind != SymbolicAccess::Kind::Load || load.isAtomic || load.access.isVolatile || !isShared(load))
      continue;
    const bool isUnordered = load.access.rigour == Rigour::Relaxed;
    Loads parts;
    for (unsigned index = 0; index < load.access.bytes; ++index) {
      const Loads &allowed = wanted[byteOf(load, index)], &here = made[byteOf(load, index)];
      const Loads before = parts;
      if (!isUnordered)
        parts.clear();
      parts.insert(here.begin(), here.end());
      if (parts == before || parts.size() <= allowed.size())
        continue;
      Graph& graph = load.flat.graph();
      claims.push_back(plainFormClaim(load.access.guard & ugt(countOf(graph, parts), countOf(graph, allowed)),
                                      "a load may be repeated, or an unordered one made in parts"));
    }
  }
  return claims;
}

} // namespace wavecheck
