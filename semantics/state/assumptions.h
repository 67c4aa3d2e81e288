#pragma once

#include <span>
#include <string_view>

namespace wavecheck {

/// Something a verdict can rest on. The list is closed: it is assumptions.def.
struct Assumption {
  std::string_view id;
  std::string_view meaning;
};

std::span<const Assumption> allAssumptions();
const Assumption* findAssumption(std::string_view id);

} // namespace wavecheck
