#include "verify/pieces/view.h"

#include "semantics/term/operators.h"

namespace wavecheck::pieces {
namespace {

/// How many of a term's first operands are read in other lanes.
size_t operandsOfOtherLanes(Term term) {
  if (term.is(Op::ReadLane) || emptyMaskIn(term))
    return 1;
  return hasTrait(term, OpTraits::AcrossLanes) ? term.operands().size() : 0;
}

} // namespace

Term remake(Graph& graph, Term term, llvm::ArrayRef<Term> operands) {
  if (term.is(Op::ReadLane) && operands[1].perLane() && operands[0].perLane() && !operands[0].is(Op::LaneId))
    return graph.intern(Op::ReadLane, term.width(), operands);
  return graph.make(term.op(), term.width(), operands, term.detail());
}

Term View::settled(Term condition) {
  if (condition.isConstant())
    return condition;
  const Literal literal = conditions_.of(condition);
  for (const unsigned holds : {0, 1})
    if (conditions_.implies(context_, literal ^ holds ^ 1))
      return condition.like(holds);
  // What one lane knows of a condition that all share, they all know.
  if (origin_ && !condition.perLane())
    if (const Term seen = (*origin_)(condition); seen.isConstant())
      return seen;
  if (const Term mask = emptyMaskIn(condition); mask && (*this)(laneBit(mask)).isOnes())
    return condition.like(0);
  return {};
}

/// An operand that has yet to be looked at. The arm that a selection does not take never is.
Term View::nextOperand(Term term) const {
  llvm::ArrayRef<Term> needed = term.operands().drop_front(operandsOfOtherLanes(term));
  if (const Term first = needed.empty() ? Term() : results_.lookup(needed[0].id());
      first && first.isConstant()) {
    if (term.is(Op::Ite))
      needed = needed.slice(first.isOnes() ? 1 : 2, 1);
  }
  const auto* found = llvm::find_if(needed, [&](Term operand) { return !results_.contains(operand.id()); });
  return found == needed.end() ? Term() : *found;
}

/// A value from another lane may be seen as that lane sees it, if `known` says something of that lane.
Term View::readWhere(llvm::ArrayRef<Term> known, Term value) {
  for (const Term each : value.is(Op::ReadLane) && value.width() > 1 ? known : llvm::ArrayRef<Term>())
    if (each.is(Op::ReadLane) && each[1] == value[1])
      return remake(value.graph(), value, {everyLane().within(each[0])(value[0]), value[1]});
  return value;
}

Term View::rebuild(Term term) {
  if (term.operands().empty())
    return term;
  if (const Term condition = term.is(Op::Ite) ? (*this)(term[0]) : Term();
      condition && condition.isConstant())
    return (*this)(term[condition.isOnes() ? 1 : 2]);
  // A mask that has all these lanes or none is empty unless it has this one.
  if (const Term mask = emptyMaskIn(term))
    if (const Term isOut = ~(*this)(laneBit(mask)); !isOut.perLane() && !allows(term ^ isOut))
      return isOut;
  const size_t shared = operandsOfOtherLanes(term);
  llvm::SmallVector<Term, 3> operands;
  for (const Term operand : term.operands())
    operands.push_back(operands.size() < shared ? everyLane()(operand) : (*this)(operand));
  if (term.is(Op::Ite))
    operands[1] = readWhere(conjunctsOf(operands[0]), operands[1]);
  Term result = llvm::ArrayRef(operands) == term.operands() ? term : remake(term.graph(), term, operands);
  result = readWhere(premises_, result);
  // What came out of a ballot was seen from any lane.
  if (term.is(Op::LaneBit) && !result.is(Op::LaneBit))
    return (*this)(result);
  return result;
}

/// The two sides often test one thing in two ways, so logic alone does not settle all selections.
Term View::withAtomsDecided(Term condition) {
  if (!oracle_ || assumed_.empty())
    return condition;
  for (const Term atom : atomsOf(condition))
    if (!emptyMaskIn(atom) && asked_.insert(atom.id()).second && !settled(atom))
      if (const Term value = oracle_(*this, atom))
        context_ = conditions_.both(context_, conditions_.of(eq(atom, value)));
  const Term value = settled(condition);
  return value ? value : condition;
}

Term View::operator()(Term term) {
  if (const Term known = results_.lookup(term.id()))
    return known;
  struct Visit {
    Term term;
    bool hasBegun = false, hasChosen = false;
  };
  for (llvm::SmallVector<Visit, 16> stack{{term}}; !stack.empty();) {
    const Term top = stack.back().term;
    Term result = top.width() == 1 && !std::exchange(stack.back().hasBegun, true) ? settled(top) : Term();
    if (!result) {
      if (const Term condition =
              top.is(Op::Ite) && !std::exchange(stack.back().hasChosen, results_.contains(top[0].id()))
                  ? results_.lookup(top[0].id())
                  : Term();
          condition && !condition.isConstant()) {
        const Term decided = withAtomsDecided(condition);
        results_[top[0].id()] = decided;
      }
      if (const Term operand = nextOperand(top)) {
        stack.push_back({operand});
        continue;
      }
      result = rebuild(top);
      if (result != top && result.width() == 1)
        if (const Term value = settled(result))
          result = value;
    }
    results_[top.id()] = result;
    stack.pop_back();
  }
  return results_.lookup(term.id());
}

/// The atoms of the conditions themselves may look simpler from here, and are then met in that form.
void View::learnAtoms() {
  for (const Term condition : assumed_)
    for (const Term atom : atomsOf(condition)) {
      if (isImpossible())
        return;
      const Term seen = emptyMaskIn(atom) ? atom : rebuild(atom);
      if (seen == atom)
        continue;
      const Literal richer =
          conditions_.both(context_, conditions_.alike(conditions_.of(atom), conditions_.of(seen)));
      if (std::exchange(context_, richer) != richer)
        results_.clear();
      if (const Term value = settled(seen))
        premises_.push_back(eq(seen, value));
    }
}

View& View::within(Term condition) {
  const Literal context = conditions_.both(context_, conditions_.of(condition));
  if (context == context_)
    return *this;
  if (const auto found = inner_.find(context); found != inner_.end())
    return *found->second;
  View& inner = *(inner_[context] = std::make_unique<View>(conditions_, oracle_));
  inner.context_ = context;
  inner.assumed_ = assumed_;
  inner.assumed_.push_back(condition);
  inner.premises_ = premises_;
  llvm::append_range(inner.premises_, conjunctsOf(condition));
  inner.outer_ = this;
  inner.origin_ = origin_;
  if (origin_ || (outer_ && conditions_.ofWave(context) == conditions_.ofWave(context_))) {
    inner.wide_ = wide_;
  } else {
    inner.ownWide_ = std::make_unique<View>(conditions_, oracle_);
    inner.ownWide_->origin_ = &inner;
    inner.wide_ = inner.ownWide_.get();
  }
  inner.learnAtoms();
  return inner;
}

View& View::everyLane() { return *wide_; }

} // namespace wavecheck::pieces
