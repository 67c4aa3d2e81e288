#pragma once

#include "semantics/ir/source.h"
#include "verify/core/comparison.h"

#include <llvm/ADT/DenseMap.h>

#include <deque>
#include <set>

namespace llvm {
class GlobalVariable;
} // namespace llvm

// Runs IR on either side of a comparison with other IR.
//
// Each choice of the later IR is an input, so that the result must be right for all of them. Where the
// earlier IR has the same instruction, its choice starts from that input, and can still be any other.
namespace wavecheck {

/// The inputs that stand for the later IR's choices have names that start with this.
constexpr std::string_view choicePrefix = "choice.";

/// What one run of a function gave.
struct IrExit {
  Elements result;
  Term mode;
  Term trapped; ///< If traps were to be compared.
};

class IrSides {
public:
  /// All must outlive this. With `comparesTraps`, a whole wave may stop at a trap in the function itself.
  IrSides(const llvm::Function& before, const llvm::Function& after, const Target& target,
          const Launch& launch, bool comparesTraps);

  IrExit runBefore(llvm::ArrayRef<Elements> arguments, Effects& effects) const;
  /// Its undefined behaviour is a fault, and its LDS variables lie in the launch's static LDS.
  IrExit runAfter(llvm::ArrayRef<Elements> arguments, Effects& effects) const;

  /// The instructions of the later function and of its callees, numbered from 1.
  const std::vector<CodeLine>& lines() const { return lines_; }

private:
  class EarlierEffects;
  class LaterEffects;

  const llvm::Function& before_;
  const llvm::Function& after_;
  const Target& target_;
  const Launch& launch_;
  bool comparesTraps_;
  std::set<std::string> sharedSites_;
  std::deque<std::string> texts_;
  std::vector<CodeLine> lines_;
  llvm::DenseMap<const llvm::Instruction*, unsigned> lineOf_;
};

/// The static LDS that runAfter needs for a variable, with room to align it.
uint64_t ldsRoomFor(const llvm::GlobalVariable& variable);

} // namespace wavecheck
