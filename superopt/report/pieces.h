#pragma once

#include <string>
#include <vector>

namespace llvm {
class Function;
} // namespace llvm

namespace wavecheck::superopt {

/// Distinct functions `@f` that each compute one value of a function from the nearest arithmetic above it,
/// the smallest first. Sizes count instructions. Uniform arguments are passed in SGPRs.
std::vector<std::string> piecesOf(const llvm::Function& function, size_t leastSize, size_t mostSize,
                                  bool areUniform);

} // namespace wavecheck::superopt
