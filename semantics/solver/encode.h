#pragma once

#include "semantics/solver/solver.h"
#include "semantics/term/float_format.h"

#include <llvm/ADT/DenseMap.h>

#include <z3++.h>

// This header is the solver's own: nothing outside this folder includes it, or Z3.

namespace wavecheck {

/// Translates terms to Z3, for one lane among arbitrary others.
class Encoder {
public:
  Encoder(z3::context& context, const SolverOptions& options)
      : context_(context), options_(options), facts_(context) {}

  /// A one-bit term, as a Boolean, together with what is known of the unknowns that stand in it.
  z3::expr assertion(Term condition);
  Model read(const z3::model& model) const;

private:
  z3::expr bits(Term term) const;
  z3::expr truth(Term term) const;
  z3::expr encode(Term term);
  z3::expr encodeBoolean(Term term);
  z3::expr unknown(Term term);
  z3::expr unknownFunction(Term term);
  z3::expr lane(unsigned width);

  z3::context& context_;
  SolverOptions options_;
  z3::expr_vector facts_;
  std::vector<z3::expr> encoded_;
  llvm::DenseMap<unsigned, size_t> positions_;
  std::vector<Term> leaves_;
  /// The applications of each unknown function so far.
  std::map<std::tuple<Op, unsigned, unsigned, unsigned>, std::vector<Term>> applications_;
  unsigned laneBits_ = 6;
};

/// A float operator on bit-vector operands. Comparisons give a Boolean.
z3::expr encodeFloat(Term term, const std::vector<z3::expr>& operands);

} // namespace wavecheck
