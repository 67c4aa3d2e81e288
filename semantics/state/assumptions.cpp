#include "semantics/state/assumptions.h"

#include <algorithm>

namespace wavecheck {

std::span<const Assumption> allAssumptions() {
  static constexpr Assumption list[] = {
#define ASSUMPTION(id, meaning) {id, meaning},
#include "semantics/state/assumptions.def"
#undef ASSUMPTION
  };
  return list;
}

const Assumption* findAssumption(std::string_view id) {
  const auto list = allAssumptions();
  const auto found = std::ranges::find(list, id, &Assumption::id);
  return found == list.end() ? nullptr : &*found;
}

} // namespace wavecheck
