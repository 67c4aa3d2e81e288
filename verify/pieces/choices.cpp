#include "verify/pieces/choices.h"

#include "semantics/term/floats.h"
#include "semantics/term/operators.h"
#include "semantics/term/traverse.h"
#include "verify/proving/tolerances.h"
#include "verify/proving/translation.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/Sequence.h>

#include <unordered_map>

namespace wavecheck::pieces {
namespace {

constexpr uint8_t option = 1U << unsigned(Role::Option), arbitrary = 1U << unsigned(Role::Arbitrary);

using Picks = llvm::DenseMap<unsigned, Term>;

/// Says from which stretch on a term has a value.
class Timeline {
public:
  Timeline(const SourcePieces& source, const TargetPieces& target, Bench& bench)
      : source_(source), target_(target), bench_(bench) {}

  size_t stretchOf(Term term) {
    visitOperandsFirst(
        term, [&](Term each) { return known_.contains(each.id()); },
        [&](Term each) {
          size_t latest =
              each.is(Op::Var) && bench_.endOfVariables(each) != 0 ? ofVariable(each.detail()) : 0;
          for (const Term operand : each.operands())
            latest = std::max(latest, known_.lookup(operand.id()));
          known_[each.id()] = latest;
        });
    return known_.lookup(term.id());
  }

private:
  /// What is made between the two walks is an input, or is not used.
  size_t ofVariable(size_t index) const {
    if (index >= target_.firstVariable)
      return std::ranges::upper_bound(target_.endVariables, index) - target_.endVariables.begin();
    const auto found = std::ranges::upper_bound(source_.stretches, index, {}, &Stretch::endVariable);
    return found == source_.stretches.end() ? 0 : found - source_.stretches.begin();
  }

  const SourcePieces& source_;
  const TargetPieces& target_;
  Bench& bench_;
  llvm::DenseMap<unsigned, size_t> known_;
};

/// The float operations of the target, found by their operator and their operands' values in samples.
class Operations {
public:
  Operations(const TargetPieces& target, Bench& bench) {
    for (const Obligation& obligation : target.obligations)
      actual_.push_back(bench.settled(obligation.claim.actual));
  }

  /// In how many samples the target has an operation like this one. For other terms, in half.
  unsigned scoreOf(Term term) {
    index();
    return isTelling(term)
               ? llvm::count_if(llvm::seq(Probes::count),
                                [&](unsigned sample) { return made_.contains(keyOf(term, sample)); })
               : Probes::count / 2;
  }

  /// The target's result, with its NaN, of the one operation that is like this one in most samples.
  Term twinOf(Term number) {
    index();
    llvm::SmallMapVector<const Node*, unsigned, 4> votes;
    for (unsigned sample = 0; isTelling(number) && sample < Probes::count; ++sample)
      if (const auto found = made_.find(keyOf(number, sample));
          found != made_.end() && found->second.size() < tooMany)
        for (const Term result : found->second)
          ++votes[&result.node()];
    const auto best = std::ranges::max_element(votes, {}, &std::pair<const Node*, unsigned>::second);
    const bool isClear = best != votes.end() && best->second >= 2 &&
                         llvm::count(llvm::make_second_range(votes), best->second) == 1;
    return isClear ? Term(best->first) : Term();
  }

private:
  /// Values that this many operations share, such as zeros, tell nothing.
  static constexpr size_t tooMany = 4;

  static bool isTelling(Term term) { return hasTrait(term, OpTraits::Computes) || term.is(Op::Flush); }

  /// The backend moves negations about, so signs are left out.
  size_t keyOf(Term term, unsigned sample) {
    size_t operands = 0;
    for (const Term operand : term.operands())
      operands += llvm::hash_value(probes_(operand)[sample] << (65 - std::min(operand.width(), 64U)));
    return llvm::hash_combine(term.op(), term.detail(), sample, operands);
  }

  void index() {
    for (const Term term : postOrder(std::exchange(actual_, {}))) {
      const Term number = term.is(Op::WithNaN) ? term[0] : term;
      for (unsigned sample = 0; isTelling(number) && sample < Probes::count; ++sample)
        if (llvm::SmallVector<Term, 1>& results = made_[keyOf(number, sample)];
            number != term && results.size() < tooMany)
          results.push_back(term);
    }
  }

