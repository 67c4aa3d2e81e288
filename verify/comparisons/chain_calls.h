#pragma once

#include "semantics/ir/operation.h"
#include "semantics/isa/wave.h"

namespace wavecheck {

/// A shader's calls of llvm.amdgcn.cs.chain, each of which jumps to another shader for good. Both sides
/// record what they hand over, as for an unknown callee.
class ChainCalls {
public:
  /// Throws Unsupported.
  explicit ChainCalls(const llvm::Function& shader);

  bool empty() const { return isEmpty_; }
  void makeFromSource(const ir::Operation& call) const;
  /// `entry` is the wave as the shader found it.
  void makeFromCode(Wave& wave, Term destination, const Wave& entry) const;

private:
  void checkPreserved(const Wave& wave, const Wave& entry) const;

  bool isEmpty_ = true;
  /// The most that any call passes. Machine code does not say which call it makes.
  unsigned scalarWords_ = 0;
  unsigned vectorWords_ = 0;
  bool keepsInactiveLanes_ = false;
  bool keepsActiveLanes_ = false;
};

} // namespace wavecheck
