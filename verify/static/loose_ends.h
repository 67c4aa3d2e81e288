#pragma once

#include "codegen/read/assembly.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringSet.h>

namespace wavecheck {

/// Control flow that no check follows, in a file whose functions no compiler vouches for: a function that
/// runs on into the next, or that jumps to a place inside itself by an address from memory.
class LooseEnds {
public:
  /// `assembly` must outlive this.
  explicit LooseEnds(const Assembly& assembly);

  /// In words that can follow "unsupported". Empty if neither it nor a function that it names has any.
  std::string of(const MachineFunction& function) const { return reasons_.lookup(&function); }
  /// Whether other code names it, or runs on into it.
  bool isEntered(const MachineFunction& function) const { return entered_.contains(function.name); }

private:
  llvm::DenseMap<const MachineFunction*, std::string> reasons_;
  llvm::StringSet<> entered_;
};

} // namespace wavecheck
