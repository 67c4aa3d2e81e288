#pragma once

#include <string>

namespace wavecheck {

/// The instructions and intrinsics that have a meaning, as Markdown sections.
std::string describeSupportedIr();

} // namespace wavecheck
