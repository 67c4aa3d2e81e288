#pragma once

#include "codegen/compile/compiler.h"
#include "superopt/report/entry.h"
#include "verify/driver/units.h"

namespace wavecheck::superopt {

struct ImproveOptions {
  Options search; ///< Its threads are the cores to use.
  Compiler compiler;
  std::optional<Compiler> newer;      ///< The report says whether this one misses each pattern too.
  std::optional<InputFile> code;      ///< Improved in place of the compiler's.
  std::vector<std::string> functions; ///< Empty for all.
  std::vector<Register> results;      ///< For assembly that has no IR.
};

/// Whether a unit is assembly with no IR, as its name tells.
bool isAssembly(const Unit& unit);

/// Hears of units and functions in their order, whatever the number of jobs.
struct ImproveListener {
  std::function<void(const Unit&, const Entry&)> improved;
  std::function<void(const Unit&, const std::string& cause)> refused;
  /// If set, it gets each unit's code before its functions, and the target of one of them. It may throw
  /// InputError.
  std::function<void(const std::string& code, const Target&)> compiled;
};

/// Improves functions in worker processes, each of which searches a slice once for all its units.
void improveUnits(llvm::ArrayRef<Unit> units, const ImproveOptions& options, const ImproveListener& listener);

} // namespace wavecheck::superopt
