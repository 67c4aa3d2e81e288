#pragma once

#include "reports/finding.h"

#include <llvm/Support/JSON.h>

// What the commands that list findings have in common.
namespace wavecheck {

/// Adds `cause`, `known` and, for a known cause with a public report, `cause_link`.
void addCause(llvm::json::Object& object, const std::string& cause);

/// As in `known cause NAME: URL`, or `new cause NAME`.
std::string describeCause(const std::string& cause);

/// Names each damaged file, and sets `missedAny` if there is one. It costs only its own finding or less.
std::vector<Finding> loadFindings(const std::vector<std::string>& paths, bool& missedAny);

} // namespace wavecheck
