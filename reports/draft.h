#pragma once

#include "reports/finding.h"

namespace wavecheck {

/// A report for LLVM's tracker, in Markdown.
std::string issueDraft(const Finding& finding);

/// A test in the style of llvm/test/CodeGen/AMDGPU that records the fault.
std::string litTest(const Finding& finding);

/// A shell command that holds the reduced IR and compiles it with plain llc.
std::string reproducingCommand(const Finding& finding);

/// A counterexample, with the other lanes and the surroundings that its witness needs.
std::string describeWitness(const Counterexample& counterexample);

/// The pass's flag, or `instruction selection or later`.
std::string passName(const Blame& blame);

/// Verdicts as a table whose first row and column are headings. Cells that were not tried are empty.
using VerdictTable = std::vector<std::vector<std::string>>;
VerdictTable configurationTable(const Blame& blame);
VerdictTable releaseTable(const Blame& blame);

/// Text that Markdown shows as it is.
std::string markdownText(std::string_view text);

} // namespace wavecheck
