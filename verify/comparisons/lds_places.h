#pragma once

#include "verify/comparisons/machine_comparison.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <map>
#include <optional>

namespace wavecheck {

/// Where the LDS variables of a function that is no kernel lie. The compiler chooses that for each kernel
/// that calls it, and no assembly says what it chose.
struct LdsPlaces {
  std::map<std::string, uint32_t> addresses;
  std::optional<uint32_t> kernel; ///< The row of the compiler's table of addresses, if the code reads that.
};

using MakeComparison = llvm::function_ref<std::unique_ptr<Comparison>(Graph&, const LdsPlaces&)>;

/// Runs both sides on one input, and gives the only places at which the code makes the source's accesses.
/// Throws Unsupported if there are none or several.
LdsPlaces findLdsPlaces(const Subject& subject, MakeComparison compare);

} // namespace wavecheck
