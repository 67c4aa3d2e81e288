#pragma once

#include "codegen/compile/compiler.h"
#include "verify/driver/decide.h"
#include "verify/driver/row.h"

#include <functional>

namespace wavecheck {

/// One file under one configuration, which is compiled once.
struct Unit {
  std::string path;
  LlcFlags flags;
  unsigned runLine = 0;                     ///< Where the flags come from, if from the file.
  std::shared_ptr<const std::string> bytes; ///< Set for what cannot be read twice, such as a pipe.

  std::string read() const; ///< Throws InputError.
};

struct VerifyOptions {
  Compiler compiler;
  CheckOptions check;
  std::optional<InputFile> code;      ///< Checked in place of the compiler's.
  std::vector<std::string> functions; ///< Empty for all.
  unsigned jobs = 1;
  bool wantCode = false;     ///< Whether to call UnitListener::compiled.
  bool wantListings = false; ///< Whether every row has its source and assembly.
};

/// Hears of units and functions in their order, whatever the number of jobs.
class UnitListener {
public:
  virtual ~UnitListener() = default;
  virtual void compiled(const Unit& /*unit*/, const std::string& /*code*/) {}
  /// The compiler emitted no code for this function, so it gets no row.
  virtual void removed(const Unit& /*unit*/, const std::string& /*function*/) {}
  virtual void checked(const Unit& unit, Row row) = 0;
  /// The unit gives no more rows. `flagsAtFault` tells a flag that is not taken from a bad file.
  virtual void refused(const Unit& unit, const std::string& cause, bool flagsAtFault) = 0;
};

/// Checks every function of every unit in worker processes.
void verifyUnits(const std::vector<Unit>& units, const VerifyOptions& options, UnitListener& listener);

} // namespace wavecheck
