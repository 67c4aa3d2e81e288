#pragma once

#include "reports/store.h"
#include "verify/driver/result_json.h"

// The stored forms of docs/using/findings.md. A finding's IR and assembly are in files of their own, not in
// its JSON.
namespace wavecheck {

llvm::json::Value toJSON(const Observation& observation);
llvm::json::Value toJSON(const Blame& blame);
llvm::json::Value toJSON(const Finding& finding);
llvm::json::Value toJSON(const Mark& mark);
llvm::json::Value toJSON(const RunProgress& progress);
llvm::json::Value toJSON(const Reproducer& reproducer); ///< Without its IR.

bool fromJSON(const llvm::json::Value& json, Observation& observation, llvm::json::Path path);
bool fromJSON(const llvm::json::Value& json, Blame& blame, llvm::json::Path path);
bool fromJSON(const llvm::json::Value& json, Finding& finding, llvm::json::Path path);
bool fromJSON(const llvm::json::Value& json, Mark& mark, llvm::json::Path path);
bool fromJSON(const llvm::json::Value& json, RunProgress& progress, llvm::json::Path path);
bool fromJSON(const llvm::json::Value& json, Reproducer& reproducer, llvm::json::Path path);

} // namespace wavecheck
