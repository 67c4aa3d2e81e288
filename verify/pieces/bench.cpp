#include "verify/pieces/bench.h"

#include "verify/core/terms.h"

namespace wavecheck::pieces {

Obligation equality(Term premise, Term a, Term b, size_t stretch) {
  return {{premise, a, b}, premise, /*inEveryLane=*/true, stretch};
}

Obligation impossibility(Term premise, Term condition, size_t stretch) {
  return {{premise & condition, premise.like(0), premise.like(1)}, premise, /*inEveryLane=*/true, stretch};
}

Bench::Bench(const Launch& launch, Prover& prover, bool maySolve, const Deadline& deadline)
    : launch(launch), workshop(prover, maySolve, deadline),
      settle_(*launch.graph, [this](Term term, llvm::ArrayRef<Term>) { return settle(term); }),
      translate_(prover.graph(), [&prover](Term term, llvm::ArrayRef<Term> operands) {
        return term.is(Op::ReadLane) ? remake(prover.graph(), term, operands) : Term();
      }) {}

Term Bench::fix(Term variable, uint64_t value) {
  settle_.replace(variable, variable.like(int64_t(value)));
  return variable;
}

Term Bench::settle(Term term) {
  if (term.is(Op::Var) && dependsOn(term, Role::Doubt)) {
    assumptions.insert(doubtId(term.graph().variable(term)));
    return term.like(0);
  }
  return {};
}

size_t Bench::endOfVariables(Term term) {
  visitOperandsFirst(
      term, [&](Term each) { return ends_.contains(each.id()); },
      [&](Term each) {
        // A doubt, or the place of an LDS variable, is the same throughout.
        size_t end = each.is(Op::Var) && !dependsOn(each, Role::Doubt) &&
                             !(dependsOn(each, Role::Internal) && settled(each).isConstant())
                         ? each.detail() + 1
                         : 0;
        for (const Term operand : each.operands())
          end = std::max(end, ends_.lookup(operand.id()));
        ends_[each.id()] = end;
      });
  return ends_.lookup(term.id());
}

bool Bench::holds(Equalities& equalities, const Obligation& obligation, bool tryHard) {
  const Claim& claim = obligation.claim;
  Bench& translate = *this;
  Term context = translate(obligation.context);
  const Term premise = translate(claim.premise), expected = translate(claim.expected),
             actual = translate(claim.actual);
  if (premise.isZero() || expected == actual)
    return true;
  // What is claimed of the whole wave is shown in some lane or other.
  const bool isOfWave = !context.perLane() && !premise.perLane() && !expected.perLane() && !actual.perLane();
  if (!obligation.inEveryLane && !isOfWave)
    context = context & translate(claim.lanes == Claim::Lanes::Active ? launch.active() : ~launch.active());
  return equalities.holds(context, premise, expected, actual, translate(launch.exec), tryHard);
}

} // namespace wavecheck::pieces
