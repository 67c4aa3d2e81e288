#include "semantics/ir/operation.h"
#include "support/errors.h"

// Fences and barriers.

namespace wavecheck::ir {
namespace {

using Kind = Synchronisation::Kind;

constexpr int64_t workGroupBarrier = -1;

Elements fence(const Operation& op) {
  op.context.effects.synchronise({Kind::Fence, op.context.guard});
  return {};
}

Elements wholeBarrier(const Operation& op) {
  for (const Kind kind : {Kind::Signal, Kind::Wait})
    op.context.effects.synchronise({kind, op.context.guard});
  return {};
}

/// Whether the first operand, a barrier's number, stands for a named one.
bool isNamed(const Operation& op) {
  const int64_t number = llvm::SignExtend64(op.immediate(0), op.operands[0].type.width);
  if (number < workGroupBarrier)
    throw Unsupported("trap or cluster barrier");
  return number != workGroupBarrier;
}

Elements signal(const Operation& op) {
  if (isNamed(op))
    throw Unsupported("named barrier given by its number");
  const Term isFirst = op.context.effects.synchronise({Kind::Signal, op.context.guard});
  return op.results.empty() ? Elements() : Elements{op.context.defined(isFirst)};
}

Elements wait(const Operation& op) {
  op.context.effects.synchronise({Kind::Wait, op.context.guard, isNamed(op)});
  return {};
}

/// The operands are the barrier's variable and, if there is a second, its number of members.
Elements named(const Operation& op) {
  Context& context = op.context;
  const auto uniform = [&](size_t operand) {
    const Term value = context.require(op.scalar(operand));
    const Term first = readFirstLane(value, ballot(context.guard));
    context.undefinedIf(ne(value, first));
    return first;
  };
  Synchronisation event{Kind(op.variant), context.guard, /*isNamed=*/true};
  if (event.kind != Kind::Leave)
    event.name = uniform(0);
  if (op.operands.size() > 1) {
    // A work-group has at most 32 waves.
    event.members = uniform(1);
    context.undefinedIf(ugt(event.members, 32));
  }
  context.effects.synchronise(event);
  return {};
}

} // namespace

void addBarriers(OperationTable& table) {
  table.family("Fences and barriers");
  table.whole("fence", fence);
  table.whole("llvm.amdgcn.wave.barrier", fence);
  table.whole("llvm.amdgcn.s.barrier", wholeBarrier);
  table.whole("llvm.amdgcn.s.barrier.signal", signal);
  table.whole("llvm.amdgcn.s.barrier.signal.isfirst", signal);
  table.whole("llvm.amdgcn.s.barrier.wait", wait);
  table.whole("llvm.amdgcn.s.barrier.signal.var", named, unsigned(Kind::Signal));
  table.whole("llvm.amdgcn.s.barrier.init", named, unsigned(Kind::Init));
  table.whole("llvm.amdgcn.s.barrier.join", named, unsigned(Kind::Join));
  table.whole("llvm.amdgcn.s.barrier.leave", named, unsigned(Kind::Leave));
}

} // namespace wavecheck::ir
