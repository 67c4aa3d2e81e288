#pragma once

#include "codegen/target/target.h"

#include <string>

namespace llvm {
class Function;
} // namespace llvm

namespace wavecheck {

/// Names something in a function or its callees that a proof does not follow, and that so rules one out.
std::string findUnfollowed(const llvm::Function& source, const Target& target);

} // namespace wavecheck
