#include "semantics/ir/host.h"
#include "semantics/state/fixed_function.h"
#include "support/errors.h"

#include <algorithm>

// What a wave asks of the rest of the chip: messages, clocks, and the counters and barriers of GDS. See
// fixed_function.h.

namespace wavecheck::ir {
namespace {

UnitRequest requestOf(const Operation& op, std::string_view name) {
  return requestByWave(op.context.effects, op.context.guard, name);
}

Elements answerTo(const Operation& op, UnitRequest request) {
  if (op.resultWidth() % 32 != 0)
    throw Unsupported("answer that does not fill its registers");
  return {op.context.defined(request.exchange(op.resultWidth() / 32))};
}

/// An operand that goes in M0.
Term inFirstLane(const Operation& op, size_t operand) {
  return readFirstLane(op.context.require(op.scalar(operand)), ballot(op.context.guard));
}

/// The variant is 1 if the wave halts until the host wakes it.
Elements sendMessage(const Operation& op) {
  requireHarmlessMessage(op.immediate(0), op.context.target.generation);
  const Element payload = asUniform(op.context, op.scalar(1));
  requestOf(op, op.variant == 1 ? "message and halt" : "message")
      .with(op.immediate(0))
      .write(0, payload.bits, payload.poison);
  return {};
}

Elements readCycles(const Operation& op) {
  if (op.variant == 1 && op.context.target.has("gfx10-3-insts"))
    throw Unsupported("llvm.readcyclecounter from a hardware register");
  return answerTo(op, requestOf(op, "cycles"));
}

Elements readRealTime(const Operation& op) {
  const Generation generation = op.context.target.generation;
  if (generation < Generation::Gfx8)
    throw Unsupported("a steady clock before GFX8");
  return answerTo(op, generation >= Generation::Gfx11 ? requestOf(op, "question").with(realTimeMessage)
                                                      : requestOf(op, "real time"));
}

/// Any value, and then the resource.
Elements synchroniseWaves(const Operation& op) {
  const WaveSynchronisation& kind = waveSynchronisations[op.variant];
  const Element value = kind.takesValue ? op.scalar(0) : op.context.defined(op.context.graph.constant(32, 0));
  requestOf(op, kind.name).with(inFirstLane(op, kind.takesValue) & 63).write(0, value.bits, value.poison);
  return {};
}

/// M0, the value, ordering, scope, volatility, the counter with the number of words, release and done. The
/// variant is 1 for a swap. They go in the instruction's offset as RDNA 3 13.4.3 says.
Elements countInOrder(const Operation& op) {
  const uint64_t index = op.immediate(5), words = std::max<uint64_t>(index >> 24, 1);
  const uint32_t offset =
      (index & 63) << 2 | op.immediate(6) << 8 | op.immediate(7) << 9 | op.variant << 12 | (words - 1) << 14;
  return answerTo(op, requestOf(op, "ordered count")
                          .with(offset)
                          .with(inFirstLane(op, 0))
                          .with(op.context.require(op.scalar(1))));
}

/// The value and the register's offset. The variant is 1 to subtract.
Elements updateStreamRegister(const Operation& op) {
  const unsigned index = op.immediate(1) >> 2 & 15, width = op.resultWidth();
  const Term old = requestOf(op, op.variant == 1 ? "subtract from stream" : "add to stream")
                       .with(index)
                       .with(op.context.require(op.scalar(0)))
                       .exchange(index < 8 ? 1 : 2);
  return {op.context.defined(width <= old.width()
                                 ? trunc(old, width)
                                 : concat(op.context.graph.arbitrary(width - old.width()), old))};
}

} // namespace

void addMessageOperations(OperationTable& table) {
  table.family("Messages, clocks and the units of GDS (operands only)");
  table.whole("llvm.amdgcn.s.sendmsg", sendMessage);
  table.whole("llvm.amdgcn.s.sendmsghalt", sendMessage, 1);
  table.whole("llvm.amdgcn.s.sendmsg.rtn", [](const Operation& op) {
    return answerTo(op, requestOf(op, "question").with(op.immediate(0)));
  });
  table.whole("llvm.amdgcn.s.memtime", readCycles);
  table.whole("llvm.readcyclecounter", readCycles, 1);
  table.whole("llvm.amdgcn.s.memrealtime", readRealTime);
  table.whole("llvm.readsteadycounter", readRealTime);
  for (unsigned index = 0; index < std::size(waveSynchronisations); ++index) {
    std::string name = "llvm.amdgcn.ds.gws." + std::string(waveSynchronisations[index].name);
    std::ranges::replace(name, '_', '.');
    table.whole(name, synchroniseWaves, index);
  }
  table.whole("llvm.amdgcn.ds.ordered.add", countInOrder);
  table.whole("llvm.amdgcn.ds.ordered.swap", countInOrder, 1);
  table.whole("llvm.amdgcn.ds.add.gs.reg.rtn", updateStreamRegister);
  table.whole("llvm.amdgcn.ds.sub.gs.reg.rtn", updateStreamRegister, 1);
}

} // namespace wavecheck::ir
