#pragma once

#include "superopt/code/slice.h"

namespace wavecheck::superopt {

/// Instructions that compute a slice's result. They name stand-in registers, so one recipe serves every slice
/// with the same key.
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

/// Calls `rename` for each register that an instruction names, and puts the answer in its place.
std::string renameRegisters(std::string_view instruction, llvm::function_ref<Register(Register)> rename);

/// One change to a function, as people see it.
struct Rewrite {
  std::vector<std::string> before;
  std::vector<std::string> after;
  Cost saving;
};

struct Placement {
  Listing listing;
  Rewrite rewrite;
  /// The ids of the lines in `rewrite`.
  std::vector<unsigned> removed, added;
};

/// Puts a recipe in place of the lines that it makes needless. Nothing if no registers are free for it, or
/// the function would not be cheaper once hazards are guarded.
std::optional<Placement> place(const Dataflow& flow, const Slice& slice, const Recipe& recipe);

} // namespace wavecheck::superopt
