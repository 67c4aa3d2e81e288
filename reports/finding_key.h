#pragma once

#include "codegen/compile/compiler.h"
#include "reports/finding.h"

namespace wavecheck {

/// One processor for each family of lowerings. The commonest come first, so that few are tried.
inline constexpr const char* referenceProcessors[] = {"gfx900", "gfx1100", "gfx700",  "gfx906",
                                                      "gfx803", "gfx1030", "gfx1200", "gfx950"};

/// What a finding's id is made from. It is taken from a reduced fault, so that it does not depend on how the
/// bug was met. One cause may have many keys.
struct FindingKey {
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
  /// Set only to keep a finding apart from one with another cause and an otherwise equal key.
  std::string cause;

  std::string text() const;
  std::string id() const;
};

FindingKey keyOf(const Fault& reduced, const std::string& pass, const Compiler& compiler);

} // namespace wavecheck
