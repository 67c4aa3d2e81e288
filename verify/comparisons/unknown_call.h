#pragma once

#include "semantics/ir/operation.h"
#include "semantics/isa/wave.h"
#include "verify/comparisons/call_effects.h"
#include "verify/comparisons/unknown_callees.h"

namespace wavecheck {

/// Makes one side's calls of unknown functions.
class UnknownCalls {
public:
  /// All must outlive this. `root` is the convention of the function that is checked.
  UnknownCalls(const UnknownCallees& callees, const Abi& root, const Launch& launch, Side side,
               Effects& effects);

  /// The side must run on these.
  Effects& effects() { return effects_; }

  /// `pointer` is given only for an indirect call.
  Elements callFromSource(const llvm::CallBase& call, Term pointer, const ir::Operation& operation);
  /// Leaves the wave as the callee may. `entry` is the wave as the function that is checked found it.
  void callFromCode(Wave& wave, Term destination, const Wave& entry);

private:
  class Handover;

  Term addressOf(const llvm::GlobalValue& callee) const;
  const CallForm& formAt(Term destination) const;
  void refuseOtherCallees(const CallForm& form, Term destination, Term guard);
  void checkInputs(const CallForm& form, const Wave& wave, const Wave& entry);
  Term stackPointerOf(const CallForm& form, const Wave& wave);

  const UnknownCallees& callees_;
  const Abi& root_;
  const Launch& launch_;
  CallEffects effects_;
};

/// The registers that unknown calls read or write, or that they may change though the caller must not.
std::vector<Register> registersOfCalls(const UnknownCallees& callees, const Abi& root, const Target& target);

} // namespace wavecheck
