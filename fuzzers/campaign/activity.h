#pragma once

#include <array>

namespace wavecheck {

/// What a campaign spends processor time on. Only `System` counts time in the operating system.
enum class Activity {
  Compiling, ///< New functions, in compilations that succeed.
  Checking,
  Reducing, ///< With shrinking, blaming and storing.
  Proving,
  Other, ///< Generating, reading and printing IR, feedback, and compilations that crash.
  System,
};

constexpr std::array activityNames{"compiling", "checking", "reducing", "proving", "other", "system"};

} // namespace wavecheck
