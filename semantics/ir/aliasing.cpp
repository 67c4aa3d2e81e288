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
bool areDeclaredApart(const llvm::Instruction& first, const llvm::Instruction& second) {
  const auto a = llvm::MemoryLocation::getBeforeOrAfter(&first, first.getAAMetadata());
  const auto b = llvm::MemoryLocation::getBeforeOrAfter(&second, second.getAAMetadata());
  const llvm::TargetLibraryInfoImpl noLibrary{llvm::Triple()};
  const llvm::TargetLibraryInfo library(noLibrary);
  llvm::AAResults none(library);
  llvm::SimpleAAQueryInfo query(none);
  return llvm::ScopedNoAliasAAResult().alias(a, b, query, nullptr) == llvm::AliasResult::NoAlias ||
         llvm::TypeBasedAAResult(false).alias(a, b, query, nullptr) == llvm::AliasResult::NoAlias;
}

} // namespace

void Frame::keepApart(const llvm::Instruction& instruction, const Place& place, Term bytes, bool writes) {
  if (!instruction.getAAMetadata())
    return;
  for (const Tagged& earlier : tagged_) {
    if (earlier.instruction == &instruction || (!writes && !earlier.writes) ||
        !areDeclaredApart(instruction, *earlier.instruction))
      continue;
    if (const auto pointers = comparable(context_, place, earlier.place)) {
      const Term distance = pointers->first - pointers->second;
      const Term overlap = ult(distance, zext(earlier.bytes, distance.width())) |
                           ult(-distance, zext(bytes, distance.width()));
      context_.undefinedIf(earlier.guard & overlap & ne(bytes, 0) & ne(earlier.bytes, 0));
    }
  }
  if (tagged_.size() == mostRemembered)
    tagged_.erase(tagged_.begin());
  tagged_.push_back({&instruction, place, bytes, writes, context_.guard, inLoop_});
}

} // namespace wavecheck::ir
