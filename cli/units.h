#pragma once

#include "cli/command.h"
#include "verify/driver/units.h"

namespace wavecheck {

class Arguments;

constexpr Option optOption = {"opt", "PATH", "Run this opt on the IR, and check the IR that it gives"};

/// Whether a command can hold IR against the IR that opt makes of it.
enum class TakesOpt : bool { No, Yes };

struct UnitList {
  std::vector<Unit> units;
  bool missedFiles = false;           ///< Some could not be read, and standard error has been told.
  std::vector<InputProblem> problems; ///< Which, and why.
  size_t unusedRunLines = 0;
};

/// The files that the operands name, or standard input, each under the command line's flags or with
/// --run-lines under each of its RUN lines; and the jobs of a compiler's command line. Says on standard error
/// what it cannot use. Throws InputError, also if an option would overwrite one of these files.
UnitList listUnits(const Arguments& arguments, const Compiler& compiler, TakesOpt takesOpt = TakesOpt::No);

/// The one unit of the compiler's command line, or else of the first operand. Throws InputError.
Unit soleUnit(const Arguments& arguments, const Compiler& compiler);

/// From --require. Throws InputError.
std::optional<Verdict> requiredVerdict(const Arguments& arguments);
/// The same option's least percentage of blocks and of stores that tests must run.
unsigned requiredShare(const Arguments& arguments);

/// From the compiler's and the check's options, --function and -j.
VerifyOptions verifyOptions(const Arguments& arguments);

/// Says so, and returns true, if wavecheck itself failed on the row's function.
bool noteCheckerFailure(const Row& row);

/// Says why a unit was refused. Returns whether that is bad input, which a RUN line that cannot be used is
/// not.
bool noteRefusal(const Unit& unit, const std::string& cause, bool flagsAtFault);

} // namespace wavecheck
