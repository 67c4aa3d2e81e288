#pragma once

#include "codegen/compile/llc_flags.h"

namespace wavecheck {

/// One RUN line of a lit test, with the lines that continue it.
struct RunLine {
  unsigned line = 0;
  /// The flags with which it runs llc or opt, without those that only name outputs. Flags that
  /// stop llc early are still here: see carryOnToCode.
  LlcFlags flags;
  bool isOpt = false;
  /// The flags of each opt that the test goes through first, by pipes or by files that earlier lines wrote.
  std::vector<LlcFlags> earlier;
  std::string problem; ///< Why the line cannot be used, or nothing.
};

/// Reads RUN lines as text; no shell ever sees them. Each llc or opt in a line gives an entry.
std::vector<RunLine> readRunLines(std::string_view text);

} // namespace wavecheck
