#pragma once

#include "verify/core/comparison.h"
#include "verify/core/result.h"

#include <set>

namespace wavecheck {

/// The lines of machine code that ran in compared runs. A vector instruction runs only with some lane on.
using LinesRun = std::set<unsigned>;

/// A block counts once all its lines have run.
Coverage coverageOf(llvm::ArrayRef<CodeLine> code, const LinesRun& run);

/// Whether so little ran that agreement means nothing.
bool isNextToNothing(const Coverage& coverage, size_t lines, bool hasResult);

} // namespace wavecheck
