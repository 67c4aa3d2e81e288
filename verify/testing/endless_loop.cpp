#include "verify/testing/endless_loop.h"

#include <llvm/ADT/DenseSet.h>

namespace wavecheck {

Term neverEnds(llvm::ArrayRef<Term> current, const LoopState& next, size_t olderTerms) {
  Term changes = next.again.like(0);
  llvm::DenseSet<unsigned> seen;
  for (std::vector<Term> pending{next.again}; !pending.empty();) {
    const Term term = pending.back();
    pending.pop_back();
    if (term.id() < olderTerms || !dependsOn(term, Role::Internal) || !seen.insert(term.id()).second)
      continue;
    llvm::append_range(pending, term.operands());
    if (!term.is(Op::Var))
      continue;
    const auto* carried = llvm::find(current, term);
    if (carried == current.end())
      return changes.like(0);
    if (const Term after = next.values[carried - current.begin()]) {
      changes = changes | ne(after, term);
      pending.push_back(after);
    }
  }
  return next.again & eq(ballot(changes), 0);
}

} // namespace wavecheck
