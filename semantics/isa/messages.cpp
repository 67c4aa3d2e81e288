// What a wave asks of the rest of the chip: messages, clocks, and the counters and barriers of GDS. See
// fixed_function.h.

#include "semantics/isa/families.h"
#include "semantics/isa/memory.h"
#include "semantics/state/fixed_function.h"
#include "support/errors.h"

#include <llvm/ADT/StringSwitch.h>

namespace wavecheck {
namespace {

constexpr uint32_t saveWaveMessage = 0x84;

/// Helper lanes do not count.
UnitRequest requestOf(const Wave& wave, std::string_view operation) {
  if (const Term exec = wave.exec(); exec != wave.launch().exec)
    wave.effects().unprovedIf(wave.guard() & ne(exec, 0) & eq(exec & wave.launch().exec, 0),
                              "a message or a request of GDS with only lanes on that were not launched");
  return requestByWave(wave.effects(), wave.guard() & wave.active() & wave.launch().active(), operation);
}

/// For a request that others see. The hardware makes it whatever EXEC is, and no lane would record that.
UnitRequest visibleRequestOf(const Wave& wave, std::string_view operation) {
  wave.effects().unmodelledIf(wave.guard() & eq(wave.exec(), 0),
                              "a message or a request of GDS with no lane on");
  return requestOf(wave, operation);
}

/// From `sendmsg(kind, operation, stream)`, or a number.
uint32_t messageNumber(const Instruction& instruction) {
  const Operand& operand = instruction.operands.back();
  if (operand.kind == Operand::Kind::Integer)
    return operand.integer;
  const auto field = [&](size_t index) -> uint32_t {
    const llvm::StringRef text = index < operand.arguments.size() ? operand.arguments[index].c_str() : "0";
    if (uint32_t number = 0; !text.getAsInteger(0, number))
      return number;
    const int number = llvm::StringSwitch<int>(text)
                           .Case("GS_OP_NOP", 0)
                           .Cases({"MSG_INTERRUPT", "GS_OP_CUT"}, 1)
                           .Cases({"MSG_GS", "MSG_HS_TESSFACTOR", "GS_OP_EMIT"}, 2)
                           .Cases({"MSG_GS_DONE", "GS_OP_EMIT_CUT"}, 3)
                           .Case("MSG_ORDERED_PS_DONE", 7)
                           .Case("MSG_GS_ALLOC_REQ", 9)
                           .Case("MSG_RTN_GET_DOORBELL", 0x80)
                           .Case("MSG_RTN_GET_DDID", 0x81)
                           .Case("MSG_RTN_GET_TMA", 0x82)
                           .Case("MSG_RTN_GET_REALTIME", realTimeMessage)
                           .Case("MSG_RTN_SAVE_WAVE", saveWaveMessage)
                           .Case("MSG_RTN_GET_TBA", 0x85)
                           .Default(-1);
    if (number < 0)
      throw Unsupported("message " + text.str());
    return number;
  };
  return field(0) | field(1) << 4 | field(2) << 8;
}

template <bool halts>
void sendMessage(Wave& wave, const Instruction& instruction) {
  expectOperands(wave, instruction, 1);
  // This one only frees the VGPRs just before the program ends.
  if (const auto& fields = instruction.operands[0].arguments;
      !halts && !fields.empty() && fields[0] == "MSG_DEALLOC_VGPRS")
    return;
  const uint32_t message = messageNumber(instruction);
  requireHarmlessMessage(message, wave.generation());
  visibleRequestOf(wave, halts ? "message and halt" : "message").with(message).write(0, wave.m0());
}

template <unsigned words>
void askByMessage(Wave& wave, const Instruction& instruction) {
  expectOperands(wave, instruction, 2);
  const uint32_t message = messageNumber(instruction);
  const auto request = message == saveWaveMessage ? visibleRequestOf : requestOf;
  wave.write(instruction.operands[0], request(wave, "question").with(message).exchange(words));
}

Meaning readClock(const char* clock) {
  return [=](Wave& wave, const Instruction& instruction) {
    allowModifiers(instruction, {});
    expectOperands(wave, instruction, 1);
    wave.write(instruction.operands[0], requestOf(wave, clock).exchange(2));
  };
}

/// The instruction's offset.
uint32_t checkGdsForm(const Wave& wave, const Instruction& instruction, size_t operands) {
  allowModifiers(instruction, {"offset", "gds"});
  expectOperands(wave, instruction, operands);
  return numberOf(wave, instruction, "offset");
}

/// The resource is M0[21:16] plus the offset (RDNA 3 13.4.4).
Meaning synchroniseWaves(const WaveSynchronisation& kind) {
  return [&kind](Wave& wave, const Instruction& instruction) {
    const uint32_t offset = checkGdsForm(wave, instruction, kind.takesValue);
    wave.effects().assume("gws-accepted");
    visibleRequestOf(wave, kind.name)
        .with((lshr(wave.m0(), 16) + offset) & 63)
        .write(0, kind.takesValue ? wave.read(instruction.operands[0]) : wave.graph().constant(32, 0));
  };
}

void countInOrder(Wave& wave, const Instruction& instruction) {
  constexpr uint32_t kindOfShader = 3 << 10;
  const uint32_t offset = checkGdsForm(wave, instruction, 2);
  wave.effects().assume("ordered-count-stage");
  wave.write(instruction.operands[0], visibleRequestOf(wave, "ordered count")
                                          .with(offset & ~kindOfShader)
                                          .with(wave.m0())
                                          .with(wave.read(instruction.operands[1]))
                                          .exchange(1));
}

/// The last eight of these registers have 64 bits (RDNA 3 12.6.1).
Meaning updateStreamRegister(const char* operation) {
  return [=](Wave& wave, const Instruction& instruction) {
    const uint32_t index = checkGdsForm(wave, instruction, 2) >> 2 & 15;
    Register result = wave.registerOf(instruction.operands[0]);
    result.count = index < 8 ? 1 : 2;
    wave.write(result, requestOf(wave, operation)
                           .with(index)
                           .with(wave.read(instruction.operands[1]))
                           .exchange(result.count));
  };
}

} // namespace

void addMessageInstructions(InstructionTable& table) {
  table.beginFamily("Messages, clocks and the units of GDS (operands only)");
  table.add("s_sendmsg", sendMessage<false>);
  table.add("s_sendmsghalt", sendMessage<true>);
  table.add("s_sendmsg_rtn_b32", askByMessage<1>).since(gfx11);
  table.add("s_sendmsg_rtn_b64", askByMessage<2>).since(gfx11);
  table.add("s_memtime", readClock("cycles")).until(gfx10);
  table.add("s_memrealtime", readClock("real time")).only(gfx8, gfx10);
  for (const WaveSynchronisation& kind : waveSynchronisations)
    table.add("ds_gws_" + std::string(kind.name), synchroniseWaves(kind)).until(gfx11);
  table.add("ds_ordered_count", countInOrder).until(gfx11);
  table.add("ds_add_gs_reg_rtn", updateStreamRegister("add to stream")).only(gfx11, gfx11);
  table.add("ds_sub_gs_reg_rtn", updateStreamRegister("subtract from stream")).only(gfx11, gfx11);
}

} // namespace wavecheck
