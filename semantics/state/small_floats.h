#pragma once

#include "semantics/state/effects.h"
#include "semantics/state/float_unit.h"
#include "semantics/term/element_type.h"
#include "support/matrix_unit.h"

// Floats of eight bits or fewer, and stochastic rounding, for instructions and intrinsics alike.
namespace wavecheck {

/// The value of a code, exactly, as an f32.
Float widenSmall(Term code, ElementType type);
/// The same for the byte of gfx1250's unsigned scales.
Float widenE5m3(Term code);

/// The code for an f32, rounded to nearest, or stochastically if there is a `seed` of 32 bits. What is too
/// large becomes the greatest number if `saturates` holds, or if the type has no infinity and no NaN.
Term narrowSmall(Float value, ElementType type, Term saturates, Term seed = {});

/// v_prng_b32.
Term nextSeed(Term seed);

/// A conversion instruction, which is also the meaning of its intrinsic.
struct SmallConversion {
  std::string name; ///< The mnemonic without `v_`, and with dots the intrinsic's name.
  ElementType from = ElementType::F32;
  ElementType to = ElementType::F32;
  unsigned count = 1;   ///< Of elements.
  unsigned sources = 1; ///< With two, the elements come from each in turn.
  bool scaled = false;
  bool stochastic = false;
  bool isCdna5 = false;    ///< Only gfx1250 has it.
  bool picksScale = false; ///< The scale is a byte of some lane's word: see selectedScale.
  bool isUnsigned = false; ///< Its fp8 is E5M3, which gfx1250 asks for by `clamp`.

  bool widens() const { return widthOf(from) < widthOf(to); }
  /// gfx942 and GFX12 have the unscaled conversions of fp8 and bf8. gfx950 has the others of its own.
  bool isBasic() const { return !scaled && (widthOf(from) == 8 || widthOf(to) == 8); }
  unsigned sourceWidth() const { return count / sources * widthOf(from); }
  unsigned resultWidth() const { return count * widthOf(to); }
  /// Whether a selector says which byte or half of a register it reads, and which it writes.
  bool picksSource() const { return widens() && sourceWidth() < 32; }
  bool picksResult() const { return resultWidth() < 32; }
};

const std::vector<SmallConversion>& smallConversions();

struct ConversionOperands {
  std::vector<Term> sources; ///< Each is `sourceWidth` bits wide.
  Term seed;
  Term scale; ///< An f32, of which only the exponent counts.
};

/// The elements of the result.
std::vector<Term> convertSmall(const SmallConversion& conversion, const ConversionOperands& operands,
                               MatrixUnit flavour, const FloatUnit& unit, Effects& effects);

/// The byte that `scale_sel` picks for this lane, from every lane's `words`. Throws Unsupported.
Term selectedScale(const SmallConversion& conversion, unsigned selector, Term words);

/// v_dot4_f32_fp8_bf8 and its kin.
Float smallDotProduct(Term a, ElementType typeOfA, Term b, ElementType typeOfB, Float addend,
                      Effects& effects);

} // namespace wavecheck
