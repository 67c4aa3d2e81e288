#pragma once

#include "verify/comparisons/rewriting_effects.h"
#include "verify/core/side_effects.h"

#include <llvm/ADT/MapVector.h>

namespace wavecheck {

class UnknownCallees;

/// One side's effects, in a function that calls unknown code. It counts each lane's calls, and gives the time
/// between two calls a global memory of its own, by adding the count to the top 16 bits of each address. So
/// what a callee would find is compared, and what it leaves is anything.
class CallEffects final : public RewritingEffects {
public:
  CallEffects(const Launch& launch, Side side, const UnknownCallees& callees, Effects& inner);

  /// Starts a call in the lanes of `guard`, and returns how many each has made before.
  Term beginCall(Term guard);
  /// Adds to the record of the call that was begun last.
  void record(unsigned field, unsigned offset, Bytes value);
  /// Puts junk in what the code has stored from `stackPointer` up, where a callee has its frame.
  void spoilStack(Term stackPointer, Term guard);

  Bytes load(const Access& access) override;
  void store(const Access& access, Bytes value) override;
  Term atomic(const Access& access, const std::function<Term(Term old)>& update) override;
  void dereferenceable(const Access& access) override;
  Term synchronise(const Synchronisation& event) override;
  std::vector<Term> loop(std::vector<Term> values,
                         const std::function<LoopState(std::vector<Term>)>& iteration) override;

private:
  Access betweenCalls(Access access);
  Term callsBefore(const Access& access) const;
  void noteUnordered();

  const Launch& launch_;
  Side side_;
  bool hasEvents_;
  Term separates_; ///< One bit: whether calls separate memories.
  Term count_;
  Term number_;
  Term guard_;
  unsigned begun_ = 0;
  llvm::MapVector<std::pair<unsigned, unsigned>, Term> stackStores_; ///< Addresses, by their id and size.
};

} // namespace wavecheck
