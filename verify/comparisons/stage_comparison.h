#pragma once

#include "verify/comparisons/machine_comparison.h"

namespace llvm {
class MachineFunction;
} // namespace llvm

namespace wavecheck {

/// A function's IR against its MIR from any stage of the backend. The MIR stands where the subject's machine
/// code does, and so takes the same witness. Only results, memory and MODE are compared. Throws Unsupported.
std::unique_ptr<Comparison> compareWithStage(Graph& graph, const Subject& subject,
                                             const llvm::MachineFunction& stage);

} // namespace wavecheck
