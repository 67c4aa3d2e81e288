#pragma once

#include "verify/proving/symbolic_effects.h"

// The compiler may have one lane make an atomic operation for its whole wave, and work out what each of the
// others would have found. A proof follows one lane, so the source is put into that form too. It is one of
// the source's behaviours: the lanes take their turns in order, with no other wave in between.
namespace wavecheck {

/// Lanes take turns at an atomic, so each finds another value at one address. Each therefore reads memory
/// this far away. A proof may take it as zero in the lane that it follows, but knows nothing of it in the
/// others.
Term offsetOfTurn(Graph& graph);

/// Whether a lane's rank among the active ones decides if it makes the access, and that is an atomic.
bool isElected(const SymbolicAccess& access);
/// The lanes for which an access is made: with an elected one, also those that are passed over.
Term lanesServedBy(const SymbolicAccess& access);

/// For each of a side's atomic operations, whether it is elected.
std::vector<bool> electedAtomics(const SymbolicEffects& side);

/// Has the source's first lane make those atomics that the target elects a lane for, where that gives the
/// same results. It does not for sums of floats.
void electLanes(SymbolicEffects& source, std::vector<bool> elected);

} // namespace wavecheck
