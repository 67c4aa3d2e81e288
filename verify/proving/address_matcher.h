#pragma once

#include "semantics/prover/prover.h"
#include "semantics/term/scalar.h"
#include "verify/proving/translation.h"

namespace wavecheck {

/// Restates an address as an earlier one plus a constant, where that can be proved. Loads and
/// stores then pair up by their form, with no reasoning about memory.
class AddressMatcher {
public:
  AddressMatcher(const SymbolicEffects& source, Translation& translation, Prover& prover,
                 const Deadline& deadline);

  Term operator()(const Access& access);

private:
  Term match(Term base, Term guard);

  Translation& translation_;
  Prover& prover_;
  const Deadline& deadline_;
  std::vector<ScalarEvaluator> probes_;
  std::vector<Term> bases_;
  llvm::DenseMap<unsigned, Term> restated_;
};

} // namespace wavecheck
