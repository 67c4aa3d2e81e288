#pragma once

#include "semantics/term/traverse.h"
#include "support/bits.h"
#include "verify/testing/plan.h"

// What batches of waves and whole groups both need to know of a step's values.

namespace wavecheck {

/// Up to 64 bits of one entry of a slot. A missing slot holds zeros.
inline uint64_t bitsAt(const Evaluator& evaluator, const Slot& slot, size_t entry, unsigned low,
                       unsigned count) {
  if (!slot)
    return 0;
  const auto word = [&](unsigned index) -> uint64_t {
    return evaluator.plane(slot.column.planes[index])[entry];
  };
  uint64_t bits = word(low / 32) >> low % 32;
  for (unsigned done = 32 - low % 32; done < count; done += 32)
    bits |= word((low + done) / 32) << done;
  return bits & lowMask(count);
}

/// Pieces arrive lowest first, so the one that starts a word also clears it.
inline void setBitsAt(Evaluator& evaluator, const Slot& slot, size_t entry, unsigned low, unsigned count,
                      uint64_t bits) {
  if (!slot)
    return;
  const auto word = [&](unsigned index) -> uint32_t& {
    return evaluator.plane(slot.column.planes[index])[entry];
  };
  bits &= lowMask(count);
  uint32_t& first = word(low / 32);
  first = (low % 32 == 0 ? 0 : first) | uint32_t(bits) << low % 32;
  for (unsigned done = 32 - low % 32; done < count; done += 32)
    word((low + done) / 32) = uint32_t(bits >> done);
}

/// Which of a wave's `waiting` lanes make an atomic operation next. Lanes go in order, but all those that
/// touch different words go together. `first` is the wave's first entry in `addresses`.
uint64_t nextAtomicLanes(const Evaluator& evaluator, const Column& addresses, size_t first, uint64_t waiting,
                         bool backwards = false);

/// For each variable that goes round a loop, the terms that give it its values. A first value may be missing.
TermMap<std::vector<Term>> originsInLoops(llvm::ArrayRef<Step> steps);

/// The format of the floats that a step of the source stores, if it stores floats.
std::optional<Format> storedFormat(const Step& step);
/// A store's access, with the type of its elements if they are floats.
Access typedAccess(const Step& store);

} // namespace wavecheck
