#include "verify/static/memory_model/message_waits.h"

#include "semantics/isa/blocks.h"
#include "semantics/isa/counters.h"

#include <llvm/ADT/SetVector.h>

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

/// A store from which some path leads to `message` with no wait for all of vmcnt.
const Instruction* storeInFlightAt(const FunctionBlocks& flow, size_t message, Generation generation) {
  llvm::SetVector<size_t> reached;
  reached.insert(message);
  for (size_t next = 0; next < reached.size(); ++next) {
    const Instruction& instruction = flow.code().instructions[reached[next]];
    const Opcode& opcode = flow.opcode(reached[next]);
    if (opcode.isVectorMemory() && opcode.memory == MemoryClass::Store && !instruction.isInline)
      return &instruction;
    if (opcode.branching != Branching::Call && waitsOf(instruction, generation)[size_t(Counter::Load)] != 0)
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
            saysDone(message) ? storeInFlightAt(flow, index, target.generation) : nullptr)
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

} // namespace wavecheck::memory_model
