#pragma once

#include "codegen/abi/abi.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Attributes.h>

#include <deque>

namespace llvm {
class CallBase;
class FunctionType;
class GlobalValue;
} // namespace llvm

namespace wavecheck {

/// The object of the caller's frame that a pointer argument leads into. The two sides put it in different
/// places, so its bytes stand for the pointer.
struct LentObject {
  unsigned offset = 0; ///< Of the pointer in the object.
  unsigned bytes = 0;
  unsigned alignment = 1; ///< Of the pointer.
  bool isWritten = true;
  unsigned statedAlignment = 1; ///< The same, though it may need a frame that is aligned anew.

  bool operator==(const LentObject&) const = default;
};

/// What all calls of one unknown callee, or all indirect calls, have in common. Machine code does not say
/// which call of the source it makes, so there is only one form for each.
struct CallForm {
  const llvm::GlobalValue* callee = nullptr;
  llvm::FunctionType* type = nullptr;
  unsigned convention = 0;
  llvm::AttributeList attributes; ///< Those that bear on the convention.
  std::vector<std::optional<LentObject>> objects;
  bool isPure = false; ///< It touches no memory, so it may be called more or less often than in the source.
  bool isConvergent = false;
  Abi abi;
};

/// Sorts the calls that a function can reach into those that are followed and those that are not: calls
/// through a pointer or an alias, and of functions that are external, replaceable or recursive.
class UnknownCallees {
public:
  /// Throws Unsupported.
  UnknownCallees(const llvm::Function& root, const Target& target);

  bool empty() const { return forms_.empty(); }
  const std::deque<CallForm>& forms() const { return forms_; }
  /// Null for a call that is followed.
  const CallForm* formOf(const llvm::CallBase& call) const { return sites_.lookup(&call); }
  size_t siteCount() const { return sites_.size(); }

  /// The root comes first.
  const std::vector<const llvm::Function*>& followed() const { return followed_; }
  /// The aliases that are called, and have no other use.
  const std::vector<const llvm::GlobalValue*>& aliases() const { return aliases_; }
  /// Whether an implicit input, named as in `amdgpu-no-*`, is both wanted by a callee and at hand.
  bool passes(const CallForm& form, llvm::StringRef input) const;

  /// Whether every call that writes memory may read and change all the global memory that the source touches.
  bool reachAllMemory() const { return reachAllMemory_; }
  /// Whether all lanes make every call, and together.
  bool areUniform() const { return areUniform_; }

private:
  void visit(const llvm::CallBase& call);
  void add(const llvm::CallBase& call, const llvm::GlobalValue* callee);

  const Target& target_;
  std::deque<CallForm> forms_;
  llvm::DenseMap<const llvm::CallBase*, const CallForm*> sites_;
  std::vector<const llvm::Function*> followed_;
  std::vector<const llvm::GlobalValue*> aliases_;
  llvm::DenseMap<const llvm::Function*, bool> isRecursive_;
  bool reachAllMemory_ = true;
  bool areUniform_ = true;
};

} // namespace wavecheck
