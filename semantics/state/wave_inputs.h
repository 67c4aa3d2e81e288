#pragma once

#include "semantics/term/graph.h"

// Inputs that both a register and an intrinsic give, and that few functions need.
namespace wavecheck {

inline Term returnAddressOf(Graph& graph) { return graph.input("return-address", 64, Scope::Wave); }

/// EXEC as a shader finds it, where it sets its own.
inline Term execBeforeSetting(Graph& graph) {
  return graph.input("exec-before", graph.waveSize(), Scope::Wave);
}

/// A launch has this symbol if the source reads the program counter. It is bits 47:32 of the code's address.
constexpr std::string_view codeAddressSymbol = "llvm.amdgcn.s.getpc";

} // namespace wavecheck
