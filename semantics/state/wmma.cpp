#include "semantics/state/wmma.h"

#include "semantics/state/small_floats.h"
#include "support/errors.h"

#include <algorithm>

namespace wavecheck {
namespace {

using enum ElementType;

std::string nameOf(ElementType type) { return std::string(infoOf(type).name); }

WmmaOperation named(WmmaOperation operation) {
  const std::string kind = operation.sparse             ? "swmmac_"
                           : operation.scaleWidth == 0  ? "wmma_"
                           : operation.scaleWidth == 32 ? "wmma_scale_"
                                                        : "wmma_scale16_";
  const std::string input = operation.picksTypes        ? "f8f6f4"
                            : operation.a == Fp4        ? "f4"
                            : operation.a == I8         ? "iu8"
                            : widthOf(operation.a) == 8 ? nameOf(operation.a) + "_" + nameOf(operation.b)
                                                        : nameOf(operation.a);
  operation.name = kind + (operation.narrowsResult ? "bf16" : "") + nameOf(operation.d) +
                   (operation.isTall ? "_32x16x" : "_16x16x") + std::to_string(operation.depth) + "_" + input;
  operation.intrinsic = operation.name;
  std::ranges::replace(operation.intrinsic, '_', '.');
  operation.scaled = operation.scaleWidth != 0;
  return operation;
}

std::vector<WmmaOperation> listOperations() {
  std::vector<WmmaOperation> all;
  const auto add = [&](ElementType a, ElementType b, ElementType d, unsigned depth, bool sparse = false) {
    constexpr MatrixUnit unit = MatrixUnit::Cdna5;
    all.push_back({{.first = unit, .last = unit, .depth = depth, .a = a, .b = b, .d = d, .sparse = sparse}});
    return &all.back();
  };
  add(F32, F32, F32, 4);
  add(BF16, BF16, F32, 32)->narrowsResult = true;
  for (const bool sparse : {false, true}) {
    const unsigned stretch = sparse ? 2 : 1;
    for (const ElementType half : {F16, BF16})
      for (const ElementType d : {F32, half})
        add(half, half, d, 32 * stretch, sparse);
    add(I8, I8, I32, 64 * stretch, sparse);
  }
  for (const ElementType a : {Fp8, Bf8})
    for (const ElementType b : {Fp8, Bf8})
      for (const ElementType d : {F32, F16}) {
        add(a, b, d, 64);
        add(a, b, d, 128);
        add(a, b, d, 128, true);
      }
  for (const unsigned scaleWidth : {0, 32, 64}) {
    add(Fp8, Fp8, F32, 128)->picksTypes = true;
    all.back().scaleWidth = scaleWidth;
    add(Fp4, Fp4, F32, 128)->isTall = true;
    all.back().scaleWidth = scaleWidth;
  }
  std::ranges::transform(all, all.begin(), named);
  return all;
}

MatrixOperation withTypes(MatrixOperation operation, const WmmaOperands& operands) {
  constexpr ElementType types[] = {Fp8, Bf8, Fp6, Bf6, Fp4};
  if (!std::exchange(operation.picksTypes, false))
    return operation;
  if (std::max(operands.factors[0].format, operands.factors[1].format) >= std::size(types))
    throw Unsupported("reserved type of a matrix");
  operation.a = types[operands.factors[0].format];
  operation.b = types[operands.factors[1].format];
  return operation;
}

Term scaleAsFloat(Term byte, unsigned format) {
  constexpr int64_t leastPower = 0x0040'0000, quietNaN = 0x7fc0'0000;
  switch (format) {
  case 0: return ite(eq(byte, -1), quietNaN, ite(eq(byte, 0), leastPower, shl(zext(byte, 32), 23)));
  case 1: return widenE5m3(byte).bits;
  case 2: return widenSmall(byte & 0x7f, Fp8).bits;
  default: throw Unsupported("reserved type of a matrix's scale");
  }
}

/// In the form that MatrixForm::scaled describes. One lane has all the scales of a row or column.
Term scalesOf(const WmmaFactor& factor, bool inUpperLanes) {
  if (!factor.scales)
    return {};
  const Term lane = laneId(factor.scales.graph());
  const Term all = readLane(factor.scales, (lane & 15) + (inUpperLanes ? 16 : 0));
  const unsigned half = all.width() / 2;
  const Term own = ite(bit(lane, 4), extract(all, half, half), trunc(all, half));
  std::vector<Term> floats(4);
  for (unsigned block = 0; block < floats.size(); ++block)
    floats[block] = scaleAsFloat(extract(own, block * half / 32 * 8, 8), factor.scaleFormat);
  return join(floats);
}

} // namespace

const std::vector<WmmaOperation>& wmmaOperations() {
  static const std::vector<WmmaOperation> all = listOperations();
  return all;
}

Wmma::Wmma(const WmmaOperation& operation, MatrixUnit unit, const WmmaOperands& operands)
    : operation_(operation), product_(withTypes(operation, operands), unit, 32,
                                      {.unsignedA = operands.factors[0].isUnsigned,
                                       .unsignedB = operands.factors[1].isUnsigned,
                                       .clamp = operands.clamp}) {}

unsigned Wmma::widthOfFactor(size_t index) const {
  return index == 0 ? halves() * product_.widthOfA() : product_.widthOfB();
}

Term Wmma::compute(const WmmaOperands& operands, const FloatUnit& unit, Effects& effects) const {
  Term c = operands.c;
  if (operands.takesMagnitudeOfC || operands.negatesC)
    c = mapElements(c, widthOf(operation_.d), [&](Term element, unsigned) {
      Float value{element, *formatOf(operation_.d)};
      value = operands.takesMagnitudeOfC ? fabs(value) : value;
      return (operands.negatesC ? fneg(value) : value).bits;
    });
  const auto& [a, b] = operands.factors;
  const Term d = mapElements(c, product_.widthOfD(), [&](Term addend, unsigned half) {
    return product_.compute({extract(a.bits, half * product_.widthOfA(), product_.widthOfA()), b.bits, addend,
                             operands.indices,
                             scalesOf(a, operation_.isTall ? half == 1 : a.scalesAreInUpperLanes),
                             scalesOf(b, b.scalesAreInUpperLanes)},
                            unit, effects);
  });
  if (!operation_.narrowsResult)
    return d;
  effects.assume("matrix-rounding");
  return mapElements(
      d, 32, [](Term element, unsigned) { return convert({element, Format::Single}, Format::BFloat).bits; });
}

} // namespace wavecheck
