#pragma once

#include "reports/page/html.h"
#include "reports/store.h"

#include <llvm/ADT/ArrayRef.h>

namespace wavecheck {

/// Causes and features over the time in which some run was fuzzing. `causes` has the time at which each was
/// first seen. Nothing if there was no run.
Markup campaignPlots(llvm::ArrayRef<int64_t> causes, const std::vector<RunProgress>& progress);

} // namespace wavecheck
