#include "semantics/state/interpolation.h"

#include "support/errors.h"

namespace wavecheck {
namespace {

Term laneFor(Graph& graph, Parameter which) { return (laneId(graph) & -4) | int64_t(which); }

} // namespace

PixelAttribute::PixelAttribute(Effects& effects, Term m0, uint64_t number, uint64_t channel) {
  if (number > 63 || channel > 3)
    throw Unsupported("attribute or channel that no instruction can name");
  effects.assume("pixel-attributes");
  key_ =
      mix(mix(m0.graph().input("attributes", 32, Scope::Wave), m0.like(int64_t(4 * number + channel))), m0);
}

Term PixelAttribute::operator[](Parameter which) const { return mix(key_, laneFor(key_.graph(), which)); }

Term PixelAttribute::acrossQuad() const {
  const Term lane = laneId(key_.graph());
  return ite(eq(lane & 3, 3), 0, mix(key_, lane));
}

Parameter parameterNumbered(uint64_t number) {
  if (number > 2)
    throw Unsupported("interpolation parameter " + std::to_string(number));
  return Parameter((number + 1) % 3);
}

Term fromQuad(Term value, Parameter which) { return readLane(value, laneFor(value.graph(), which)); }

Float halfOf(Term word, bool high) { return {extract(word, high ? 16 : 0, 16), Format::Half}; }

Float interpolate(const FloatUnit& unit, Float parameter, Float weight, Float addend, Format result) {
  const auto as = [&](Format format, Float value) {
    return value.format == format ? value : convertFloat(unit, value, format);
  };
  return as(result,
            fusedMultiplyAdd(unit, as(Format::Single, parameter), weight, as(Format::Single, addend)));
}

FloatUnit towardZero(const FloatUnit& unit) { return {unit.mode() | 15, unit.generation()}; }

Term loadDirect(Effects& effects, Term guard, Term m0) {
  const Term type = extract(m0, 16, 3);
  effects.faultIf(guard & (ne(m0 & 3, 0) | eq(type, 3) | ugt(type, 5)),
                  "a direct load from LDS with a misaligned address or a reserved type");
  const Term word =
      effects.load({.space = Space::Local, .address = m0 & 0xfffc, .bytes = 4, .guard = guard}).bits;
  const auto extended = [&](unsigned width) {
    return ite(bit(type, 2), sext(trunc(word, width), 32), zext(trunc(word, width), 32));
  };
  return ite(bit(type, 1), word, ite(bit(type, 0), extended(16), extended(8)));
}

} // namespace wavecheck
