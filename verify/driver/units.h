#pragma once

#include "codegen/compile/optimizer.h"
#include "codegen/compile/program.h"
#include "verify/driver/decide.h"
#include "verify/driver/row.h"

#include <functional>

namespace wavecheck {

/// What opt does to a unit.
struct OptRuns {
  Optimizer program;
  std::vector<LlcFlags> earlier; ///< The runs that make the unit's source of its file.
  bool isLast = false;           ///< The unit's own flags are opt's too, and no code is made.
};

/// One file under one configuration, which is compiled once.
struct Unit {
  std::string path;
  LlcFlags flags;
  unsigned runLine = 0;                     ///< Where the flags come from, if from the file.
  std::shared_ptr<const std::string> bytes; ///< Set for what cannot be read twice, such as a pipe.
  std::optional<Compiler> clang; ///< Set for a source file. `flags` are then those of clang's backend.
  /// The words that name this unit on a command line, where its flags and its path do not.
  std::vector<std::string> invocation;
  std::optional<OptRuns> opt;

  /// Its flags, or the pipeline of its RUN line if that has opt in it.
  std::string describeFlags() const;
  /// Its IR or MIR. Throws InputError.
  std::string read() const;
  /// What makes its code: its own clang, unless the user has chosen an llc.
  Compiler backend(const Compiler& chosen) const;
  /// Its IR, to be compiled by that backend, or to be held against `code`. Throws InputError.
  Program program(const Compiler& chosen, const std::optional<InputFile>& code) const;
  /// The functions of that program which are checked when the user names none.
  std::vector<const llvm::Function*> mainFunctions(const Program& program) const;
};

struct VerifyOptions {
  Compiler compiler;
  CheckOptions check;
  std::optional<InputFile> code;      ///< Checked in place of the compiler's.
  std::vector<std::string> functions; ///< Empty for each unit's main functions.
  unsigned jobs = 1;
  bool wantCode = false;     ///< Whether to call UnitListener::compiled.
  bool wantListings = false; ///< Whether every row has its source and assembly.
  bool allFunctions = false; ///< Whether functions other than the main ones are checked too.
  bool eachPass = false;     ///< Whether a fault's row names the first wrong pass.
  std::string claimFolder;   ///< See RowWork.
};

/// Hears of units and functions in their order, whatever the number of jobs.
class UnitListener {
public:
  virtual ~UnitListener() = default;
  virtual void compiled(const Unit& /*unit*/, const std::string& /*code*/) {}
  /// No kernel calls this function, so it gets no row.
  virtual void leftOut(const Unit& /*unit*/, const std::string& /*function*/) {}
  /// The compiler deleted this function, as it was free to, so it gets no row.
  virtual void removed(const Unit& /*unit*/, const std::string& /*function*/) {}
  virtual void checked(const Unit& unit, Row row) = 0;
  /// The unit gives no more rows. `flagsAtFault` tells a flag that is not taken from a bad file.
  virtual void refused(const Unit& unit, const std::string& cause, bool flagsAtFault) = 0;
};

/// Checks every function of every unit in worker processes.
void verifyUnits(const std::vector<Unit>& units, const VerifyOptions& options, UnitListener& listener);

} // namespace wavecheck
