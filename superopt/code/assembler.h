#pragma once

#include "codegen/target/target.h"
#include "superopt/code/cost.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringMap.h>

#include <memory>
#include <optional>

namespace wavecheck::superopt {

/// LLVM's assembler and scheduling model for one processor. It alone says what is legal and what it costs.
class Assembler {
public:
  explicit Assembler(const Target& target);
  ~Assembler();

  /// Nothing if the assembler refuses the instruction. Without a suffix, it gets its shortest encoding.
  std::optional<Cost> costOf(const std::string& instruction);
  std::optional<Cost> costOfAll(llvm::ArrayRef<std::string> instructions);

private:
  struct Backend;
  std::unique_ptr<Backend> backend_;
  llvm::StringMap<std::optional<Cost>> known_;
};

} // namespace wavecheck::superopt
