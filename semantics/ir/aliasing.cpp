#include "semantics/ir/frame.h"

#include <llvm/Analysis/ScopedNoAliasAA.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TypeBasedAliasAnalysis.h>
#include <llvm/IR/Instruction.h>

namespace wavecheck::ir {
namespace {

/// Each access is held against this many earlier ones, so that the work stays linear.
constexpr size_t mostRemembered = 64;

/// Whether !tbaa, or !alias.scope and !noalias, promise that two accesses do not overlap.
bool areDeclaredApart(const llvm::MemoryLocation& a, const llvm::MemoryLocation& b) {
  const llvm::TargetLibraryInfoImpl noLibrary{llvm::Triple()};
  const llvm::TargetLibraryInfo library(noLibrary);
  llvm::AAResults none(library);
  llvm::SimpleAAQueryInfo query(none);
  return llvm::ScopedNoAliasAAResult().alias(a, b, query, nullptr) == llvm::AliasResult::NoAlias ||
         llvm::TypeBasedAAResult(false).alias(a, b, query, nullptr) == llvm::AliasResult::NoAlias;
}

} // namespace

void Frame::keepApart(const llvm::Instruction& instruction, const Place& place) {
  if (!instruction.getAAMetadata())
    return;
  const llvm::MemoryLocation location = llvm::MemoryLocation::get(&instruction);
  for (const Tagged& earlier : tagged_) {
    const llvm::MemoryLocation other = llvm::MemoryLocation::get(earlier.instruction);
    if ((!instruction.mayWriteToMemory() && !earlier.instruction->mayWriteToMemory()) ||
        !areDeclaredApart(location, other))
      continue;
    if (const auto pointers = comparable(context_, place, earlier.place)) {
      const Term distance = pointers->first - pointers->second;
      context_.undefinedIf(earlier.guard & (ult(distance, int64_t(other.Size.getValue())) |
                                            ult(-distance, int64_t(location.Size.getValue()))));
    }
  }
  if (tagged_.size() == mostRemembered)
    tagged_.erase(tagged_.begin());
  tagged_.push_back({&instruction, place, context_.guard, inLoop_});
}

} // namespace wavecheck::ir
