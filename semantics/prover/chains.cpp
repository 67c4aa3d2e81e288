#include "semantics/prover/chains.h"

#include "semantics/term/graph.h"

#include <optional>

namespace wavecheck {
namespace {

constexpr size_t mostOperands = 160;

/// An associative and commutative operator. For a minimum or maximum of integers, `op` is the comparison.
struct Link {
  Op op = Op::Ult;
  uint32_t detail = 0;
  bool least = false;

  bool operator==(const Link&) const = default;

  Term operator()(Term a, Term b) const {
    if (op == Op::Ult)
      return least ? umin(a, b) : umax(a, b);
    if (op == Op::Slt)
      return least ? smin(a, b) : smax(a, b);
    return a.graph().make(op, a.width(), {a, b}, detail);
  }

  bool isNeutral(Term term) const {
    if (!term.isConstant() || (op != Op::Ult && op != Op::Slt))
      return false;
    const llvm::APInt value = least ? ~term.value() : term.value();
    return op == Op::Ult ? value.isZero() : value.isMinSignedValue();
  }
};

std::optional<Link> linkOf(Term term, bool sumsToo) {
  if (term.is(Op::FMin) || term.is(Op::FMax) ||
      (sumsToo && term.width() > 1 && llvm::is_contained({Op::Add, Op::And, Op::Or, Op::Xor}, term.op())))
    return Link{term.op(), term.detail()};
  if (!term.is(Op::Ite) || !(term[0].is(Op::Ult) || term[0].is(Op::Slt)))
    return {};
  // A comparison of extended values has been narrowed, so it is built anew and not taken apart.
  for (const Op less : {Op::Ult, Op::Slt})
    for (const unsigned first : {1, 2})
      if (term[0] == term.graph().make(less, 1, {term[first], term[3 - first]}))
        return Link{less, 0, first == 1};
  return {};
}

Term sorted(Term term, bool sumsToo) {
  const std::optional<Link> link = linkOf(term, sumsToo);
  if (!link)
    return term;
  std::vector<Term> operands;
  for (std::vector<Term> open{term}; !open.empty();) {
    if (operands.size() + open.size() > mostOperands)
      return term;
    const Term next = open.back();
    open.pop_back();
    if (linkOf(next, sumsToo) == link)
      llvm::append_range(open, next.operands().take_back(2));
    else if (!link->isNeutral(next))
      operands.push_back(next);
  }
  std::ranges::sort(operands, {}, [](Term operand) { return std::pair(operand.isConstant(), operand.id()); });
  if (operands.empty())
    return term;
  if (link->op == Op::Ult || link->op == Op::Slt)
    operands.erase(llvm::unique(operands), operands.end());
  Term result = operands[0];
  for (const Term operand : llvm::drop_begin(operands))
    result = (*link)(result, operand);
  return result;
}

} // namespace

Substitution sortingChains(Graph& graph, bool sumsToo) {
  return Substitution(graph, [&graph, sumsToo](Term term, llvm::ArrayRef<Term> operands) {
    return operands.empty() ? term
                            : sorted(graph.make(term.op(), term.width(), operands, term.detail()), sumsToo);
  });
}

} // namespace wavecheck
