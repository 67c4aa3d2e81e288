#pragma once

#include "codegen/abi/abi.h"
#include "verify/core/comparison.h"

namespace wavecheck {

/// A value's name, type and formats, without its elements.
Described describeValue(std::string name, llvm::Type* type, const llvm::DataLayout& layout);

/// A function's arguments as terms over new inputs, with hints for testing them.
std::vector<Described> makeArguments(const llvm::Function& function, const Abi& abi, const Target& target,
                                     const Launch& launch);

} // namespace wavecheck
