#pragma once

#include "codegen/read/assembly.h"

namespace llvm {
class GlobalValue;
} // namespace llvm

namespace wavecheck {

/// The name that the code gives it.
std::string symbolNameOf(const llvm::GlobalValue& global);

/// Throws Unsupported unless the linker and the loader will treat its symbol, and those of its aliases, as
/// the source asks. Assembly without a target is an excerpt, which need not export its functions.
void refuseOtherBinding(const llvm::GlobalValue& global, const Assembly& assembly);

} // namespace wavecheck
