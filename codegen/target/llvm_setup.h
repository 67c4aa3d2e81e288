#pragma once

namespace llvm {
class Target;
class Triple;
} // namespace llvm

namespace wavecheck {

/// Registers the AMDGPU target and llc's code-generation options with the linked LLVM, once.
void initializeLlvm();

/// Throws InputError for a triple that is not AMDGPU's.
const llvm::Target& findLlvmTarget(const llvm::Triple& triple);

} // namespace wavecheck
