#pragma once

#include "verify/comparisons/machine_comparison.h"

namespace wavecheck {

/// A function of IR before and after some passes, in two modules of one LLVMContext.
struct IrSubject {
  const llvm::Function& before;
  const llvm::Function& after;
  Target target;
  const Knowledge* knowledge = nullptr;
  /// Whether a function's caller may pass it poison. The hardware gives none to a kernel or a shader.
  bool takesPoison = true;
  /// Whether each lane must also make the same fences, acquires and releases, in the same order.
  bool comparesOrdering = false;
};

/// An argument, or an element of one, is poison if the input of its name with this added is all ones.
constexpr std::string_view poisonSuffix = ".poison";

/// Its other inputs have the names that compareWithMachine gives them. Throws Unsupported.
std::unique_ptr<Comparison> compareIr(Graph& graph, const IrSubject& subject);

} // namespace wavecheck
