#pragma once

#include "support/json.h"
#include "verify/driver/decide.h"
#include "verify/driver/row.h"

// The JSON forms of docs/reference/formats.md, under the names that llvm::json looks for. Read with
// parseJson<T>.
namespace wavecheck {

llvm::json::Value toJSON(const Witness& witness);
llvm::json::Value toJSON(const ShownValue& value);
llvm::json::Value toJSON(const Counterexample& counterexample);
llvm::json::Value toJSON(const Result& result);
llvm::json::Value toJSON(const Row& row);
llvm::json::Value toJSON(const TraceLine& line);
llvm::json::Value toJSON(const Replay& replay);

bool fromJSON(const llvm::json::Value& json, Verdict& verdict, llvm::json::Path path);
bool fromJSON(const llvm::json::Value& json, Witness& witness, llvm::json::Path path);
bool fromJSON(const llvm::json::Value& json, ShownValue& value, llvm::json::Path path);
bool fromJSON(const llvm::json::Value& json, Counterexample& counterexample, llvm::json::Path path);
bool fromJSON(const llvm::json::Value& json, Result& result, llvm::json::Path path);
bool fromJSON(const llvm::json::Value& json, Row& row, llvm::json::Path path);
bool fromJSON(const llvm::json::Value& json, TraceLine& line, llvm::json::Path path);

} // namespace wavecheck
