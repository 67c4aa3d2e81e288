#pragma once

#include <cstdint>

namespace wavecheck {

/// The lowest `bits` bits set, and all of them for 64 or more.
constexpr uint64_t lowMask(unsigned bits) { return bits >= 64 ? ~uint64_t{0} : (uint64_t{1} << bits) - 1; }

} // namespace wavecheck
