#pragma once

#include "semantics/term/float_format.h"

#include <optional>
#include <string_view>

namespace wavecheck {

/// What matrices and the conversions of small floats hold. Fp8 and Bf8 are OCP's E4M3 and E5M2.
enum class ElementType : uint8_t {
  F64,
  F32,
  XF32, ///< An f32 of which ten fraction bits count.
  F16,
  BF16,
  Fp8,
  Bf8,
  Fp8Fnuz,
  Bf8Fnuz,
  Fp6,
  Bf6,
  Fp4,
  I32,
  I8,
  U8,
  I4,
  U4,
};

/// Which codes of a float stand for no finite number.
enum class Specials : uint8_t {
  None,
  Ieee,           ///< All with the greatest exponent.
  NaNAtTop,       ///< The greatest magnitude is a NaN.
  NaNAtMinusZero, ///< The one NaN has the sign bit alone.
};

struct ElementInfo {
  std::string_view name; ///< As mnemonics spell it.
  unsigned width = 0;
  unsigned fraction = 0; ///< Zero for an integer.
  int bias = 0;
  Specials specials = Specials::None;

  constexpr bool isFloat() const { return fraction != 0; }
  constexpr uint64_t sign() const { return uint64_t{1} << (width - 1); }
  /// The code of the greatest finite number.
  constexpr uint64_t greatest() const {
    const uint64_t taken =
        specials == Specials::Ieee ? uint64_t{1} << fraction : specials == Specials::NaNAtTop;
    return sign() - 1 - taken;
  }
};

constexpr ElementInfo infoOf(ElementType type) {
  using enum Specials;
  switch (type) {
  case ElementType::F64: return {"f64", 64, 52, 1023, Ieee};
  case ElementType::F32: return {"f32", 32, 23, 127, Ieee};
  case ElementType::XF32: return {"xf32", 32, 23, 127, Ieee};
  case ElementType::F16: return {"f16", 16, 10, 15, Ieee};
  case ElementType::BF16: return {"bf16", 16, 7, 127, Ieee};
  case ElementType::Fp8: return {"fp8", 8, 3, 7, NaNAtTop};
  case ElementType::Bf8: return {"bf8", 8, 2, 15, Ieee};
  case ElementType::Fp8Fnuz: return {"fp8", 8, 3, 8, NaNAtMinusZero};
  case ElementType::Bf8Fnuz: return {"bf8", 8, 2, 16, NaNAtMinusZero};
  case ElementType::Fp6: return {"fp6", 6, 3, 1};
  case ElementType::Bf6: return {"bf6", 6, 2, 3};
  case ElementType::Fp4: return {"fp4", 4, 1, 1};
  case ElementType::I32: return {"i32", 32};
  case ElementType::I8:
  case ElementType::U8: return {"i8", 8};
  case ElementType::I4:
  case ElementType::U4: break;
  }
  return {"i4", 4};
}

constexpr unsigned widthOf(ElementType type) { return infoOf(type).width; }

/// The format of a type that float operators work on.
constexpr std::optional<Format> formatOf(ElementType type) {
  switch (type) {
  case ElementType::F64: return Format::Double;
  case ElementType::F32:
  case ElementType::XF32: return Format::Single;
  case ElementType::F16: return Format::Half;
  case ElementType::BF16: return Format::BFloat;
  default: return std::nullopt;
  }
}

/// The type that gfx942 means by the name of `type`.
constexpr ElementType asFnuz(ElementType type) {
  return type == ElementType::Fp8   ? ElementType::Fp8Fnuz
         : type == ElementType::Bf8 ? ElementType::Bf8Fnuz
                                    : type;
}

} // namespace wavecheck