  Probes probes_;
  std::vector<Term> actual_;
  std::unordered_map<size_t, llvm::SmallVector<Term, 1>> made_;
};

/// Settles each choice between two ways to compute a float by which of them the target has too.
Picks pickOptions(const TargetPieces& target, Operations& operations, Bench& bench) {
  Picks picks;
  Substitution choose(*bench.launch.graph, [&](Term term, llvm::ArrayRef<Term> operands) {
    if (!term.is(Op::Ite) || !term[0].is(Op::Var) || !dependsOn(term[0], Role::Option))
      return Term();
    Term& pick = picks[term[0].id()];
    pick =
        pick ? pick : term[0].like(operations.scoreOf(operands[1]) > operations.scoreOf(operands[2]) ? 1 : 0);
    return operands[pick.isOnes() ? 1 : 2];
  });
  for (const Obligation& obligation : target.obligations)
    if (const Term expected = bench.settled(obligation.claim.expected); dependsOn(expected, Role::Option))
      choose(expected);
  return picks;
}

/// Gives each choice of some roles its pick, or 0. Terms that are no variables may have a pick too.
Substitution applying(uint8_t roles, Picks picks, const Bench& bench) {
  return Substitution(*bench.launch.graph,
                      [roles, picks = std::move(picks)](Term term, llvm::ArrayRef<Term>) {
                        if (!term.is(Op::Var))
                          return picks.lookup(term.id());
                        if ((term.node().roles & roles) == 0)
                          return Term();
                        const Term pick = picks.lookup(term.id());
                        return pick ? pick : term.like(0);
                      });
}

bool isExactFunction(Term term) { return term.is(Op::Math) && !isApproximation(term); }

/// What to put in place of each result in which the source may err a little, and the target does. The search
/// for the target's formula sees one variable for the operand on both sides, going by its values in samples.
Picks followErrors(const SourcePieces& source, const TargetPieces& target, const Picks& picks, Bench& bench) {
  Graph& graph = *bench.launch.graph;
  std::vector<Term> roots;
  for (const Obligation& obligation : target.obligations)
    roots.insert(roots.end(), {obligation.context, obligation.claim.premise, obligation.claim.expected});
  for (const Stretch& stretch : source.stretches)
    llvm::append_range(roots, stretch.facts);
  for (Term& root : roots)
    root = bench.settled(root);
  std::erase_if(roots, [](Term root) { return !dependsOn(root, Role::Option); });
  const std::vector<Term> terms = postOrder(roots);

  Substitution chosen = applying(option | arbitrary, picks, bench), inSource(graph), back(graph);
  std::vector<std::pair<Term, Term>> operands;
  for (const Term function : llvm::make_filter_range(terms, isExactFunction))
    if (const Term operand = isNegation(function[0]) ? function[0][0] : function[0];
        !operand.operands().empty() && llvm::none_of(postOrder(operand), isExactFunction)) {
      const Term variable =
          graph.input("operand." + std::to_string(operand.id()), operand.width(), Scope::Lane);
      operands.emplace_back(chosen(operand), variable);
      inSource.replace(operand, variable);
      back.replace(variable, chosen(operand));
    }
  if (llvm::none_of(terms, isExactFunction))
    return Picks();
  Probes probes;
  Substitution inTarget(graph, [&](Term term, llvm::ArrayRef<Term>) {
    for (const auto& [operand, variable] : operands)
      if (operand.width() == term.width() && operand.op() == term.op() && probes.varies(term) &&
          probes.agreement(operand, term) + 1 >= Probes::count)
        return variable;
    return Term();
  });
  std::vector<Claim> claims;
  for (const Obligation& obligation : target.obligations)
    if (const Term actual = bench.settled(obligation.claim.actual);
        dependsOn(obligation.claim.expected, Role::Option))
      claims.push_back({graph.boolean(true), actual.like(0), inTarget(actual)});
  for (Term& root : roots)
    root = inSource(root);
  const Picks found = followTargetsErrors(bench.launch, claims, roots, [&](Term variable) {
    return (variable.node().roles & (option | arbitrary)) != 0 ? chosen(variable) : Term();
  });
  Picks errors;
  for (const Term term : found.empty() ? std::vector<Term>() : terms)
    if (const Term formula = found.lookup(inSource(term).id()))
      errors[term.id()] = back(formula);
  if (!errors.empty())
    bench.assumptions.insert("approximation-bounds");
  return errors;
}

} // namespace

Substitution makeChoices(const SourcePieces& source, const TargetPieces& target, Bench& bench) {
  Operations operations(target, bench);
  const Picks options = pickOptions(target, operations, bench);
  Substitution withOptions = applying(option, options, bench);
  Timeline timeline(source, target, bench);
  Picks picks;
  for (size_t stretch = 0; stretch < source.stretches.size(); ++stretch) {
    std::vector<Claim> claims;
    for (const Obligation& obligation : target.obligations)
      if (const Term expected =
              obligation.stretch == stretch ? withOptions(bench.settled(obligation.claim.expected)) : Term();
          expected && dependsOn(expected, Role::Arbitrary))
        claims.push_back(
            {obligation.claim.premise, expected, withOptions(bench.settled(obligation.claim.actual))});
    std::vector<Term> expected;
    expected.reserve(claims.size());
    for (const Claim& claim : claims)
      expected.push_back(claim.expected);
    // The last claims count most. The others may be of a relation that is false.
    const std::vector<Term> terms = postOrder(expected);
    for (const Term term : llvm::reverse(terms))
      if (const Term twin = term.is(Op::WithNaN) && dependsOn(term[1], Role::Arbitrary)
                                ? operations.twinOf(term[0])
                                : Term();
          twin && !dependsOn(twin, Role::Option))
        claims.push_back({bench.launch.active(), term[1], twin});
    const Picks found = pickArbitraryValues(claims);
    for (const Term choice : variablesOf(expected))
      if (const Term pick = found.lookup(choice.id());
          pick && timeline.stretchOf(pick) <= timeline.stretchOf(choice))
        picks.try_emplace(choice.id(), pick);
  }
  picks.insert(options.begin(), options.end());
  const Picks errors = followErrors(source, target, picks, bench);
  picks.insert(errors.begin(), errors.end());
  return applying(option | arbitrary, std::move(picks), bench);
}

} // namespace wavecheck::pieces
