#pragma once

#include "verify/proving/symbolic_effects.h"

// Other waves may write the place of an atomic between two accesses that one lane makes to it. Both sides are
// shown the same such writes, so that code cannot pass by working out one access's value from another's.
namespace wavecheck {

/// Those writes are read from memory this far away, where there may be anything.
Term laterMemory(Graph& graph);

/// Whether the source loads the place of `atomic` and then makes an atomic there.
bool followsLoad(const SymbolicAccess& atomic, const SymbolicEffects& source);

/// Whether an atomic of the target is one try of a loop that starts from a wrong guess.
bool isTry(const SymbolicAccess& atomic, const SymbolicEffects& target);

/// What `load` finds if it follows atomics of its side. `value` is what it would find with no other wave.
Term afterInterference(Term value, const SymbolicAccess& load, const SymbolicEffects& side);

/// The same for bytes that the side has accessed before. They may have changed since if the load is volatile
/// or atomic, or if an acquire lies between two loads.
Term afterEarlierAccesses(Term value, const SymbolicAccess& load, const SymbolicEffects& side);

/// The same for bytes that the side may have accessed before through another pointer.
Term afterOtherPointers(Term value, const SymbolicAccess& load, const SymbolicEffects& side);

/// The same for bytes that an unknown callee may have written.
Term afterCalls(Term value, const SymbolicAccess& load, const SymbolicEffects& side);

} // namespace wavecheck
