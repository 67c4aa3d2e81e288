#pragma once

#include "codegen/compile/llc_flags.h"

namespace wavecheck {

/// One RUN line of a lit test, with the lines that continue it.
struct RunLine {
  unsigned line = 0;
  /// The flags with which it runs llc on the test itself, without those that only name outputs. Flags that
  /// stop llc early are still here: see carryOnToCode.
  LlcFlags flags;
  std::string problem; ///< Why the line cannot be used, or nothing.
};

/// Reads RUN lines as text; no shell ever sees them. A line that runs llc twice gives two entries.
std::vector<RunLine> readRunLines(std::string_view text);

} // namespace wavecheck
