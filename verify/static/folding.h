#pragma once

namespace llvm {
class Value;
} // namespace llvm

namespace wavecheck {

/// What a backend may make of a value: it is simplified, after its operands have been.
const llvm::Value& folded(const llvm::Value& value);

} // namespace wavecheck
