#pragma once

#include "codegen/read/assembly.h"

namespace llvm {
class GlobalVariable;
} // namespace llvm

namespace wavecheck {

/// How the data that was emitted for a variable compares with its definition in IR.
struct DataComparison {
  struct Fault {
    std::string what; ///< Such as `byte 8 of @t`.
    uint64_t expected = 0;
    uint64_t actual = 0;
  };
  std::optional<Fault> fault;
  bool isComplete = true; ///< False if some or all of it could not be compared.
};

/// Compares the contents, size, alignment and whether it can be written. Throws Unsupported.
DataComparison compareEmittedData(const llvm::GlobalVariable& variable, const Assembly& assembly);

} // namespace wavecheck
