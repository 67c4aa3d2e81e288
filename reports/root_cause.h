#pragma once

#include "codegen/compile/compiler.h"
#include "reports/finding.h"

namespace wavecheck {

/// What tells one bug from another, taken from a reduced fault so that it does not depend on how the bug was
/// met.
struct RootCause {
  Verdict verdict = Verdict::Miscompile;
  bool globalISel = false;
  std::string pass;
  /// The first processor of a fixed list on which it fails too: one function can meet two bugs in two
  /// generations.
  std::string processor;
  std::string symptom; ///< Such as `wrong sign of zero`, or a crash's message.
  /// The operations that do the work, with their types. Those that only move or narrow values are left out or
  /// merged, since there are many ways to write them.
  std::vector<std::string> operations;
  std::string subject; ///< The last of them, as one word.

  std::string key() const;
  std::string id() const;
  std::string title() const;
};

RootCause rootCauseOf(const Fault& reduced, const std::string& pass, const Compiler& compiler);

} // namespace wavecheck
