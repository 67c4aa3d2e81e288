// The types and their overflow are those of the CDNA 3 guide, 7.2, the CDNA 4 guide, 7.3, and the RDNA 4
// guide, 7.6.

#include "semantics/state/small_floats.h"

#include "support/errors.h"

#include <cmath>

namespace wavecheck {
namespace {

using enum ElementType;

constexpr unsigned singleFraction = fractionBits(Format::Single);
constexpr int singleBias = exponentBias(Format::Single);

/// The magnitude of an f32 as a code of `info`, which may be beyond its greatest.
Term roundedMagnitude(Float value, const ElementInfo& info, Term seed) {
  const int64_t leastNormal = singleBias + 1 - info.bias;
  const Term exponent = umin(umax(zext(exponentField(value), 32), 1), leastNormal);
  const Term digits = zext(trunc(value.bits, 31), 32) - shl(exponent - 1, singleFraction);
  const Term dropped = exponent.like(leastNormal + singleFraction - info.fraction) - exponent;
  const Term addend = seed ? lshr(seed, dropped.like(32) - dropped)
                           : shl(dropped.like(1), dropped - 1) - 1 + (lshr(digits, dropped) & 1);
  return ite(ugt(dropped, singleFraction + 1), 0, lshr(digits + addend, dropped));
}

/// `value` times 2 to the power that the exponent of `scale` stands for, or divided by that.
Float scaledBy(Float value, Term scale, bool divides) {
  const Term field = exponentField({scale, Format::Single});
  const Term power = zext(field, 32) - singleBias;
  return ite(eq(field, -1), defaultNaN(value), fscale(value, divides ? -power : power));
}

Term widenElement(Term code, ElementType from, Format to, Term scale, const FloatUnit& unit) {
  const Float plain = widenSmall(code, from);
  Float result = scale ? scaledBy(plain, scale, false) : plain;
  if (to != Format::Single)
    result = limitOverflow(unit, convert(result, to), {plain});
  return withNaN(result, defaultNaN(result).bits).bits;
}

Term narrowElement(Float source, ElementType to, Term scale, Term seed, const FloatUnit& unit) {
  Float value = source.format != Format::Single ? convert(source, Format::Single)
                : scale                         ? input(unit, source)
                                                : source;
  if (scale)
    value = scaledBy(value, scale, true);
  // Float operators lose the sign of a NaN.
  value = copySign(value, signBit(source.bits));
  const Term saturates =
      widthOf(to) == 16 ? unit.saturatesHalves() & ~isInfinite(value) : unit.saturatesHalves();
  return narrowSmall(value, to, saturates, seed);
}

/// gfx1250's scales have five bits of exponent, three of fraction and no sign. This one has a sign as well.
constexpr ElementInfo signedE5m3{"e5m3", 9, 3, 15, Specials::NaNAtTop};

Float widen(Term code, const ElementInfo& info) {
  const Term magnitude = zext(trunc(code, info.width - 1), 32);
  const Float whole = fromUnsigned(magnitude, Format::Single);
  const Float denormal = fmul(whole, whole.like(std::ldexp(1, 1 - info.bias - int(info.fraction))));
  const Term normal =
      shl(magnitude, singleFraction - info.fraction) + (int64_t{singleBias - info.bias} << singleFraction);
  Float value = ite(ult(magnitude, int64_t{1} << info.fraction), denormal, whole.withBits(normal));
  const auto greatest = int64_t(info.greatest());
  if (info.specials == Specials::Ieee)
    value = ite(eq(magnitude, greatest + 1), value.like(INFINITY), value);
  const Term isNaN = info.specials == Specials::NaNAtMinusZero
                         ? eq(code, int64_t(info.sign()))
                         : ugt(magnitude, greatest + (info.specials == Specials::Ieee ? 1 : 0));
  return ite(isNaN, defaultNaN(value), copySign(value, signBit(code)));
}

Term narrow(Float value, const ElementInfo& info, Term saturates, Term seed) {
  const auto greatest = int64_t(info.greatest());
  const Term rounded = roundedMagnitude(value, info, seed), sign = signBit(value.bits);
  const Term held = trunc(umin(rounded, greatest), info.width - 1);
  const Term overflows = ugt(rounded, greatest) & ~saturates;
  switch (info.specials) {
  case Specials::None: return concat(sign, held);
  case Specials::NaNAtMinusZero:
    return ite(isNaN(value) | overflows, int64_t(info.sign()), concat(sign & ne(held, 0), held));
  default: return concat(sign, ite(isNaN(value), -1, ite(overflows, greatest + 1, held)));
  }
}

Term convertUnsigned(const SmallConversion& conversion, Term bits, Term seed, const FloatUnit& unit) {
  if (!conversion.widens())
    return trunc(narrow({bits, Format::Single}, signedE5m3, unit.saturatesHalves(), seed), 8);
  const Float value = widenE5m3(bits);
  return withNaN(value, defaultNaN(value).bits).bits;
}

void addCdna5Conversions(std::vector<SmallConversion>& all) {
  const auto add = [&](const std::string& kind, ElementType to, ElementType from, unsigned count) -> auto& {
    return all.emplace_back(SmallConversion{.name = "cvt_" + kind + std::string(infoOf(to).name) + "_" +
                                                    std::string(infoOf(from).name),
                                            .from = from,
                                            .to = to,
                                            .count = count,
                                            .scaled = kind.starts_with("scale"),
                                            .stochastic = kind.find("sr_") != std::string::npos,
                                            .isCdna5 = true,
                                            .picksScale = kind.starts_with("scale_")});
  };
  for (const ElementType small : {Fp8, Bf8}) {
    add("", F16, small, 1);
    add("pk_", F16, small, 2);
    add("pk_", small, F16, 2);
    add("sr_", small, F16, 1);
  }
  for (const ElementType small : {Fp8, Bf8, Fp6, Bf6, Fp4})
    for (const ElementType wide : {F32, F16, BF16}) {
      const unsigned count = widthOf(small) == 6 ? 16 : 8;
      const std::string packed = "pk" + std::to_string(count) + "_";
      add("scale_" + packed, wide, small, count);
      add("scalef32_" + packed, small, wide, count);
      add("scalef32_sr_" + packed, small, wide, count);
    }
  add("", F32, Fp8, 1);
  add("pk_", Fp8, F32, 2).sources = 2;
  add("sr_", Fp8, F32, 1);
  for (auto each = all.end() - 3; each != all.end(); ++each) {
    each->name += "_e5m3";
    each->isUnsigned = true;
  }
}

std::vector<SmallConversion> listConversions() {
  std::vector<SmallConversion> all;
  enum : unsigned { Plain = 0, Scaled = 1, Stochastic = 2 };
  const auto add = [&](ElementType to, ElementType from, unsigned count, unsigned sources, unsigned kind) {
    std::string name =
        std::string("cvt_") + (kind & Scaled ? "scalef32_" : "") + (kind & Stochastic ? "sr_" : "");
    name += count == 1 ? "" : count == 2 ? "pk_" : sources == 1 ? "pk32_" : "2xpk16_";
    name.append(infoOf(to).name).append("_").append(infoOf(from).name);
    all.push_back({name, from, to, count, sources, (kind & Scaled) != 0, (kind & Stochastic) != 0});
  };
  for (const ElementType small : {Fp8, Bf8}) {
    add(F32, small, 1, 1, Plain);
    add(F32, small, 2, 1, Plain);
    add(small, F32, 2, 2, Plain);
    add(small, F32, 1, 1, Stochastic);
    add(F32, small, 1, 1, Scaled);
    add(F16, small, 1, 1, Scaled);
  }
  for (const ElementType small : {Fp8, Bf8, Fp6, Bf6, Fp4})
    for (const ElementType wide : {F32, F16, BF16}) {
      const unsigned count = widthOf(small) == 6 ? 32 : 2;
      add(wide, small, count, 1, Scaled);
      add(small, wide, count, wide == F32 ? 2 : 1, Scaled);
      add(small, wide, widthOf(small) == 8 ? 1 : count, 1, Scaled | Stochastic);
    }
  add(F16, F32, 1, 1, Stochastic);
  add(BF16, F32, 1, 1, Stochastic);
  addCdna5Conversions(all);
  return all;
}

} // namespace

Float widenSmall(Term code, ElementType type) { return widen(code, infoOf(type)); }

Float widenE5m3(Term code) { return widen(zext(code, signedE5m3.width), signedE5m3); }

Term narrowSmall(Float value, ElementType type, Term saturates, Term seed) {
  return narrow(value, infoOf(type), saturates, seed);
}

Term nextSeed(Term seed) { return shl(seed, 1) ^ ite(signBit(seed), seed.like(197), 0); }

const std::vector<SmallConversion>& smallConversions() {
  static const std::vector<SmallConversion> all = listConversions();
  return all;
}

std::vector<Term> convertSmall(const SmallConversion& conversion, const ConversionOperands& operands,
                               MatrixUnit flavour, const FloatUnit& unit, Effects& effects) {
  const auto flavoured = [&](ElementType type) { return flavour == MatrixUnit::Cdna3 ? asFnuz(type) : type; };
  const ElementType from = flavoured(conversion.from), to = flavoured(conversion.to);
  if (conversion.scaled || !conversion.widens())
    effects.assume("small-float-edges");
  if (conversion.picksScale)
    effects.assume("scale-selection");
  if (conversion.stochastic)
    effects.assume("stochastic-rounding");
  std::vector<Term> elements;
  Term seed = operands.seed;
  for (unsigned index = 0; index < conversion.count; ++index) {
    const Term bits = extract(operands.sources[index % conversion.sources],
                              index / conversion.sources * widthOf(from), widthOf(from));
    // gfx1250 gives each of two elements half of one seed.
    const bool sharesSeed = seed && conversion.isCdna5 && conversion.count > 1;
    const Term own = !sharesSeed ? seed : index % 2 == 0 ? shl(seed, 16) : seed & ~0xffff;
    elements.push_back(conversion.isUnsigned ? convertUnsigned(conversion, bits, own, unit)
                       : conversion.widens()
                           ? widenElement(bits, from, *formatOf(to), operands.scale, unit)
                           : narrowElement({bits, *formatOf(from)}, to, operands.scale, own, unit));
    if (seed && (!sharesSeed || index % 2 == 1))
      seed = nextSeed(seed);
  }
  return elements;
}

/// CDNA 5 guide, tables 36 and 37.
Term selectedScale(const SmallConversion& conversion, unsigned selector, Term words) {
  const bool ofBytes = widthOf(conversion.from) == 8;
  if (selector >= (ofBytes ? 8 : 16))
    throw Unsupported("scale_sel for blocks of 16 bytes");
  const Term lane = laneId(words.graph()), word = readLane(words, (lane & 15) + 16 * (selector & 1));
  const auto byte = [&](unsigned index) { return extract(word, 8 * index, 8); };
  const unsigned second = selector >> 1 & 1, third = selector >> 2 & 1;
  if (ofBytes)
    return byte(2 * second + third);
  return third != 0 ? ite(bit(lane, 4), byte(second + 2), byte(second))
                    : ite(bit(lane, 4), byte(2 * second + 1), byte(2 * second));
}

Float smallDotProduct(Term a, ElementType typeOfA, Term b, ElementType typeOfB, Float addend,
                      Effects& effects) {
  effects.assume("small-dot-rounding");
  for (unsigned low = 0; low < 32; low += 8)
    addend = fma(widenSmall(extract(a, low, 8), typeOfA), widenSmall(extract(b, low, 8), typeOfB), addend);
  return withNaN(addend, defaultNaN(addend).bits);
}

} // namespace wavecheck
