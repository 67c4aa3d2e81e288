#pragma once

#include <llvm/Support/CommandLine.h>

namespace wavecheck {

/// Gives each of the linked LLVM's options, which are global, its default again.
inline void resetLlvmOptions() {
  for (const auto& [name, option] : llvm::cl::getRegisteredOptions())
    if (option->getNumOccurrences() > 0)
      option->reset();
}

} // namespace wavecheck
