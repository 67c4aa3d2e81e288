#include "semantics/ir/operation.h"
#include "semantics/state/float_unit.h"
#include "support/errors.h"

// Intrinsics that read and write the MODE register, or that round as it says.

namespace wavecheck::ir {
namespace {

/// What llvm.get.rounding gives for each value of MODE's four rounding bits, from AMDGPUUsage.
constexpr std::array<uint8_t, 16> roundingNumbers{1, 11, 14, 17, 8, 2, 15, 18, 9, 12, 3, 19, 10, 13, 16, 0};

Term modeOf(const Context& context) {
  return context.changedMode ? context.changedMode
                             : FloatUnit(context.launch, context.target.generation).mode();
}

/// The bits of MODE that llvm.get.fpmode shows.
int64_t floatModeMask(const Context& context) {
  return context.target.generation >= gfx9 ? 0x87f3ff : 0x7f3ff;
}

Elements setMode(Context& context, Term mode) {
  if (context.guard != context.launch.active())
    throw Unsupported("change of MODE under a condition");
  context.changedMode = mode;
  return {};
}

Term inFirstLane(const Operation& op, size_t operand) {
  return readFirstLane(op.context.require(op.scalar(operand)), op.context.launch.exec);
}

struct Field {
  unsigned offset;
  unsigned width;
};

Field fieldOf(const Operation& op) {
  constexpr uint64_t modeRegister = 1;
  const uint64_t code = op.immediate(0);
  if ((code & 63) != modeRegister)
    throw Unsupported("hardware register " + std::to_string(code & 63));
  const unsigned offset = code >> 6 & 31;
  return {offset, std::min<unsigned>((code >> 11 & 31) + 1, 32 - offset)};
}

Elements getField(const Operation& op) {
  const Field field = fieldOf(op);
  return {op.context.defined(zext(extract(modeOf(op.context), field.offset, field.width), 32))};
}

Elements setField(const Operation& op) {
  const Field field = fieldOf(op);
  return setMode(op.context,
                 insert(modeOf(op.context), field.offset, trunc(inFirstLane(op, 1), field.width)));
}

Term getRounding(Site& s) {
  const Term bits = trunc(modeOf(s.context), 4);
  Term number = s.context.graph.constant(32, 0);
  for (unsigned value = 0; value < roundingNumbers.size(); ++value)
    number = ite(eq(bits, value), roundingNumbers.at(value), number);
  return number;
}

Elements setRounding(const Operation& op) {
  const Term number = inFirstLane(op, 0);
  Term bits = op.context.graph.constant(4, 0);
  Term valid = op.context.graph.boolean(false);
  for (unsigned value = 0; value < roundingNumbers.size(); ++value) {
    bits = ite(eq(number, roundingNumbers.at(value)), value, bits);
    valid = valid | eq(number, roundingNumbers.at(value));
  }
  // Any other number leaves the rounding mode open, and nothing else.
  return setMode(op.context, insert(modeOf(op.context), 0, op.context.freeze({bits, ~valid})));
}

/// The settings for a constrained intrinsic with `round.dynamic`, which means what its instruction does.
FloatUnit dynamicUnit(const Site& s) {
  const Context& context = s.context;
  const Format format = s.format();
  if (!context.rules.floatObstacle.empty() || format == Format::BFloat ||
      (format == Format::Half && context.target.generation < gfx8))
    throw Unsupported("constrained intrinsic in another rounding mode");
  return {modeOf(context), context.target.generation};
}

template <Float (*Formula)(const FloatUnit&, Float, Float)>
Term roundDynamically(Site& s) {
  return withAnyNaN(Formula(dynamicUnit(s), s.raw(0), s.raw(1)), {s.raw(0), s.raw(1)}).bits;
}

Term fuseDynamically(Site& s) {
  const std::array operands{s.raw(0), s.raw(1), s.raw(2)};
  return withAnyNaN(fusedMultiplyAdd(dynamicUnit(s), operands[0], operands[1], operands[2]), operands).bits;
}

Term scaleDynamically(Site& s) {
  const FloatUnit unit = dynamicUnit(s);
  const Float result =
      rounded(unit, s.format(), [&](FloatMode mode) { return fscale(input(unit, s.raw(0)), s[1], mode); });
  return withAnyNaN(result, s.raw(0)).bits;
}

} // namespace

void addModeOperations(OperationTable& table) {
  table.family("The MODE register");
  table.whole("llvm.amdgcn.s.getreg", getField);
  table.whole("llvm.amdgcn.s.setreg", setField);
  table.each("llvm.experimental.constrained.fadd", roundDynamically<floatSum>);
  table.each("llvm.experimental.constrained.fsub", roundDynamically<floatDifference>);
  table.each("llvm.experimental.constrained.fmul", roundDynamically<floatProduct>);
  table.each("llvm.experimental.constrained.fma", fuseDynamically);
  table.each("llvm.experimental.constrained.ldexp", scaleDynamically);
  table.each("llvm.get.rounding", getRounding);
  table.whole("llvm.set.rounding", setRounding);
  table.each("llvm.get.fpmode",
             [](Site& s) { return zext(modeOf(s.context) & floatModeMask(s.context), s.type.width); });
}

} // namespace wavecheck::ir
