#pragma once

namespace wavecheck {

/// A witness may have this input, to end its replay as inconclusive after so many iterations of a loop.
inline constexpr const char* iterationLimitInput = "most-iterations";

} // namespace wavecheck
