#pragma once

#include "codegen/assembly.h"
#include "codegen/target.h"
#include "verify/decide.h"

#include <memory>

namespace llvm {
class Function;
} // namespace llvm

namespace wavecheck {

class Graph;

/// A function, as it is once llc's flags have become attributes and before any pass, and its machine code.
struct Subject {
  const llvm::Function& source;
  const Assembly& assembly;
  Target target;
};

/// Sets both sides up by the calling convention. Throws Unsupported.
std::unique_ptr<Comparison> compareWithMachine(Graph& graph, const Subject& subject);

/// The verdict on one function: wait counters, testing and proof. Never throws Unsupported.
Result checkFunction(const Subject& subject, const CheckOptions& options);

/// Runs one input on both sides.
Replay replayFunction(const Subject& subject, const Witness& witness);

} // namespace wavecheck
