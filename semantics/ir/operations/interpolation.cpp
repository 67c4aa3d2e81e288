#include "semantics/state/interpolation.h"
#include "semantics/ir/float_rules.h"
#include "semantics/ir/host.h"

// Intrinsics that read and weigh a pixel shader's attributes. See semantics/state/interpolation.h.

namespace wavecheck::ir {
namespace {

using enum Parameter;

constexpr unsigned second = 1;
constexpr unsigned ofHalves = 2;
constexpr unsigned truncates = 4;

/// The last operand goes in M0.
Term m0Of(Site& s) {
  const Element m0 = asUniform(s.context, s.element(s.operation.operands.size() - 1));
  s.poisonIf(m0.poison);
  return m0.bits;
}

/// The channel is operand `first`, and the attribute's number follows it.
PixelAttribute attributeOf(Site& s, size_t first) {
  return {s.context.effects, m0Of(s), s.operation.immediate(first + 1), s.operation.immediate(first)};
}

Term weigh(Site& s, Float parameter, Float weight, Float addend) {
  const FloatUnit unit = floatUnitOf(s.context);
  const Float result = interpolate((s.operation.variant & truncates) != 0 ? towardZero(unit) : unit,
                                   parameter, weight, addend, s.format());
  return withAnyNaN(result, {parameter, weight, addend}).bits;
}

/// The operands are the first step's result if this is the second, the weight, the channel, the attribute,
/// which half if it has halves, and M0.
Term fromLds(Site& s) {
  const size_t weight = s.operation.variant & second;
  const PixelAttribute attribute = attributeOf(s, weight + 1);
  const auto parameter = [&](Parameter which) {
    return (s.operation.variant & ofHalves) != 0
               ? halfOf(attribute[which], s.operation.immediate(weight + 3) != 0)
               : Float{attribute[which]};
  };
  return weight == 0 ? weigh(s, parameter(P10), s.raw(0), parameter(P0))
                     : weigh(s, parameter(P20), s.raw(1), s.raw(0));
}

/// The operands are the parameters, the weight, the addend, and which half if they are halves.
Term fromRegisters(Site& s) {
  Context& context = s.context;
  const bool isFirst = (s.operation.variant & second) == 0;
  s.poison = isFirst ? s.element(1).poison : s.element(1).poison | s.element(2).poison;
  const auto parameter = [&](size_t operand, Parameter which) {
    const Term poison = s.element(operand).poison;
    s.poisonIf(fromQuad(context.wholeWave ? poison : poison | ~context.guard, which));
    const Term word = fromQuad(s[operand], which);
    const Float value =
        (s.operation.variant & ofHalves) != 0 ? halfOf(word, s.operation.immediate(3) != 0) : Float{word};
    s.poisonIf(breaksFlags(value, s.flags));
    return value;
  };
  const Float slope = parameter(0, isFirst ? P10 : P20);
  return weigh(s, slope, s.raw(1), isFirst ? parameter(2, P0) : s.raw(2));
}

Elements loadDirectly(const Operation& op) {
  Context& context = op.context;
  const Element m0 = asUniform(context, op.scalar(0));
  const Term word = loadDirect(context.effects, context.guard & ~m0.poison, m0.bits);
  return op.unpacked({zext(word, op.resultWidth()), m0.poison});
}

} // namespace

void addInterpolation(OperationTable& table) {
  table.family("Interpolation");
  table.each("llvm.amdgcn.interp.mov",
             [](Site& s) { return attributeOf(s, 1)[parameterNumbered(s.operation.immediate(0))]; });
  table.each("llvm.amdgcn.interp.p1", fromLds);
  table.each("llvm.amdgcn.interp.p2", fromLds, second);
  table.each("llvm.amdgcn.interp.p1.f16", fromLds, ofHalves | truncates);
  table.each("llvm.amdgcn.interp.p2.f16", fromLds, second | ofHalves | truncates);
  table.each("llvm.amdgcn.lds.param.load", [](Site& s) { return attributeOf(s, 0).acrossQuad(); });
  table.whole("llvm.amdgcn.lds.direct.load", loadDirectly);
  table.each("llvm.amdgcn.interp.inreg.p10", fromRegisters);
  table.each("llvm.amdgcn.interp.inreg.p2", fromRegisters, second);
  table.each("llvm.amdgcn.interp.inreg.p10.f16", fromRegisters, ofHalves);
  table.each("llvm.amdgcn.interp.inreg.p2.f16", fromRegisters, second | ofHalves);
  table.each("llvm.amdgcn.interp.p10.rtz.f16", fromRegisters, ofHalves | truncates);
  table.each("llvm.amdgcn.interp.p2.rtz.f16", fromRegisters, second | ofHalves | truncates);
}

} // namespace wavecheck::ir
