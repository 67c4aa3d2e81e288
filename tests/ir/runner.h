#pragma once

#include <llvm/ADT/APInt.h>

#include <set>
#include <string>
#include <vector>

namespace llvm {
class Function;
} // namespace llvm

namespace wavecheck {

/// Everything that a function can give on these arguments, over all of its options: elements in hex and
/// joined by spaces, `poison`, or `undefined`. Arbitrary bits are zeros, or ones with `onesForArbitrary`.
struct Choices {
  bool onesForArbitrary = false;
  bool doubts = false; ///< Also try the unlikely reading of disputed rules.
  bool notes = false;  ///< Append each assumption, and `readable:BYTES` for what the machine may read.
};
std::set<std::string> behaviours(const llvm::Function& function, const std::vector<llvm::APInt>& elements,
                                 Choices choices = {});

/// The same for @f in a module's text, or `unsupported: REASON`.
std::set<std::string> behaviours(const std::string& module, Choices choices = {});

} // namespace wavecheck
