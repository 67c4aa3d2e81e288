#pragma once

#include "support/json.h"
#include "verify/driver/row.h"
#include "verify/static/waits/waits.h"

// A report's hazards and advice, for programs and for people.
namespace wavecheck {

/// The row's own fields, with `hazards` and `advice`. `code` may be null if the report has neither.
llvm::json::Value waitsAsJson(const Row& row, const WaitReport& report, const MachineFunction* code);

/// Each hazard as the instructions from the operation to the use, and then a line for each piece of advice.
std::string waitsAsText(const WaitReport& report, const MachineFunction& code);

} // namespace wavecheck
