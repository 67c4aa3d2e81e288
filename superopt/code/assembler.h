#pragma once

#include "codegen/target/instruction_encoder.h"
#include "superopt/code/cost.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringMap.h>

namespace wavecheck::superopt {

/// LLVM's assembler and scheduling model for one processor. It alone says what is legal and what it costs.
class Assembler {
public:
  explicit Assembler(const Target& target);

  /// Nothing if the assembler refuses the instruction. Without a suffix, it gets its shortest encoding.
  std::optional<Cost> costOf(const std::string& instruction) { return timingOf(instruction).cost; }
  std::optional<Cost> costOfAll(llvm::ArrayRef<std::string> instructions);
  /// The cycles from its issue until an ALU instruction's result can be used, and 0 for any other.
  int latencyOf(const std::string& instruction) { return timingOf(instruction).latency; }
  /// Whether LLVM's register allocator would keep its result apart from a source that it overlaps.
  bool clobbersSource(const std::string& instruction) { return timingOf(instruction).clobbersSource; }
  const InstructionEncoder& encoder() const { return encoder_; }

private:
  struct Timing {
    std::optional<Cost> cost;
    int latency = 0;
    bool clobbersSource = false;
  };
  const Timing& timingOf(const std::string& instruction);

  InstructionEncoder encoder_;
  int quickest_; ///< The latency of a vector instruction that issues at the full rate.
  llvm::StringMap<Timing> known_;
};

} // namespace wavecheck::superopt
