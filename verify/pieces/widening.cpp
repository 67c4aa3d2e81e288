#include "verify/pieces/widening.h"

#include "semantics/term/walk.h"

namespace wavecheck::pieces {
namespace {

using IsSure = llvm::function_ref<bool(Term, Term)>;

/// `value`, extended to `width` bits.
Term widened(Term value, unsigned width, bool isSigned, IsSure isSure, llvm::ArrayRef<Term> shared) {
  const unsigned own = value.width();
  // One that is never negative is taken as signed, since the two sides may extend it in different ways.
  isSigned = isSigned || (own >= 16 && isSure(signBit(value), value.graph().boolean(false)));
  const auto extend = [&](Term term, unsigned to) { return isSigned ? sext(term, to) : zext(term, to); };
  const auto operand = [&](unsigned index) { return widened(value[index], width, isSigned, isSure, shared); };
  const auto isExact = [&](unsigned at) {
    return isSure(value.graph().make(value.op(), at, {extend(value[0], at), extend(value[1], at)}),
                  extend(value, at));
  };
  switch (llvm::is_contained(shared, value) ? Op::Var : value.op()) {
  case Op::Add:
  case Op::Sub:
  case Op::Mul:
    if (isExact(value.is(Op::Mul) ? 2 * own : own + 1))
      return value.graph().make(value.op(), width, {operand(0), operand(1)});
    break;
  case Op::Concat:
    if (value[1].isZero())
      return shl(operand(0), value[1].width());
    break;
  case Op::Extract:
    if (value.detail() == 0 && isSure(extend(value, value[0].width()), value[0]))
      return value[0].width() < width ? operand(0) : trunc(value[0], width);
    break;
  default: break;
  }
  return extend(value, width);
}

} // namespace

std::array<Term, 2> withoutWrapping(Term a, Term b, const Cone& apart, IsSure isSure) {
  Graph& graph = a.graph();
  Substitution rewrite(graph, [&](Term term, llvm::ArrayRef<Term> operands) {
    if (isOpaque(term))
      return term;
    // The facts speak of the terms as they were.
    if (term.is(Op::SExt) && term[0].width() >= 16)
      return widened(term[0], term.width(), true, isSure, apart.leaves);
    if (term.is(Op::Concat) && term[0].isZero() && term[1].width() >= 16)
      return widened(term[1], term.width(), false, isSure, apart.leaves);
    if (term.is(Op::Or) && term.width() > 1 && isSure(term[0] & term[1], term.like(0)))
      return operands[0] + operands[1];
    return Term();
  });
  for (const Term leaf : apart.leaves)
    if (!leaf.is(Op::Var))
      rewrite.replace(leaf, leaf);
  // Where a part of a variable stands for the whole, the rest may be known to be zero.
  Substitution narrow(graph, [](Term term, llvm::ArrayRef<Term>) { return isOpaque(term) ? term : Term(); });
  for (const Term leaf : apart.leaves) {
    Term known = leaf;
    for (const Term part : apart.inner) {
      if (!part.is(Op::Extract) || part[0] != leaf || part.width() == 1)
        continue;
      const unsigned end = part.detail() + part.width();
      for (const auto& [low, width] : {std::pair{0U, part.detail()}, std::pair{end, leaf.width() - end}})
        if (width != 0 && (low == 0 || low % 8 == 0) &&
            isSure(extract(leaf, low, width), graph.constant(width, 0)))
          known = insert(known, low, graph.constant(width, 0));
    }
    // Two counters may keep in step.
    for (const Term other : leaf.is(Op::Var) ? apart.leaves : std::vector<Term>())
      if (other.is(Op::Var) && other.width() >= 8 &&
          std::pair(other.width(), other.id()) < std::pair(leaf.width(), leaf.id()) &&
          isSure(zext(other, leaf.width()), leaf))
        known = zext(other, leaf.width());
    narrow.replace(leaf, known);
  }
  return {narrow(rewrite(a)), narrow(rewrite(b))};
}

} // namespace wavecheck::pieces
