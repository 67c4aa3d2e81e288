#pragma once

namespace llvm {
class Function;
class Value;
} // namespace llvm

namespace wavecheck {

/// What a backend may make of a value: it is simplified, after its operands have been.
const llvm::Value& folded(const llvm::Value& value);

/// Whether LLVM's optimizer can show that some fence never runs. A backend knows no more than it does.
bool hasDeadFence(const llvm::Function& function);

/// Whether an alloca of no fixed size is left once that optimizer has run.
bool keepsDynamicAlloca(const llvm::Function& function);

} // namespace wavecheck
