#include "superopt/code/assembler.h"

#include "codegen/read/assembly.h"
#include "semantics/isa/opcode.h"

#include <algorithm>

namespace wavecheck::superopt {

Assembler::Assembler(const Target& target)
    : encoder_(target), quickest_(encoder_.assemble("v_mov_b32 v0, v1").instructions.at(0).latency) {}

/// LLVM's models give no rates of issue. They state a slower vector instruction as a longer latency.
const Assembler::Timing& Assembler::timingOf(const std::string& instruction) {
  auto [entry, fresh] = known_.try_emplace(instruction);
  Timing& timing = entry->second;
  if (!fresh)
    return timing;
  const auto [encoded, refusals] = encoder_.assemble(instruction);
  if (!refusals.empty() || encoded.size() != 1)
    return timing;
  timing.cost = Cost{1, encoded[0].bytes, 1};
  timing.clobbersSource = encoded[0].clobbersSource;
  const Instruction read = readInstruction(instruction);
  const Opcode* opcode = findOpcode(read.mnemonic);
  if (!opcode)
    return timing;
  if (opcode->isVectorAlu())
    timing.cost->cycles += std::max(encoded[0].latency - quickest_, 0);
  else if (opcode->has(Trait::Nop) && read.operands.size() == 1)
    timing.cost->cycles += int(read.operands[0].integer & 15);
  if (opcode->isVectorAlu() || (opcode->unit == ExecutionUnit::Salu && opcode->branching == Branching::None &&
                                !opcode->hasAny({Trait::AnswersLate, Trait::Barrier})))
    timing.latency = encoded[0].latency;
  return timing;
}

std::optional<Cost> Assembler::costOfAll(llvm::ArrayRef<std::string> instructions) {
  Cost total;
  for (const std::string& instruction : instructions) {
    std::optional<Cost> cost = costOf(instruction);
    if (!cost)
      return std::nullopt;
    total += *cost;
  }
  return total;
}

} // namespace wavecheck::superopt
