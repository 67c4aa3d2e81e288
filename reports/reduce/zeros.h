#pragma once

#include "reports/trial.h"

namespace wavecheck {

/// A fault that negates every number looks like a wrong sign of zero if its witness is 0. If `fault` shows
/// that sign, and the function also fails with other numbers in place of its zero arguments, this gives that.
std::optional<Replay> withoutZeros(const Trial& trial, const Result& fault);

} // namespace wavecheck
