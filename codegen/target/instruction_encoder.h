#pragma once

#include "codegen/target/target.h"

#include <memory>
#include <optional>
#include <vector>

namespace wavecheck {

/// LLVM's assembler and scheduling model for one processor. It alone says what can be encoded.
class InstructionEncoder {
public:
  explicit InstructionEncoder(const Target& target);
  ~InstructionEncoder();

  struct Encoded {
    int bytes = 0;
    int latency = 1;
    /// A result that is written before all sources are read lies in a source. The assembler lets that pass.
    bool clobbersSource = false;
  };
  struct Refusal {
    size_t line = 0; ///< Counted from 0.
    std::string message;
  };
  struct Answer {
    std::vector<Encoded> instructions;
    std::vector<Refusal> refusals;
  };
  /// Without a suffix, an instruction gets its shortest encoding. Labels need not be defined.
  Answer assemble(const std::string& lines) const;

  /// An instruction by the names of LLVM's TableGen files.
  struct Record {
    std::string opcode; ///< That of its pseudo-instruction, if one has the same name.
    /// Registers such as `VGPR0_VGPR1`, and numbers, which include the modifiers.
    std::vector<std::string> results, sources;
  };
  std::optional<Record> recordOf(const std::string& instruction) const;

private:
  struct Backend;
  std::unique_ptr<Backend> backend_;
};

} // namespace wavecheck
