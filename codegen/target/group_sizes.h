#pragma once

#include <llvm/ADT/StringRef.h>

#include <vector>

namespace llvm {
class Function;
} // namespace llvm

namespace wavecheck {

/// How many work-items a function's work-groups may have.
struct GroupSizes {
  unsigned least = 1;
  unsigned most = 1024;
  bool isStated = false;
};

/// By "amdgpu-flat-work-group-size". As in LLVM, a range that is malformed or too wide states nothing.
GroupSizes groupSizesOf(const llvm::Function& function);

/// The numbers in an attribute, or none if it is malformed.
std::vector<uint32_t> numbersIn(const llvm::Function& function, llvm::StringRef attribute);

} // namespace wavecheck
