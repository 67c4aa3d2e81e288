#pragma once

#include "semantics/state/launch.h"

// On gfx1250 each lane's private memory has flat addresses of its own: a base for the wave, the lane's number
// in bits 56:52, and the private address (CDNA 5 guide, 10.2). The rest of the model keeps private memory in
// one aperture for all lanes, so a flat address is moved there on its way to memory.
namespace wavecheck::flat_scratch {

/// FLAT_SCRATCH_BASE, as 64 bits.
Term base(Graph& graph);
/// Whether a flat address lies in any lane's private memory.
Term holds(Term address);
/// Whether it lies outside, but so near that a constant offset may lead to it from inside.
Term borders(Term address);
Term toFlat(Term privateAddress);
Term toPrivate(Term address);
/// The address that the model's memory knows it by.
Term inModel(const Launch& launch, Term address);

/// Adds to a launch's precondition that no aperture lies among these addresses.
void reserve(Launch& launch);
bool isReserved(const Launch& launch);
/// What `base` is in tests, and what is added for each lane.
constexpr uint64_t testedBase = 0x2000'0123'4567'0000, laneStride = uint64_t{1} << 52;

} // namespace wavecheck::flat_scratch
