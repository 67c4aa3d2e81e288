#pragma once

#include "verify/driver/row.h"

namespace wavecheck {

/// One line on standard error that is overwritten as work goes on. It shows only on a terminal.
class ProgressLine {
public:
  ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ~ProgressLine() { clear(); }

  void show(const std::string& text);
  /// Call it before writing anything else.
  void clear();

private:
  bool enabled_;
  bool shown_ = false;
};

/// Writes a verdict's name to standard output, padded to a column, and coloured on a terminal.
void printVerdict(Verdict verdict);

/// Writes a function's line, and below it the details of a difference or the lines that never ran.
void printRow(const Row& row, std::optional<Verdict> before = std::nullopt, bool wholeListing = false);

} // namespace wavecheck
