#pragma once

#include "verify/batch.h"

namespace wavecheck {

class Arguments;

struct UnitList {
  std::vector<Unit> units;
  bool missedFiles = false; ///< Some could not be read, and standard error has been told.
};

/// The files that the operands name, or standard input, each under the command line's flags or with
/// --run-lines under each of its RUN lines. Says on standard error what it cannot use. Throws InputError.
UnitList listUnits(const Arguments& arguments, const Compiler& compiler);

/// From --require. Throws InputError.
std::optional<Verdict> requiredVerdict(const Arguments& arguments);

void noteUnusedRunLine(const std::string& path, unsigned line, const std::string& why);

} // namespace wavecheck
