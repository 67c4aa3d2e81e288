// s_barrier, and GFX12's split and named barriers.

#include "semantics/isa/families.h"
#include "semantics/isa/table.h"
#include "support/errors.h"

namespace wavecheck {
namespace {

using Kind = Synchronisation::Kind;

constexpr int64_t workGroupBarrier = -1;

/// The number in the only operand, or nothing if that is M0.
std::optional<int64_t> barrierNumber(const Wave& wave, const Instruction& instruction) {
  allowModifiers(instruction, {});
  expectOperands(wave, instruction, 1);
  const Operand& operand = instruction.operands[0];
  if (operand.kind == Operand::Kind::Register && operand.reg.file == RegisterFile::M0)
    return std::nullopt;
  if (operand.kind != Operand::Kind::Integer)
    wave.malformed("expected a barrier's number or m0");
  const int64_t number = llvm::SignExtend64<16>(operand.integer);
  if (number < workGroupBarrier)
    throw Unsupported("trap or cluster barrier");
  return number;
}

/// M0 holds a named barrier's number in bits 5:0, and its count of members in bits 22:16.
Term operate(Wave& wave, const Instruction& instruction, Kind kind) {
  const std::optional<int64_t> number = barrierNumber(wave, instruction);
  Synchronisation event{kind, wave.guard(), number != workGroupBarrier};
  if (event.isNamed) {
    wave.effects().assume("named-barriers");
    event.name = number ? wave.graph().constant(32, *number) : wave.m0() & 0x3f;
    event.members = number || kind == Kind::Join ? Term() : zext(extract(wave.m0(), 16, 7), 32);
  } else if (kind != Kind::Signal && kind != Kind::Wait) {
    throw Unsupported(instruction.mnemonic + " on the work-group's barrier");
  }
  return wave.effects().synchronise(event);
}

void wholeBarrier(Wave& wave, const Instruction& instruction) {
  allowModifiers(instruction, {});
  expectOperands(wave, instruction, 0);
  for (const Kind kind : {Kind::Signal, Kind::Wait})
    wave.effects().synchronise({kind, wave.guard()});
}

void leave(Wave& wave, const Instruction& instruction) {
  allowModifiers(instruction, {});
  wave.effects().assume("named-barriers");
  wave.effects().synchronise({Kind::Leave, wave.guard(), /*isNamed=*/true});
  wave.setScc(wave.graph().junk(1, Scope::Wave));
}

} // namespace

void addBarrierInstructions(InstructionTable& table) {
  const auto add = [&](const char* mnemonic, Kind kind) {
    table
        .add(mnemonic,
             [kind](Wave& wave, const Instruction& instruction) { operate(wave, instruction, kind); })
        .since(gfx12);
  };
  table.beginFamily("Barriers");
  table.add("s_barrier", wholeBarrier).until(gfx11);
  add("s_barrier_signal", Kind::Signal);
  add("s_barrier_wait", Kind::Wait);
  add("s_barrier_init", Kind::Init);
  add("s_barrier_join", Kind::Join);
  table.add("s_barrier_leave", leave).since(gfx12);
  table
      .add("s_barrier_signal_isfirst",
           [](Wave& wave, const Instruction& instruction) {
             wave.setScc(operate(wave, instruction, Kind::Signal));
           })
      .since(gfx12);
}

} // namespace wavecheck
