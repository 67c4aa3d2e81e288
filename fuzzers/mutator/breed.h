#pragma once

#include "codegen/target/target.h"
#include "fuzzers/dice.h"

#include <climits>
#include <functional>
#include <string>
#include <vector>

namespace llvm {
class Function;
} // namespace llvm

namespace wavecheck {

struct Breeding {
  /// Modules whose functions are mutated and crossed. What is not valid IR is ignored.
  std::vector<std::string_view> parents;
  unsigned functions = 32;
  unsigned instructions = UINT_MAX; ///< No function is added to a module of this size.
  unsigned freshPercent = 55;       ///< The share of functions that are generated from nothing.
  /// If set, only functions that pass are kept.
  std::function<bool(const llvm::Function&)> wanted;
};

/// A valid module of new functions for `target`, all different, named `@f0` and up. Each has its own copy of
/// the callees and variables that it needs.
std::string breed(const Breeding& breeding, const Target& target, Dice& dice);

} // namespace wavecheck
