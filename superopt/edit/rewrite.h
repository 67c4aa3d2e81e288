#pragma once

#include "codegen/read/assembly.h"
#include "codegen/target/target.h"
#include "superopt/code/cost.h"

namespace wavecheck::superopt {

/// One change to a function, as people see it.
struct Rewrite {
  std::vector<std::string> before;
  std::vector<std::string> after;
  Cost saving;
  unsigned loopDepth = 0;
  /// It uses a freedom of the source, so the whole function was proved with it, and not the change alone.
  bool needsSource = false;
  /// What two changes share if they are one missed optimization: the kinds of instruction that go and that
  /// come, in no order, under one name for all generations. Registers, numbers and the predicates of
  /// comparisons are left out, and so are moves unless only they go.
  std::string pattern;
  std::string title; ///< The same in the order of the code, and with its own names.
};

/// Sets its pattern and its title.
void namePattern(Rewrite& rewrite, const Target& target);

bool movesConstant(const Instruction& instruction);

} // namespace wavecheck::superopt
