#pragma once

#include "superopt/code/slice.h"

namespace wavecheck::superopt {

/// Instructions that compute a slice's result. They name stand-in registers, so one recipe serves every slice
/// with the same key. With no instructions, it says that its one value is the result.
struct Recipe {
  std::vector<std::string> instructions;
  Slice::ValueSet used = 0;
};

/// The stand-ins.
Register resultStandIn(const Slice& slice);
Register valueStandIn(const Slice& slice, size_t value);
Register temporaryStandIn(const Slice& slice, Kind kind, unsigned index);

/// What a recipe leaves as the result. Nothing if it changes bits that must stay, or rests on a disputed
/// fact.
Term resultOf(const Slice& slice, const Recipe& recipe);

} // namespace wavecheck::superopt
