#pragma once

#include "codegen/target/target.h"

#include <memory>

namespace llvm {
class MachineFunction;
} // namespace llvm

namespace wavecheck {

class Comparison;
class Graph;

/// A function of MIR before and after some passes. The two may come from different MirFiles.
struct MirSubject {
  const llvm::MachineFunction& before;
  const llvm::MachineFunction& after;
  Target target;
};

/// For a `before` that is generic. Compares memory, the physical registers that `before` writes, and the
/// values that its returns and S_NOPs name. Inputs are named like `$vgpr0`. Throws Unsupported.
std::unique_ptr<Comparison> compareMir(Graph& graph, const MirSubject& subject);

} // namespace wavecheck
