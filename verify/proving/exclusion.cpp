#include "verify/proving/exclusion.h"

#include "process/isolate.h"
#include "semantics/prover/diagram.h"
#include "semantics/prover/search.h"
#include "semantics/solver/solver.h"
#include "semantics/term/operators.h"
#include "semantics/term/scalar.h"
#include "semantics/term/walk.h"
#include "support/errors.h"
#include "verify/core/terms.h"
#include "verify/proving/symbolic_effects.h"

#include <llvm/ADT/DenseSet.h>

namespace wavecheck {
namespace {

using Kind = Exclusion::Kind;

/// A source whose inputs are one lane's constants, and whose choices are open.
class OpenSource {
public:
  OpenSource(Comparison& comparison, const Witness& witness, unsigned lane, const Deadline& deadline)
      : graph_(*comparison.launch().graph), witness_(witness), lane_(lane),
        effects_(comparison.launch(), Side::Source),
        bind_(graph_, [this](Term term, llvm::ArrayRef<Term> operands) { return concrete(term, operands); }) {
    constexpr unsigned mostOpenIterations = 64;
    exec_ = bind_(comparison.launch().exec);
    effects_.unrollsAgain = [&, open = 0U](Term again, unsigned) mutable {
      const Term value = bind_(again);
      return !value.isZero() && (value.isOnes() || ++open < mostOpenIterations) && !deadline.passed();
    };
    effects_.start();
    outcome_ = comparison.runSource(effects_);
  }

  /// The condition on the choices under which the source allows what was observed.
  Term allows(const Observed& observed) {
    Term matches = graph_.boolean(!observed.brokeRule);
    for (size_t i = 0; i < observed.result.size(); ++i) {
      const Term same = observed.resultIsPoison[i]
                            ? graph_.boolean(false)
                            : eq(outcome_.result.elements[i], graph_.constant(observed.result[i]));
      matches = matches & (i < outcome_.poison.size() ? same | outcome_.poison[i] : same);
    }
    for (const Observed::Byte& byte : observed.memory)
      matches = matches & allows(byte);
    for (const auto* excuses : {&effects_.undefined, &effects_.unmodelled})
      for (const Term excuse : *excuses)
        matches = matches | excuse;
    matches = matches & effects_.objectsAreApart();
    for (const Term unfinished : effects_.beyondBound)
      exact_ &= bind_(unfinished).isZero();
    return bind_(matches);
  }

  /// False if the answer involved other lanes' values, or a loop that was not followed to its end.
  bool isExact() const { return exact_; }

private:
  Term allows(const Observed::Byte& byte) {
    const Term address = graph_.constant(64, byte.address);
    const Bytes left = effects_.readNow(
        effects_.describe(SymbolicAccess::Kind::Load, {Space::Flat, address, 1, graph_.boolean(true)}));
    Term written = graph_.boolean(!byte.written);
    for (const SymbolicAccess& store : effects_.accesses)
      if (store.kind == SymbolicAccess::Kind::Store && !store.surelyOwn)
        written = written | (store.access.guard & ult(address - store.flat, store.access.bytes));
    return written & (byte.poison ? left.poison : left.poison | eq(left.bits, byte.value));
  }

  Term input(const Variable& variable) const {
    const auto found = witness_.inputs.find(variable.name);
    if (found == witness_.inputs.end())
      return graph_.constant(variable.term.width(),
                             variable.hint.kind == Hint::Kind::Fixed ? variable.hint.number : 0);
    return graph_.constant(found->second[lane_ < found->second.size() ? lane_ : 0]);
  }

