#pragma once

#include "codegen/target/target.h"
#include "fuzzers/programs/recipe.h"

#include <functional>
#include <memory>

namespace llvm {
class LLVMContext;
class Module;
} // namespace llvm

namespace wavecheck::programs {

/// The first release that reads all that programs are made of.
constexpr unsigned firstRelease = 22;

/// How to fill what a recipe leaves open.
struct Growth {
  Dice& dice;
  unsigned steps = 0; ///< How many statements may be added inside others.
  /// If set, the percentage of its usual weight that a construct has.
  std::function<unsigned(const Construct&)> percentFor;
};

/// A module with the program as `@f`, and its callees and variables. `recipe` becomes exactly what was
/// written, and gives the same program again. Throws std::logic_error if a construct is not valid IR.
std::unique_ptr<llvm::Module> writeProgram(Recipe& recipe, const Target& target, const Growth& growth,
                                           llvm::LLVMContext& context);

} // namespace wavecheck::programs
