#pragma once

#include "semantics/state/effects.h"

namespace wavecheck {

/// An access through a buffer descriptor, as buffer instructions and buffer intrinsics both state it.
struct BufferAccess {
  unsigned generation = 9; ///< 6 to 12, or 13 for gfx1250: what is in range differs.
  Term descriptor;         ///< 128 bits.
  Term index;              ///< Missing for a raw access. This and the offsets are 32 bits wide.
  Term offset;             ///< The lane's offset plus the instruction's.
  Term scalarOffset;       ///< Missing means 0.
  unsigned bytes = 4;
  Term guard;
  bool isScalar = false; ///< s_buffer_load, which has a range rule of its own and only `offset`.
  bool isVolatile = false;
  Hint element; ///< As in Access.
  unsigned elementBytes = 4;
  Rigour rigour = Rigour::Volatile;
  bool invariant = false;
  int object = -1;
  bool noAlias = false;
  unsigned neededAlignment = 1; ///< It counts only where the descriptor wraps a pointer.
};

/// Whether vector instructions reach memory through a descriptor at all, and do so without swizzling.
Term isPlainBuffer(Term descriptor, unsigned generation);
/// Whether some of the bytes from `from` to before `to`, which are offsets too, are in range and some are
/// not.
Term straddlesEnd(const BufferAccess& access, Term from, Term to);
/// An offset of a scalar load of `bytes`, without the low bits that the hardware ignores.
Term alignedForScalarLoad(Term offset, unsigned bytes);

// Each dword of a load or store is checked against the buffer's size on its own, and an atomic as a whole.
// What is out of range reads as zero and is not written. Descriptors are taken to be unswizzled, and one that
// is known not to be is Unsupported.
Bytes loadBuffer(Effects& effects, const BufferAccess& access);
void storeBuffer(Effects& effects, const BufferAccess& access, Bytes value);
Term atomicBuffer(Effects& effects, const BufferAccess& access, const std::function<Term(Term old)>& update);

} // namespace wavecheck