  Term concrete(Term term, llvm::ArrayRef<Term> operands) {
    switch (term.op()) {
    case Op::Var: return dependsOn(term, Role::Input) ? input(graph_.variable(term)) : Term();
    case Op::LaneId: return term.like(lane_);
    case Op::LaneBit: return bit(operands[0], lane_);
    case Op::Ballot: exact_ &= exec_.value().popcount() == 1; return sext(operands[0], term.width());
    case Op::ReadLane: exact_ &= operands[1] == operands[1].like(lane_); return operands[0];
    case Op::Matrix: exact_ = false; return operands[2];
    case Op::Mix:
      if (!operands[0].isConstant() || !operands[1].isConstant())
        return {};
      return graph_.constant(applyOperator(Op::Mix, 32, 0, {operands[0].value(), operands[1].value()}));
    case Op::Math: {
      FloatDetail detail = FloatDetail::unpack(term.detail());
      detail.approximate = false;
      return graph_.make(Op::Math, term.width(), operands, detail.pack());
    }
    case Op::InitialByte: {
      if (!operands[0].isConstant())
        return graph_.arbitrary(8);
      const auto found = witness_.memory.find(operands[0].value().getZExtValue());
      return term.like(found == witness_.memory.end() ? 0 : found->second);
    }
    default: return {};
    }
  }

