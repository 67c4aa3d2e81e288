#include "verify/proving/interference.h"

namespace wavecheck {
namespace {

using Kind = SymbolicAccess::Kind;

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

Term afterInterference(Term value, const SymbolicAccess& load, const SymbolicEffects& side) {
  constexpr unsigned addressBits = 48;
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
    Term writes = graph.constant(64 - addressBits, 0);
    for (const SymbolicAccess& store : side.accesses)
      if (store.kind == Kind::Store && (store.isAtomic || (load.isAtomic && wanted.storesAtomically)) &&
          holdsByteOf(store, byte))
        writes = writes + zext(given(load.access.guard, store.access.guard), writes.width());
    const Term away =
        laterMemory(graph) +
        concat(writes, graph.constant(addressBits, load.isAtomic ? 0 : uint64_t{1} << (addressBits - 1)));
    changes.push_back(
        ite(eq(writes, 0), 0,
            graph.make(Op::InitialByte, 8, {byte.flat + away}, load.access.space == Space::Flat)));
  }
  return value ^ join(changes);
}

} // namespace wavecheck
