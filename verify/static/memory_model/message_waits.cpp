#include "verify/static/memory_model/message_waits.h"

#include "semantics/isa/blocks.h"
#include "semantics/isa/counters.h"
#include "semantics/isa/memory.h"
#include "verify/static/memory_model/events.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace wavecheck::memory_model {
namespace {

bool saysDone(const Instruction& instruction) {
  constexpr int64_t done = 3;
  if (!hasTrait(instruction, {Trait::Message}) || instruction.operands.size() != 1)
    return false;
  const Operand& message = instruction.operands[0];
  return message.arguments.empty()
             ? (message.integer & 15) == done
             : message.arguments[0] == "MSG_GS_DONE" || message.arguments[0] == std::to_string(done);
}

bool isStore(const Opcode& opcode, const Instruction& instruction) {
  return opcode.isVectorMemory() && opcode.memory == MemoryClass::Store && !instruction.isInline;
}

bool needsRelease(const Opcode& opcode, const Instruction& instruction) {
  return (isStore(opcode, instruction) && opcode.unit != ExecutionUnit::Scratch) ||
         opcode.has(Trait::WritesBack) ||
         (opcode.isVectorMemory() && opcode.memory == MemoryClass::Atomic && !returnsOldValue(instruction));
}

/// An export, a message or a request of GDS.
bool isRequest(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  llvm::StringRef name = call ? llvm::Intrinsic::getBaseName(call->getIntrinsicID()) : "";
  return name.consume_front("llvm.amdgcn.") &&
         llvm::is_contained({"exp", "exp.compr", "exp.row", "s.sendmsg", "s.sendmsghalt", "ds.ordered.add",
                             "ds.ordered.swap", "ds.gws.init", "ds.gws.barrier", "ds.gws.sema.v",
                             "ds.gws.sema.br", "ds.gws.sema.release.all"},
                            name);
}

bool isRequest(const Opcode& opcode) {
  return opcode.unit == ExecutionUnit::Export || opcode.hasAny({Trait::Message, Trait::AlwaysGds});
}

bool releasesToRequest(const llvm::Function& source) {
  for (const llvm::Instruction& first : llvm::instructions(source))
    if (const auto* fence = llvm::dyn_cast<llvm::FenceInst>(&first);
        fence && llvm::isReleaseOrStronger(fence->getOrdering()) && scopeOf(*fence) > Scope::Group)
      for (const llvm::Instruction& second : llvm::instructions(source))
        if (isRequest(second) && llvm::isPotentiallyReachable(fence, &second))
          return true;
  return false;
}

/// A store from which some path leads to `message` with no wait for all stores.
const Instruction* storeInFlightAt(const FunctionBlocks& flow, size_t message, Generation generation,
                                   bool (*isPending)(const Opcode&, const Instruction&)) {
  const Counter stores = generation < Generation::Gfx10 ? Counter::Load : Counter::Store;
  llvm::SetVector<size_t> reached;
  reached.insert(message);
  for (size_t next = 0; next < reached.size(); ++next) {
    const Instruction& instruction = flow.code().instructions[reached[next]];
    const Opcode& opcode = flow.opcode(reached[next]);
    if (isPending(opcode, instruction))
      return &instruction;
    if (opcode.branching != Branching::Call && waitsOf(instruction, generation)[size_t(stores)] != 0)
      reached.insert_range(flow.before(reached[next]));
  }
  return nullptr;
}

} // namespace

void checkMessageWaits(const MachineFunction& code, const Target& target, StaticReport& report) {
  if (target.generation >= Generation::Gfx10 || llvm::none_of(code.instructions, saysDone))
    return;
  const FunctionBlocks flow(code);
  for (const auto [index, message] : llvm::enumerate(code.instructions))
    if (const Instruction* store =
            saysDone(message) ? storeInFlightAt(flow, index, target.generation, isStore) : nullptr)
      // A wait for a greater count may have covered the store, so it is no sure fault.
      return report.faults.push_back(
          {.check = "memory-model",
           .rule = "done-wait",
           .source = "SIInsertWaitcnts.cpp",
           .verdict = Verdict::Inconclusive,
           .message = cite(placeOf(*store)) + " may be in flight at " + cite(placeOf(message)),
           .fix = "`" + spellWait(Counter::Load, 0, target.generation) + "`",
           .second = placeOf(message)});
}

void checkRequestWaits(const llvm::Function& source, const MachineFunction& code, const Target& target,
                       StaticReport& report) {
  if (!releasesToRequest(source))
    return;
  const FunctionBlocks flow(code);
  for (size_t index = 0; index < code.instructions.size(); ++index)
    if (isRequest(flow.opcode(index)) && storeInFlightAt(flow, index, target.generation, needsRelease))
      report.obstacle =
          "a store may be in flight at a message, a request or an export that follows a release";
}

} // namespace wavecheck::memory_model