  Graph& graph_;
  const Witness& witness_;
  unsigned lane_;
  Term exec_;
  bool exact_ = true;
  SymbolicEffects effects_;
  Substitution bind_;
  Outcome outcome_;
};

Term withValue(Term condition, Term variable, Term value) {
  Substitution substitute(condition.graph());
  substitute.replace(variable, value);
  return substitute(condition);
}

Satisfiability askSolver(Term condition, const Deadline& deadline) {
  // This takes a few milliseconds, and Z3 tens.
  constexpr int64_t searchSteps = 1'000'000;
  if (const Satisfiability status = search(condition, {}, searchSteps).answer.status;
      status != Satisfiability::Unknown)
    return status;
  const double seconds = std::clamp(deadline.left(), 0.1, 0.5);
  prepareSolver();
  const ChildResult child =
      runIsolated([&] { return std::string(1, char(solve(condition, {.seconds = seconds}).status)); },
                  {.seconds = seconds + 1});
  return child.ending == Ending::Returned ? Satisfiability(child.output.at(0)) : Satisfiability::Unknown;
}

/// Tries each value of each narrow choice, which folds all arithmetic. What is left depends on wide choices,
/// mostly bit by bit, and goes to a diagram or else to the solver.
Satisfiability searchPart(Term condition, size_t termsLeft, const Deadline& deadline) {
  constexpr unsigned widestEnumerated = 8, mostQueries = 24;
  constexpr size_t diagramSteps = 20'000;

  std::vector<Term> open{condition}, forSolver;
  llvm::DenseSet<unsigned> seen;
  while (!open.empty() && termsLeft > 0 && forSolver.size() < mostQueries) {
    const Term next = open.back();
    open.pop_back();
    if (next.isOnes())
      return Satisfiability::Satisfiable;
    if (next.isZero() || !seen.insert(next.id()).second)
      continue;
    const std::vector<Term> terms = postOrder(next);
    // An unknown function of constants does not fold, and the solver would take it to be anything.
    if (std::ranges::none_of(
            terms, [](Term each) { return each.is(Op::Var) || hasTrait(each, OpTraits::Surroundings); })) {
      if (const Model none; ScalarEvaluator(none)(next).isOne())
        return Satisfiability::Satisfiable;
      continue;
    }
    const auto narrow = std::ranges::find_if(terms, [](Term each) {
      return each.is(Op::Var) && !dependsOn(each, Role::Arbitrary) && each.width() <= widestEnumerated;
    });
    if (narrow != terms.end()) {
      for (int64_t value = 1 << narrow->width(); value-- > 0;)
        open.push_back(withValue(next, *narrow, narrow->like(value)));
      termsLeft -= std::min(termsLeft, terms.size() << narrow->width());
      continue;
    }
    const Answer answer = decideByDiagram(next, isOpaque, diagramSteps);
    if (answer.status == Satisfiability::Satisfiable && ScalarEvaluator(answer.model)(next).isOne())
      return answer.status;
    if (answer.status != Satisfiability::Unsatisfiable)
      forSolver.push_back(next);
  }
  Term any = condition.like(0);
  for (const auto* cases : {&open, &forSolver})
    for (const Term each : *cases)
      any = any | each;
  if (any.isZero())
    return Satisfiability::Unsatisfiable;
  // Z3 is no quicker at the cases that were too many to try.
  return termsLeft == 0 ? Satisfiability::Unknown : askSolver(any, deadline);
}

/// The conjuncts of `condition`, joined where they share a choice. A vector's elements are mostly apart.
std::vector<Term> independentParts(Term condition) {
  std::vector<std::pair<Term, std::vector<Term>>> parts;
  for (Term part : conjunctsOf(condition)) {
    std::vector<Term> variables = variablesOf(part);
    std::erase_if(parts, [&](const auto& other) {
      const bool shares = std::ranges::find_first_of(variables, other.second) != variables.end();
      if (shares) {
        part = part & other.first;
        variables.insert(variables.end(), other.second.begin(), other.second.end());
      }
      return shares;
    });
    parts.emplace_back(part, std::move(variables));
  }
  std::vector<Term> conditions(parts.size());
  std::ranges::transform(parts, conditions.begin(), [](const auto& part) { return part.first; });
  return conditions;
}

Satisfiability searchParts(Term condition, size_t mostTerms, const Deadline& deadline) {
  Satisfiability all = Satisfiability::Satisfiable;
  for (const Term part : independentParts(condition)) {
    const Satisfiability status =
        all == Satisfiability::Unknown && deadline.passed() ? all : searchPart(part, mostTerms, deadline);
    if (status == Satisfiability::Unsatisfiable)
      return status;
    all = status == Satisfiability::Unknown ? status : all;
  }
  return all;
}

/// The condition with every disputed rule but `id` read the likely way.
Term doubtingOnly(Term condition, std::string_view id) {
  Graph& graph = condition.graph();
  return Substitution(graph, [&](Term term, llvm::ArrayRef<Term>) {
    return term.is(Op::Var) && dependsOn(term, Role::Doubt) && doubtId(graph.variable(term)) != id
               ? term.like(0)
               : Term();
  })(condition);
}

Exclusion decideExclusion(Term allowed, const Deadline& deadline) {
  constexpr size_t thorough = 200'000, brief = 20'000;
  const Satisfiability plainly = searchParts(doubtingOnly(allowed, {}), thorough, deadline);
  if (plainly != Satisfiability::Unsatisfiable)
    return {plainly == Satisfiability::Satisfiable ? Kind::Allowed : Kind::Unknown};
  std::set<std::string> doubts;
  for (const Term variable : variablesOf(allowed))
    if (dependsOn(variable, Role::Doubt))
      doubts.insert(doubtId(allowed.graph().variable(variable)));
  // Where fast-math flags allow any result, the accuracy of a library function is beside the point.
  std::vector<std::string> ordered(doubts.begin(), doubts.end());
  if (const auto tolerances = llvm::find(ordered, "math-tolerances"),
      rewrites = llvm::find(ordered, "no-fast-math-rewrites");
      tolerances != ordered.end() && rewrites != ordered.end())
    std::iter_swap(tolerances, rewrites);
  for (const std::string& id : ordered)
    if (searchParts(doubtingOnly(allowed, id), brief, deadline) != Satisfiability::Unsatisfiable)
      return {Kind::AllowedIfDoubt, id};
  if (doubts.size() > 1 && searchParts(allowed, brief, deadline) != Satisfiability::Unsatisfiable)
    return {Kind::AllowedIfDoubt, *doubts.begin()};
  return {Kind::Excluded};
}

} // namespace

Exclusion excludeChoices(Comparison& comparison, const Witness& witness, unsigned lane,
                         const Observed& observed, const Deadline& deadline) {
  try {
    // Confirming a difference is worth a little more time than was left for finding it.
    const Deadline extended(std::max(deadline.left(), 1.0));
    OpenSource source(comparison, witness, lane, extended);
    const Term allowed = source.allows(observed);
    return source.isExact() ? decideExclusion(allowed, extended) : Exclusion{Kind::Unknown};
  } catch (const Unsupported&) {
    return {Kind::Unknown};
  }
}

} // namespace wavecheck
