#pragma once

#include "semantics/term/float_format.h"

#include <bit>
#include <type_traits>

namespace wavecheck {

/// Rounds to f32 so that rounding again, to a format two bits narrower, is the same as rounding once.
[[gnu::always_inline]] inline float roundToOdd(double exact) {
  const auto nearest = float(exact);
  const double back = nearest;
  const uint32_t tooFar = __builtin_fabs(back) > __builtin_fabs(exact) ? 1 : 0;
  const uint32_t inexact = back < exact || back > exact ? 1 : 0;
  return std::bit_cast<float>((std::bit_cast<uint32_t>(nearest) - tooFar) | inexact);
}

/// Moves between a format's bits and the host's float or double, in code that compilers vectorise.
template <Format F>
struct HostFloat {
  using Bits = std::conditional_t<F == Format::Double, uint64_t, uint32_t>;
  using Real = std::conditional_t<F == Format::Double, double, float>;

  [[gnu::always_inline]] static Real decode(Bits bits) {
    if constexpr (F == Format::Half)
      return std::bit_cast<_Float16>(uint16_t(bits));
    else if constexpr (F == Format::BFloat)
      return std::bit_cast<float>(bits << 16);
    else
      return std::bit_cast<Real>(bits);
  }

  /// Rounds to nearest. Every NaN becomes the canonical one.
  [[gnu::always_inline]] static Bits encode(Real value) {
    auto bits = std::bit_cast<Bits>(value);
    if constexpr (F == Format::Half)
      bits = std::bit_cast<uint16_t>(_Float16(value));
    else if constexpr (F == Format::BFloat)
      bits = (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
    return __builtin_isnan(value) ? Bits(canonicalNaNBits(F)) : bits;
  }

  [[gnu::always_inline]] static Bits encodeDouble(double value) {
    if constexpr (widthOf(F) == 16)
      return encode(roundToOdd(value));
    else
      return encode(Real(value));
  }
};

/// Calls `action.template operator()<F>()` for the format given at run time.
template <typename Action>
auto forFormat(Format format, Action action) {
  switch (format) {
  case Format::Half: return action.template operator()<Format::Half>();
  case Format::BFloat: return action.template operator()<Format::BFloat>();
  case Format::Single: return action.template operator()<Format::Single>();
  case Format::Double: break;
  }
  return action.template operator()<Format::Double>();
}

} // namespace wavecheck
