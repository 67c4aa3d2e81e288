#pragma once

#include "superopt/report/units.h"

namespace wavecheck::superopt {

struct Example {
  std::string source; ///< IR that stands alone.
  std::string flags;
  Measured before, after; ///< Its code, and the proved improvement of it.
};

/// A small IR function, cut from a unit's function, whose code has the same pattern as `rewrite`.
std::optional<Example> findExample(const Unit& unit, const std::string& function, const Rewrite& rewrite,
                                   const ImproveOptions& options);

} // namespace wavecheck::superopt
