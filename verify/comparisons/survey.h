#pragma once

#include <vector>

namespace llvm {
class Function;
class GlobalValue;
} // namespace llvm

namespace wavecheck {

/// What a function, with all that it calls, needs of its surroundings.
struct Survey {
  std::vector<const llvm::GlobalValue*> globals; ///< Intrinsics aside.
  bool usesFlatPointers = false;
  bool castsAddressSpaces = false;
  bool hasAllocas = false;
  bool readsRuntimeData = false; ///< The dispatch packet, the queue or the implicit arguments.
  bool changesMode = false;
  bool writesInactiveLanes = false;
};

Survey surveyFunction(const llvm::Function& function);

} // namespace wavecheck
