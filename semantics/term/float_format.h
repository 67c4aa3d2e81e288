#pragma once

#include <cstdint>

namespace wavecheck {

enum class Format : uint8_t { Half, BFloat, Single, Double };

constexpr unsigned widthOf(Format format) {
  return format == Format::Double ? 64 : format == Format::Single ? 32 : 16;
}
constexpr unsigned fractionBits(Format format) {
  switch (format) {
  case Format::Half: return 10;
  case Format::BFloat: return 7;
  case Format::Single: return 23;
  case Format::Double: return 52;
  }
  return 0;
}
constexpr unsigned exponentBits(Format format) { return widthOf(format) - 1 - fractionBits(format); }
constexpr int exponentBias(Format format) { return (1 << (exponentBits(format) - 1)) - 1; }
constexpr uint64_t signMask(Format format) { return uint64_t{1} << (widthOf(format) - 1); }
constexpr uint64_t leastNormalBits(Format format) { return uint64_t{1} << fractionBits(format); }
constexpr uint64_t infinityBits(Format format) { return signMask(format) - leastNormalBits(format); }
constexpr uint64_t quietMask(Format format) { return leastNormalBits(format) >> 1; }
constexpr uint64_t canonicalNaNBits(Format format) { return infinityBits(format) | quietMask(format); }

/// The first four are numbered as in the MODE register. NearestAway is for roundToIntegral alone.
enum class Rounding : uint8_t { NearestEven, Up, Down, TowardZero, NearestAway };

/// What becomes of a tiny result. Flushing keeps the sign.
enum class Underflow : uint8_t {
  Keep,
  FlushAfterRounding,  ///< If it is tiny after rounding with an unbounded exponent, as the hardware judges.
  FlushBeforeRounding, ///< If the exact result is tiny: the most that IR allows.
};

struct FloatMode {
  Rounding rounding = Rounding::NearestEven;
  Underflow underflow = Underflow::Keep;
};

/// Functions that no solver knows. SinTurns and CosTurns take 1.0 as a full circle.
enum class MathFunction : uint8_t {
  Rcp,
  Rsq,
  Sqrt,
  Exp2,
  Log2,
  SinTurns,
  CosTurns,
  Exp,
  Exp10,
  Log,
  Log10,
  Sin,
  Cos,
  Pow,
};

/// What a float operator's node keeps in its `detail`.
struct FloatDetail {
  Format format = Format::Single; ///< Of the result if that is a float, or else of the operands.
  Format from = Format::Single;   ///< FConvert's operand.
  FloatMode mode;
  MathFunction function = MathFunction::Rcp;
  bool approximate = false;
  int scale = 0; ///< Fma multiplies by 2^scale before it rounds.

  constexpr uint32_t pack() const {
    return uint32_t(format) | uint32_t(from) << 2 | uint32_t(mode.rounding) << 4 |
           uint32_t(mode.underflow) << 7 | uint32_t(function) << 9 | uint32_t(approximate) << 14 |
           uint32_t(scale) << 16;
  }
  static constexpr FloatDetail unpack(uint32_t bits) {
    return {Format(bits & 3),
            Format(bits >> 2 & 3),
            {Rounding(bits >> 4 & 7), Underflow(bits >> 7 & 3)},
            MathFunction(bits >> 9 & 31),
            (bits >> 14 & 1) != 0,
            int32_t(bits) >> 16};
  }
};

} // namespace wavecheck
