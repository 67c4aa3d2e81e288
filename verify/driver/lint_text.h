#pragma once

#include "support/json.h"
#include "verify/driver/row.h"
#include "verify/static/fault.h"

// The static checks' faults and advice, for programs and for people.
namespace wavecheck {

/// The row's own fields, with `faults` and `advice`.
llvm::json::Value lintAsJson(const Row& row, const StaticReport& report);

/// A paragraph for each fault, and then a line for each piece of advice.
std::string lintAsText(const StaticReport& report);

} // namespace wavecheck
