#pragma once

#include "semantics/term/float_format.h"

#include <algorithm>
#include <climits>
#include <cmath>

// Where the floats of a format lie among the real numbers.
namespace wavecheck {

/// The exponent of the distance between neighbouring floats of that size.
inline int spacingAt(double size, Format format) {
  return std::max(size > 0 ? std::ilogb(size) : INT_MIN, 1 - exponentBias(format)) -
         int(fractionBits(format));
}
inline double ulpAt(double size, Format format) { return std::ldexp(1.0, spacingAt(size, format)); }
inline double leastNormal(Format format) { return std::ldexp(1.0, 1 - exponentBias(format)); }
/// From here on, a number rounds to infinity.
inline double overflowAt(Format format) {
  return std::ldexp(1 - std::ldexp(1.0, -int(fractionBits(format)) - 2), exponentBias(format) + 1);
}

inline uint64_t magnitudeOf(uint64_t bits, Format format) { return bits & (signMask(format) - 1); }
inline bool isNaNBits(uint64_t bits, Format format) {
  return magnitudeOf(bits, format) > infinityBits(format);
}
inline bool isZeroOrInfinite(uint64_t bits, Format format) {
  return magnitudeOf(bits, format) == 0 || magnitudeOf(bits, format) == infinityBits(format);
}

/// A float's place in the order of `stepBy`.
inline int64_t rankOf(uint64_t bits, Format format) {
  const auto magnitude = int64_t(magnitudeOf(bits, format));
  return (bits & signMask(format)) != 0 ? ~magnitude : magnitude;
}
inline uint64_t withRank(int64_t rank, Format format) {
  return std::min(uint64_t(rank < 0 ? ~rank : rank), infinityBits(format)) |
         (rank < 0 ? signMask(format) : 0);
}

} // namespace wavecheck
