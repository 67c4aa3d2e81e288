#pragma once

#include "semantics/solver/solver.h"
#include "semantics/term/graph.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace wavecheck {

/// Whether a term is an input, or is something that one lane's terms cannot compute.
bool isOpaque(Term term);

/// The conditions that `condition` is the conjunction of.
std::vector<Term> conjunctsOf(Term condition);

/// The terms that `root` depends on otherwise than for the payload of a NaN, operands first.
std::vector<Term> withoutPayloads(Term root);

/// The terms above the leaves of `root`, operands first, and those leaves.
struct Cone {
  std::vector<Term> inner;
  std::vector<Term> leaves;
};

Cone coneOf(Term root, llvm::function_ref<bool(Term)> isLeaf);

/// Whether it is a mere rearrangement of bits, or a test. Cutting there would lose how it relates to its
/// operand.
bool isTransparent(Term term);

/// The terms nearest to `a` and `b` that both depend on, as a test for coneOf. What holds for any values of
/// them holds for their real ones, and is often a far smaller question.
std::function<bool(Term)> sharedFrontier(Term a, Term b);

/// Copies the cone to `into`, with `leaf(index)` in place of each leaf.
Term rebuild(Term root, const Cone& cone, Graph& into, llvm::function_ref<Term(size_t index)> leaf);

/// The variable with that number, but with the bits that are known of `leaf`.
Term standIn(Term leaf, size_t number, Graph& into);

/// As `rebuild`, with a stand-in for each leaf, numbered by its position. Questions that
/// differ only in their leaves, as a vector's elements do, become one term.
Term generalise(Term root, const Cone& cone, Graph& into);

/// A model in which each leaf that is a variable, the lane or a byte of memory has `value(index)`.
Model modelOf(const Cone& cone, llvm::function_ref<llvm::APInt(size_t index)> value);

} // namespace wavecheck
