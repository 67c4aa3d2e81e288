#pragma once

#include "fuzzers/dice.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace wavecheck::programs {

struct Construct;
struct Step;
using Block = std::vector<Step>;

/// One statement. The seed decides its types and operands, so it stays the same when others come and go.
struct Step {
  const Construct* construct = nullptr; ///< If null, the writer chooses one that fits.
  uint32_t seed = 0;
  std::vector<Block> blocks; ///< The statements inside it. The writer adds those that are missing.
};

/// A program as a tree of statements. Every tree gives a correct program, since the writer leaves out what
/// does not fit. So programs are mutated and shrunk in this form.
struct Recipe {
  uint32_t seed = 0; ///< Decides the kind of function, its variables and its attributes.
  Block body;
  /// What the seeds turned out to mean, such as the kinds of memory. The writer sets these.
  std::set<std::string> traits;

  static Recipe fresh(Dice& dice);
  /// Nothing if `text` is not what `text()` gives.
  static std::optional<Recipe> read(std::string_view text);
  /// Such as `7 if:12(load:5|store:9) add:3`.
  std::string text() const;

  size_t size() const;
  /// The names of its constructs, sorted, each once.
  std::vector<std::string> constructs() const;
};

/// Adds, drops, changes or wraps a few statements, or takes some from `donor`.
Recipe mutated(Recipe recipe, const Recipe& donor, Dice& dice);

/// Drops and unwraps statements for as long as `fails` holds of what is left. `fails` may prune its argument.
Recipe shrunk(Recipe recipe, llvm::function_ref<bool(Recipe&)> fails);

} // namespace wavecheck::programs
