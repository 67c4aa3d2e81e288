#include "semantics/prover/cases.h"

#include "semantics/prover/abstraction.h"
#include "semantics/prover/chains.h"
#include "semantics/prover/prover.h"
#include "semantics/term/operators.h"

#include <llvm/ADT/MapVector.h>

// The prover's methods that split a question into cases.
namespace wavecheck {
namespace {

constexpr auto impossible = Satisfiability::Unsatisfiable;
constexpr auto unknown = Satisfiability::Unknown;

/// The pointer whose place within a word decides how far something is shifted, if there is just one.
Term pointerThatShifts(Term condition) {
  std::vector<Term> amounts;
  for (const Term term : postOrder(condition))
    if (hasTrait(term, OpTraits::Shift))
      amounts.push_back(term[1]);
  const std::vector<Term> variables = variablesOf(amounts);
  const Hint::Kind kind =
      variables.size() == 1 ? condition.graph().variable(variables[0]).hint.kind : Hint::Kind::Junk;
  using enum Hint::Kind;
  return llvm::is_contained({GlobalPointer, FlatPointer, LocalPointer, PrivatePointer}, kind) ? variables[0]
                                                                                              : Term();
}

bool isAcrossLanes(Term term) { return hasTrait(term, OpTraits::AcrossLanes); }

/// Replaces terms in this lane alone: other lanes' values are left as they are.
Substitution inThisLane(Graph& graph) {
  return Substitution(graph,
                      [](Term term, llvm::ArrayRef<Term>) { return isAcrossLanes(term) ? term : Term(); });
}

/// The parts of a concatenation, the lowest first.
std::vector<Term> partsOf(Term term) {
  if (!term.is(Op::Concat))
    return {term};
  std::vector<Term> parts = partsOf(term[1]);
  llvm::append_range(parts, partsOf(term[0]));
  return parts;
}

/// A condition that picks among constants for an operand of arithmetic, if there is one.
Term conditionOnFactor(Term failure) {
  for (const Term term : withoutPayloads(failure))
    for (Term operand : term.is(Op::Mul) || term.is(Op::UDiv) || hasTrait(term, OpTraits::Rounds)
                            ? term.operands()
                            : llvm::ArrayRef<Term>()) {
      while (isNegation(operand) || operand.is(Op::Flush) || operand.is(Op::SExt) ||
             (operand.is(Op::Concat) && (operand[0].isConstant() || operand[1].isConstant())))
        operand = operand[operand[0].isConstant() ? 1 : 0];
      if (operand.is(Op::Ite) && operand[1].isConstant() && operand[2].isConstant())
        return operand[0];
      if (operand.width() == 1 && !operand.isConstant())
        return operand.is(Op::Not) ? operand[0] : operand;
    }
  return {};
}

/// A comparison of integers that takes part in many selections, as that of a branch does.
Term conditionOfBranch(Term failure) {
  constexpr unsigned leastSelections = 8;
  llvm::MapVector<const Node*, unsigned> selections;
  for (const Term term : coneOf(failure, isAcrossLanes).inner)
    for (Term part : term.is(Op::Ite) ? conjunctsOf(term[0]) : std::vector<Term>())
      if (part = part.is(Op::Not) ? part[0] : part; part.is(Op::Eq) || part.is(Op::Ult) || part.is(Op::Slt))
        ++selections[&part.node()];
  const auto* const best = llvm::max_element(selections, llvm::less_second());
  return best != selections.end() && best->second >= leastSelections ? Term(best->first) : Term();
}

/// A condition whose two cases are each much simpler than the whole question, or no term.
Term conditionToSplitOn(Term failure) {
  const Term ofFactor = conditionOnFactor(failure);
  return ofFactor ? ofFactor : conditionOfBranch(failure);
}

/// Whether it reads lanes that its own lane's index alone decides, as DPP does.
bool readsNeighbours(Term failure) {
  return std::ranges::any_of(postOrder(failure), [](Term leaf) {
    return leaf.is(Op::ReadLane) && leaf.perLane() &&
           std::ranges::all_of(coneOf(leaf[1], isOpaque).leaves,
                               [](Term part) { return part.is(Op::LaneId); });
  });
}

} // namespace

Substitution seenFromLane(Graph& graph, unsigned lane) {
  return Substitution(graph, [&graph, lane](Term term, llvm::ArrayRef<Term> operands) {
    if (!term.perLane())
      return term;
    switch (term.op()) {
    case Op::LaneId: return term.like(lane);
    case Op::LaneBit: return bit(operands[0], lane);
    case Op::ReadLane: return readLane(term[0], operands[1]);
    case Op::Var:
    case Op::InitialByte:
    case Op::Matrix: return readLane(term, graph.constant(32, lane));
    default: return Term();
    }
  });
}

/// Settles the conditions that are word for word among the facts, and sorts nested minima and maxima.
Prover::Goal Prover::tidied(const Goal& goal, llvm::ArrayRef<Term> facts) {
  llvm::DenseSet<unsigned> inValues;
  for (const Term term : postOrder({goal.a, goal.b}))
    inValues.insert(term.id());
  Substitution settle = inThisLane(graph_), sort = sortingChains(graph_, /*sumsToo=*/false);
  Term premise = goal.premise;
  for (const Term fact : facts)
    if (const Term atom = fact.is(Op::Not) ? fact[0] : fact;
        inValues.contains(atom.id()) && !atom.isConstant()) {
      settle.replace(atom, graph_.boolean(atom == fact));
      premise = premise & factsUsed_.emplace_back(fact);
    }
  return {sort(premise), sort(settle(goal.a)), sort(settle(goal.b))};
}

/// With a condition settled, the rewrites remove the path that is not taken, and know a factor that it picks.
Answer Prover::byCases(const Goal& goal, std::vector<Term> facts, unsigned depth, const Deadline& deadline) {
  const Term condition = depth > 0 && !deadline.passed() ? conditionToSplitOn(goal.failure()) : Term();
  if (!condition)
    return {};
  const size_t place = facts.size();
  facts.emplace_back();
  for (const bool holds : {true, false}) {
    Substitution fix = inThisLane(graph_);
    fix.replace(condition, graph_.boolean(holds));
    const Goal part{fix(goal.premise), fix(goal.a), fix(goal.b)};
    facts[place] = holds ? condition : ~condition;
    Satisfiability status = withoutSolver(part, deadline).status;
    if (status == unknown)
      status = byCases(part, facts, depth - 1, deadline).status;
    if (status != impossible)
      status = bySearch(part, facts, std::min(quickSearch, deadline.left())).status;
    if (status == unknown && !deadline.passed())
      status = byLargeDiagram(part, deadline).status;
    std::erase(factsUsed_, facts[place]);
    if (status != impossible)
      return {};
  }
  return {impossible};
}

/// A byte or half that is reached through its whole word is a plain value once its place is known.
Answer Prover::byPlaceInWord(const Goal& goal, const Deadline& deadline) {
  const Term pointer = pointerThatShifts(goal.failure());
  if (!pointer)
    return {};
  for (int64_t place = 0; place < 4; ++place) {
    // Other lanes' pointers may have other places.
    Substitution fix = inThisLane(graph_);
    fix.replace(pointer, insert(pointer, 0, graph_.constant(2, place)));
    Goal part{fix(goal.premise), fix(goal.a), fix(goal.b)};
    if (withoutSolver(part, deadline).status == impossible)
      continue;
    part = mergeEqualParts(part, false, deadline);
    if (withoutSolver(part, deadline).status != impossible &&
        bySearch(part, {}, lemmaSearch).status != impossible &&
        byLargeDiagram(part, deadline).status != impossible)
      return {};
  }
  return {impossible};
}

/// In a given lane, a scan across lanes is a plain sum of the other lanes' values.
Answer Prover::byLanes(Goal goal, llvm::ArrayRef<Term> facts, const Deadline& deadline) {
  if (std::ranges::count(postOrder(goal.failure()), Op::ReadLane, &Term::op) < graph_.waveSize() / 2)
    return {};
  goal = tidied(goal, facts);
  Substitution sort = sortingChains(graph_, /*sumsToo=*/true);
  const unsigned lanes = readsNeighbours(goal.failure()) ? graph_.waveSize() : 1;
  for (unsigned lane = lanes; lane-- > 0;) {
    Substitution fix = lanes > 1 ? seenFromLane(graph_, lane) : Substitution(graph_);
    const Goal part{sort(fix(goal.premise)), sort(fix(goal.a)), sort(fix(goal.b))};
    if (deadline.passed() || (withoutSolver(part, deadline).status != impossible &&
                              bySearch(part, {}, lemmaSearch).status != impossible)) {
      return {};
    }
  }
  return {impossible};
}

/// Splits on the first comparison of a guess with something else, if there is one.
std::optional<Answer> Prover::byGuess(const Goal& goal, llvm::ArrayRef<Term> facts,
                                      const Deadline& deadline) {
  const auto isGuess = [&](Term term) { return guesses_.contains(term.id()); };
  for (const Term term : coneOf(goal.failure(), isAcrossLanes).inner)
    for (unsigned side = 0; side < 2 && term.is(Op::Eq); ++side) {
      if (!std::ranges::all_of(partsOf(term[side]), isGuess) ||
          std::ranges::any_of(variablesOf(term[1 - side]), isGuess))
        continue;
      Substitution right = inThisLane(graph_), wrong = inThisLane(graph_);
      for (unsigned low = 0; const Term part : partsOf(term[side]))
        right.replace(part, extract(term[1 - side], std::exchange(low, low + part.width()), part.width()));
      wrong.replace(term, graph_.boolean(false));
      const Goal rest{wrong(goal.premise), wrong(goal.a), wrong(goal.b)};
      // The comparison may be the goal's own, which no case takes out.
      if (llvm::is_contained(coneOf(rest.failure(), isAcrossLanes).inner, term))
        continue;
      Answer answer = findDifference(right(goal.premise), right(goal.a), right(goal.b), facts, deadline);
      return answer.status != impossible ? answer
                                         : findDifference(rest.premise, rest.a, rest.b, facts, deadline);
    }
  return std::nullopt;
}

} // namespace wavecheck
