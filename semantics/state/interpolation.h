#pragma once

#include "semantics/state/effects.h"
#include "semantics/state/float_unit.h"

/// A pixel shader's attributes, and the arithmetic that weighs them. The hardware puts them in LDS before the
/// wave starts. Here each is an unknown function of its number, of M0 and of the quad.
namespace wavecheck {

/// An attribute's value at a triangle's first vertex, and its differences to the other two. The number is the
/// lane of each quad that a parameter load puts it in.
enum class Parameter : uint8_t { P0, P10, P20 };

/// One channel of one attribute.
class PixelAttribute {
public:
  PixelAttribute(Effects& effects, Term m0, uint64_t number, uint64_t channel);

  Term operator[](Parameter which) const;
  /// All three, and a zero, in the lanes of each quad.
  Term acrossQuad() const;

private:
  Term key_;
};

/// What v_interp_mov's operand selects, by its encoding. Throws Unsupported.
Parameter parameterNumbered(uint64_t number);
/// `value` as it is in the lane of this quad that holds a parameter.
Term fromQuad(Term value, Parameter which);
Float halfOf(Term word, bool high);

/// `parameter * weight + addend`, fused in f32. The first and the last may be halves.
Float interpolate(const FloatUnit& unit, Float parameter, Float weight, Float addend, Format result);
/// The same unit, but rounding every format toward zero.
FloatUnit towardZero(const FloatUnit& unit);

/// What lds_direct_load reads, given the address and the type in M0 (RDNA 3 12.4).
Term loadDirect(Effects& effects, Term guard, Term m0);

} // namespace wavecheck
