#pragma once

#include "codegen/read/assembly.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace wavecheck::superopt {

/// Calls `rename` for each register that some text names, and puts the answer in its place.
std::string renameRegisters(std::string_view text, llvm::function_ref<Register(Register)> rename);

/// One instruction's text, in pieces that can be exchanged.
struct InstructionText {
  explicit InstructionText(std::string_view text);
  std::string joined() const;

  std::string mnemonic; ///< With its suffix.
  std::vector<std::string> operands;
  std::string modifiers; ///< With the space before them.
};

} // namespace wavecheck::superopt
