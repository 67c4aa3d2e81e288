#include "semantics/isa/named_instruction.h"

#include "semantics/isa/table.h"
#include "semantics/state/lanes.h"

namespace wavecheck {

void runNamedInstruction(Wave& wave, const std::string& text, Term operand) {
  Instruction instruction = readInstruction(text);
  const Register m0{RegisterFile::M0};
  if (operand && (text == "s_ttracedata" || text == "s_sleep_var")) {
    wave.set(m0, readFirstLane(operand, wave.exec()));
    instruction.operands.push_back({.kind = Operand::Kind::Register, .reg = m0});
  } else if (operand) {
    instruction.operands.push_back({.integer = int64_t(operand.value().getZExtValue() & 0xffff)});
  }
  execute(wave, instruction);
}

} // namespace wavecheck
