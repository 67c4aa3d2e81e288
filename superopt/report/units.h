#pragma once

#include "codegen/compile/compiler.h"
#include "superopt/search/optimizer.h"
#include "verify/driver/units.h"

#include <llvm/Support/JSON.h>

namespace wavecheck::superopt {

/// What became of one function: a line of `wavecheck superopt`.
struct Entry {
  std::string file;
  std::string function;
  std::string mcpu;
  std::string flags;
  std::optional<Improvement> improvement; ///< Missing if there was no search.
  std::string reason;                     ///< Why not.
  double seconds = 0;
};

llvm::json::Value toJSON(const Entry& entry);
bool fromJSON(const llvm::json::Value& json, Entry& entry, llvm::json::Path path);

struct ImproveOptions {
  Options search; ///< Its threads are the cores to use.
  Compiler compiler;
  std::optional<InputFile> code;      ///< Improved in place of the compiler's.
  std::vector<std::string> functions; ///< Empty for all.
  std::vector<Register> results;      ///< For assembly that has no IR.
};

/// Whether a unit is assembly with no IR, as its name tells.
bool isAssembly(const Unit& unit);
InputFile inputOf(const Unit& unit);

/// Improves the functions of one unit in worker processes, and tells of them in order. Throws InputError.
void improveUnit(const Unit& unit, const ImproveOptions& options, const std::function<void(Entry)>& done);

} // namespace wavecheck::superopt
