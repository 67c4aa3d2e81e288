#include "verify/pieces/conditions.h"

#include "semantics/term/operators.h"
#include "semantics/term/traverse.h"
#include "support/errors.h"

#include <llvm/ADT/DenseSet.h>

namespace wavecheck::pieces {
namespace {

using Kind = Diagrams::Kind;

constexpr size_t mostSteps = 20'000;

Literal required(std::optional<Literal> result) {
  if (!result)
    throw Unsupported("the branches are too tangled for a proof");
  return *result;
}

} // namespace

bool isMask(Term term) {
  if (term.perLane() || term.width() != term.graph().waveSize())
    return false;
  llvm::SmallDenseSet<unsigned, 16> seen;
  for (llvm::SmallVector<Term, 16> open{term}; !open.empty();) {
    const Term next = open.pop_back_val();
    if (next.is(Op::Ballot) ||
        (next.is(Op::Var) && next.graph().variable(next).hint.kind == Hint::Kind::LaneMask))
      return true;
    if ((hasTrait(next, OpTraits::Logic) || next.is(Op::Ite) || next.is(Op::Concat) ||
         next.is(Op::Extract)) &&
        seen.insert(next.id()).second)
      llvm::append_range(open, next.operands().drop_front(next.is(Op::Ite)));
  }
  return false;
}

Term emptyMaskIn(Term condition) {
  return condition.is(Op::Eq) && condition[1].isZero() && isMask(condition[0]) ? condition[0] : Term();
}

bool isAtom(Term term) {
  return term.width() == 1 && !term.isConstant() && !hasTrait(term, OpTraits::Logic) && !term.is(Op::Ite);
}

std::vector<Term> atomsOf(Term condition) {
  std::vector<Term> atoms;
  llvm::DenseSet<unsigned> seen;
  for (std::vector<Term> open{condition}; !open.empty();) {
    const Term next = open.back();
    open.pop_back();
    if (!seen.insert(next.id()).second)
      continue;
    if (!isAtom(next)) {
      llvm::append_range(open, next.operands());
      continue;
    }
    atoms.push_back(next);
    if (const Term mask = emptyMaskIn(next))
      open.push_back(laneBit(mask));
  }
  std::ranges::sort(atoms, {}, &Term::id);
  return atoms;
}

std::optional<Literal> Conditions::apply(Kind kind, Literal a, Literal b) {
  diagrams_.allow(mostSteps);
  const Literal result = diagrams_.apply(kind, a, b);
  return diagrams_.gaveUp() ? std::nullopt : std::optional(result);
}

Literal Conditions::both(Literal a, Literal b) { return required(apply(Kind::And, a, b)); }
Literal Conditions::alike(Literal a, Literal b) { return required(apply(Kind::Xor, a, b)) ^ 1; }

Literal Conditions::unknown(bool perLane) {
  perLane_.push_back(perLane);
  return diagrams_.variable(perLane_.size() - 1);
}

Literal Conditions::ofAtom(Term atom) {
  const Term mask = emptyMaskIn(atom);
  if (!mask)
    return unknown(atom.perLane());
  const Literal isIn = of(laneBit(mask));
  if (!isEmpty_.contains(isIn))
    isEmpty_[isIn] = unknown(false);
  return both(both(isEmpty_[isIn], isIn ^ 1) ^ 1, ofWave(isIn)) ^ 1;
}

std::optional<Literal> Conditions::combine(Term term) {
  const auto operand = [&](unsigned index) { return known_.lookup(&term[index].node()); };
  const auto either = [&](std::optional<Literal> a, std::optional<Literal> b) {
    const std::optional<Literal> neither = a && b ? apply(Kind::And, *a ^ 1, *b ^ 1) : std::nullopt;
    return neither ? std::optional(*neither ^ 1) : std::nullopt;
  };
  switch (term.op()) {
  case Op::Const: return term.isOnes() ? always : never;
  case Op::Not: return operand(0) ^ 1;
  case Op::And: return apply(Kind::And, operand(0), operand(1));
  case Op::Xor: return apply(Kind::Xor, operand(0), operand(1));
  case Op::Or: return either(operand(0), operand(1));
  default:
    return either(apply(Kind::And, operand(0), operand(1)), apply(Kind::And, operand(0) ^ 1, operand(2)));
  }
}

Literal Conditions::of(Term condition) {
  const auto done = [&](Term term) {
    if (isAtom(term) && !known_.contains(&term.node())) {
      const Literal literal = ofAtom(term);
      known_[&term.node()] = literal;
    }
    return known_.contains(&term.node());
  };
  visitOperandsFirst(condition, done, [&](Term term) {
    const std::optional<Literal> literal = combine(term);
    known_[&term.node()] = literal ? *literal : unknown(term.perLane());
  });
  return known_.lookup(&condition.node());
}

Literal Conditions::ofWave(Literal condition) {
  if (condition <= always)
    return condition;
  if (const auto found = ofWave_.find(condition); found != ofWave_.end())
    return found->second;
  const Diagrams::Branch branch = diagrams_.branchOf(condition);
  Literal low = ofWave(branch.low), high = ofWave(branch.high);
  if (!perLane_[branch.level]) {
    low = both(low, diagrams_.variable(branch.level) ^ 1);
    high = both(high, diagrams_.variable(branch.level));
  }
  const Literal result = both(low ^ 1, high ^ 1) ^ 1;
  return ofWave_[condition] = result;
}

} // namespace wavecheck::pieces
