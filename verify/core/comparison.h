#pragma once

#include "semantics/state/effects.h"

#include <optional>

namespace wavecheck {

/// A named input or output, as people see it.
struct Described {
  std::string name; ///< `%a` or `result`.
  std::string type;
  std::vector<Term> elements;
  std::vector<std::optional<Format>> formats; ///< For each element, if it is a float.
};

/// One side's result. The two sides' elements correspond one to one, in order and in width.
struct Outcome {
  Described result;
  std::vector<Term> poison; ///< One bit for each element. Empty means none.

  /// A register that must come back unchanged, in the lanes of `where`.
  struct Preserved {
    std::string name;
    Term before;
    Term after;
    Term where;
  };
  std::vector<Preserved> preserved;
};

/// A line of the target's machine code, for counting what ran.
struct CodeLine {
  unsigned line = 0;
  std::string_view text;
  bool startsBlock = false;
  bool stores = false;
};

/// Two programs on the same inputs, of which the target should refine the source. Each run may be asked for
/// several times, and throws Unsupported for what it cannot model.
class Comparison {
public:
  virtual ~Comparison() = default;
  virtual const Launch& launch() const = 0;
  /// The arguments as the source sees them, over inputs named `%a`, or `%a[0]` for elements.
  virtual const std::vector<Described>& arguments() const = 0;
  virtual Outcome runSource(Effects& effects) = 0;
  virtual Outcome runTarget(Effects& effects) = 0;
  /// Every line that the target can reach, if it is machine code.
  virtual std::vector<CodeLine> targetLines() const { return {}; }
  /// Whether a loop of the target around an atomic keeps more from one try to the next than what it found.
  virtual bool remembersTries(bool /*sourceHasLoop*/) const { return false; }
};

} // namespace wavecheck
