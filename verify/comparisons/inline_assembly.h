#pragma once

#include "semantics/ir/operation.h"

namespace llvm {
class CallBase;
} // namespace llvm

namespace wavecheck {

/// Runs a statement of inline assembly in the source, on registers of its own, as the machine model would.
/// Throws Unsupported for one that does more than its constraints say.
Elements runInlineAssembly(const llvm::CallBase& call, const ir::Operation& operation);

} // namespace wavecheck
