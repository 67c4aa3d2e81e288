#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

namespace llvm {
class Function;
class Module;
} // namespace llvm

// Reading the IR of a release after 22 with LLVM 22's parser. The text is translated token by token, so every
// line keeps its number.
namespace wavecheck {

/// IR in LLVM 22's spelling, and what that cannot say. Functions are numbered in the order of their
/// definitions.
struct TranslatedIr {
  std::string text;
  std::set<size_t> withByteTypes;
  std::map<size_t, std::string> unreadable; ///< With the construct that is to blame.
};

/// Says in LLVM 22's words what `release` makes of the text. Text that LLVM 22 reads is changed only where
/// that release gives it another meaning.
TranslatedIr translateIr(std::string_view text, unsigned release);

/// Puts what the text cannot say on the module that was parsed from it.
void markFunctions(llvm::Module& module, const TranslatedIr& ir);

/// Rewrites attributes and metadata so that they mean to LLVM 22 what they do to `release`.
void followRelease(llvm::Module& module, unsigned release);

/// Records that a function, and so each that calls it, holds something that could not be read.
void markUnreadable(llvm::Function& function, std::string_view construct);
bool isUnreadable(const llvm::Function& function);
/// Throws Unsupported for such a function, naming the construct.
void refuseIfUnreadable(const llvm::Function& function);

} // namespace wavecheck
