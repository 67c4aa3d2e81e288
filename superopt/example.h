#pragma once

#include "superopt/batch.h"

namespace wavecheck::superopt {

struct Example {
  std::string source; ///< IR that stands alone.
  std::string flags;
  Rewrite rewrite; ///< In its own code, and proved there.
};

/// A small IR function, cut from a unit's function, whose code has the same pattern as `rewrite`.
std::optional<Example> findExample(const Unit& unit, const std::string& function, const Rewrite& rewrite,
                                   const BatchOptions& options);

} // namespace wavecheck::superopt
