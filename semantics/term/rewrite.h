#pragma once

#include "semantics/term/graph.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <span>

namespace wavecheck {

/// An operator about to be built. Commutative operands are already ordered, with a constant last.
struct Candidate {
  Graph& graph;
  Op op;
  unsigned width;
  uint32_t detail;
  Term a, b, c;

  Term constant(uint64_t value) const { return graph.constant(width, value); }
  Term ones() const { return graph.constant(llvm::APInt::getAllOnes(width)); }
  /// The same operator on other operands.
  Term with(llvm::ArrayRef<Term> operands) const { return graph.make(op, width, operands, detail); }
  /// The first term that `attempt` gives for (a, b) or (b, a).
  Term eitherWay(llvm::function_ref<Term(Term, Term)> attempt) const {
    const Term first = attempt(a, b);
    return first ? first : attempt(b, a);
  }
};

/// A rewrite. `apply` gives a term with the same value on every input, or no term. The tests fail if they
/// never see it fire, and evaluate both sides on samples where it does. Z3 also proves some instances of each
/// rule, but for the few that rewrites_test.cpp lists.
struct Rule {
  std::string_view name;
  std::vector<Op> ops;
  Term (*apply)(const Candidate&);
  Rewriting level = Rewriting::Light;
};

std::span<const Rule> logicRules();
std::span<const Rule> arithmeticRules();
std::span<const Rule> sliceRules();
std::span<const Rule> floatRules();
std::span<const Rule> laneRules();
std::vector<const Rule*> allRules();

/// Fills in a new node's knownZeros and knownOnes.
void deriveKnownBits(Node& node);

/// Bounds from the known bits, for terms of up to 64 bits.
uint64_t leastValue(Term term);
uint64_t greatestValue(Term term);

/// The term that `term` extends with zeros, or else `term`.
Term withoutZeroExtension(Term term);

} // namespace wavecheck
