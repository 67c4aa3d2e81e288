#pragma once

#include "reports/store.h"
#include "verify/driver/row.h"

namespace wavecheck {

/// The page of `wavecheck report`.
std::string findingsPage(const std::vector<Finding>& findings, const std::vector<RunProgress>& progress);

/// The page of `wavecheck verify --html`.
std::string verdictsPage(const std::vector<Row>& rows);

/// A suite for each file and configuration. A fault fails, as does any verdict below `required`; other
/// verdicts that judge nothing are skipped. `problems`, and functions on which wavecheck itself failed, are
/// errors.
std::string junitXml(const std::vector<Row>& rows, std::optional<Verdict> required,
                     const std::vector<InputProblem>& problems = {}, unsigned share = 0);

} // namespace wavecheck
