#include "semantics/ir/operation.h"

#include <algorithm>

// Intrinsics that compute nothing, or nothing but their operand.

namespace wavecheck::ir {
namespace {

Elements nothing(const Operation& op) {
  Elements results;
  for (const ScalarType& type : op.results)
    results.push_back(op.context.defined(op.context.graph.constant(type.width, 0)));
  return results;
}

Elements unchecked(const Operation& op) {
  op.context.effects.assume("hints-unchecked");
  return nothing(op);
}

/// The intrinsics that stand for the instruction of the same name. The first few may wait for LDS.
constexpr const char* namedInstructions[] = {"s.waitcnt",
                                             "s.wait.dscnt",
                                             "s.wait.asynccnt",
                                             "s.wait.tensorcnt",
                                             "s.wait.loadcnt",
                                             "s.wait.storecnt",
                                             "s.wait.kmcnt",
                                             "s.wait.expcnt",
                                             "s.wait.samplecnt",
                                             "s.wait.bvhcnt",
                                             "s.sleep",
                                             "s.sleep.var",
                                             "s.monitor.sleep",
                                             "s.setprio",
                                             "s.setprio.inc.wg",
                                             "s.incperflevel",
                                             "s.decperflevel",
                                             "s.ttracedata",
                                             "s.ttracedata.imm",
                                             "s.dcache.inv",
                                             "s.dcache.inv.vol",
                                             "s.dcache.wb",
                                             "s.dcache.wb.vol",
                                             "buffer.wbinvl1",
                                             "buffer.wbinvl1.sc",
                                             "buffer.wbinvl1.vol",
                                             "s.nop"};
constexpr size_t waitsForLds = 4;

Elements runNamed(const Operation& op) {
  Context& context = op.context;
  if (!context.runInstruction)
    return unchecked(op);
  std::string mnemonic = namedInstructions[op.variant];
  std::ranges::replace(mnemonic, '.', '_');
  context.runInstruction(mnemonic, op.operands.empty() ? Term() : zext(op.scalar(0).bits, 32));
  return {};
}

/// Hand-written code puts a wait for LDS where one lane reads what another of its wave wrote.
Elements waitForLds(const Operation& op) {
  op.context.effects.synchronise({Synchronisation::Kind::Fence, op.context.guard});
  return runNamed(op);
}

Elements firstOperand(const Operation& op) { return op.operands[0].elements; }

Elements assume(const Operation& op) {
  op.context.undefinedIf(~op.context.require(op.scalar(0)));
  return {};
}

Elements unreachable(const Operation& op) {
  op.context.undefinedIf(op.context.graph.boolean(true));
  return {};
}

Elements trap(const Operation& op) {
  op.context.effects.unmodelledIf(op.context.guard, "trap");
  return {};
}

Elements anyBoolean(const Operation& op) { return {op.context.defined(op.context.graph.option(1))}; }

Elements dead(const Operation& op) {
  Elements results;
  for (const ScalarType& type : op.results)
    results.push_back(op.context.poison(type.width));
  return results;
}

} // namespace

void addHints(OperationTable& table) {
  table.family("Hints");
  table.whole("llvm.assume", assume);
  table.whole("llvm.amdgcn.unreachable", unreachable);
  table.whole("llvm.amdgcn.dead", dead);
  for (const char* name : {"llvm.trap", "llvm.debugtrap", "llvm.ubsantrap"})
    table.whole(name, trap);
  for (const char* name : {"llvm.allow.runtime.check", "llvm.allow.ubsan.check", "llvm.is.constant"})
    table.whole(name, anyBoolean);
  for (const char* name : {"llvm.expect", "llvm.expect.with.probability", "llvm.ssa.copy",
                           "llvm.launder.invariant.group", "llvm.strip.invariant.group"})
    table.whole(name, firstOperand);
  for (const char* name :
       {"donothing", "sideeffect", "fake.use", "prefetch", "pseudoprobe", "invariant.start", "invariant.end",
        "experimental.noalias.scope.decl", "experimental.convergence.entry",
        "experimental.convergence.anchor", "experimental.convergence.loop"})
    table.whole(std::string("llvm.") + name, nothing);
  // The model has no caches or timing, and a wave's memory operations take effect in order.
  for (const char* name : {"sched.barrier", "sched.group.barrier", "iglp.opt", "s.prefetch.data",
                           "s.buffer.prefetch.data", "global.prefetch", "flat.prefetch"})
    table.whole(std::string("llvm.amdgcn.") + name, unchecked);
  for (const auto [index, name] : llvm::enumerate(namedInstructions))
    table.whole(std::string("llvm.amdgcn.") + name, index < waitsForLds ? waitForLds : runNamed, index);
}

} // namespace wavecheck::ir
