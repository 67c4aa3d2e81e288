#pragma once

#include <llvm/ADT/SmallVector.h>

#include <cstdint>
#include <optional>

namespace llvm {
class Function;
class Value;
} // namespace llvm

// What an entry point's IR surely needs, whatever the backend makes of it.
namespace wavecheck::launch {

bool isKernel(const llvm::Function& source);

/// The function, and then each that is defined and that it calls by name, directly or not.
llvm::SmallVector<const llvm::Function*, 4> withCallees(const llvm::Function& source);

/// Whether a value reaches a side effect, a branch or a result.
bool isNeeded(const llvm::Value& value);

/// How a function and its callees use the objects of one address space.
struct SpaceUse {
  /// Each access is to an object of known size, and no constant offset leads out of it.
  bool staysInObjects = true;
  uint64_t leastBytes = 0;        ///< Of the objects that no compiler can remove.
  uint64_t smallestIndexed = 0;   ///< If every alloca is indexed by a variable, the size of the smallest.
  bool hasLateAlloca = false;     ///< One that is not made on entry, and so moves the stack pointer.
  bool mayHaveLateAlloca = false; ///< One behind other code, which the backend may expand into a loop.
  bool hasDynamicAlloca = false;  ///< One of no fixed size.
};
SpaceUse useOfLds(const llvm::Function& source, bool externalsAreLinked);
SpaceUse useOfScratch(const llvm::Function& source);

/// The most that the allocas outside an entry block add to the stack. Nothing if one has a variable size.
std::optional<uint64_t> lateAllocaBytes(const llvm::Function& source);

} // namespace wavecheck::launch
