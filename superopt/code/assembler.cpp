#include "superopt/code/assembler.h"

#include "codegen/target/instruction_encoder.h"

namespace wavecheck::superopt {

struct Assembler::Backend : InstructionEncoder {
  using InstructionEncoder::InstructionEncoder;
};

Assembler::Assembler(const Target& target) : backend_(std::make_unique<Backend>(target)) {}
Assembler::~Assembler() = default;

std::optional<Cost> Assembler::costOf(const std::string& instruction) {
  auto [entry, fresh] = known_.try_emplace(instruction);
  if (!fresh)
    return entry->second;
  if (const auto [encoded, refusals] = backend_->assemble(instruction);
      refusals.empty() && encoded.size() == 1)
    entry->second = Cost{encoded[0].latency, encoded[0].bytes, 1};
  return entry->second;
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
