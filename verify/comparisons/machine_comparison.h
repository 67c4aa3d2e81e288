#pragma once

#include "codegen/read/assembly.h"
#include "codegen/target/target.h"

#include <memory>

namespace llvm {
class Function;
} // namespace llvm

namespace wavecheck {

class Comparison;
class Graph;
struct Knowledge;

/// A function, as it is once llc's flags have become attributes and before any pass, and its machine code.
struct Subject {
  const llvm::Function& source;
  const Assembly& assembly;
  Target target;
  const Knowledge* knowledge = nullptr;
  std::optional<uint32_t> declaredStackBytes; ///< If set, a proof keeps the code within so much.
};

/// Sets both sides up by the calling convention. Throws Unsupported.
std::unique_ptr<Comparison> compareWithMachine(Graph& graph, const Subject& subject);

} // namespace wavecheck
