#pragma once

#include "superopt/search/optimizer.h"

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
/// The same with the patch, as a worker sends it.
llvm::json::Value toMessage(const Entry& entry);
bool fromJSON(const llvm::json::Value& json, Entry& entry, llvm::json::Path path);

} // namespace wavecheck::superopt
