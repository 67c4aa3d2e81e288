#include "verify/pieces/equalities.h"

#include "semantics/prover/algebra.h"
#include "semantics/prover/simulate.h"
#include "semantics/term/operators.h"
#include "verify/pieces/widening.h"

#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Support/SaveAndRestore.h>

#include <set>

namespace wavecheck::pieces {
namespace {

constexpr unsigned deepestLemma = 1500;
constexpr size_t firstPart = 1'000'000; ///< The variables of cuts are numbered below this.
constexpr size_t mostCases = 24;
constexpr size_t nearbyTerms = 200;

bool computesFloat(Term term) { return hasTrait(term, OpTraits::Computes); }

bool isNonlinear(Term term) {
  return (isOpaque(term) && !term.is(Op::Var) && !term.is(Op::LaneId)) || term.is(Op::UDiv) ||
         (term.is(Op::Mul) && !term[1].isConstant()) ||
         hasTrait(term, OpTraits::Computes | OpTraits::ToInteger | OpTraits::FromInteger);
}

/// These terms and the first ones below them, the nearest first.
std::vector<Term> termsNear(std::vector<Term> terms) {
  llvm::DenseSet<unsigned> seen;
  for (size_t next = 0; next < terms.size() && terms.size() < nearbyTerms; ++next)
    for (const Term operand : terms[next].operands().drop_back(terms[next].is(Op::WithNaN) && next > 8))
      if (!operand.isConstant() && !hasTrait(terms[next], OpTraits::Opaque) &&
          seen.insert(operand.id()).second)
        terms.push_back(operand);
  return terms;
}

/// As sharedFrontier, but it does not look below that.
llvm::DenseSet<unsigned> frontierOf(Term a, Term b) {
  llvm::DenseSet<unsigned> frontier;
  std::map<unsigned, std::pair<Term, unsigned>> open{{a.id(), {a, 1}}, {b.id(), {b, 2}}};
  while (!open.empty()) {
    const auto [term, sides] = open.extract(std::prev(open.end())).mapped();
    if (isOpaque(term) || (sides == 3 && !isTransparent(term)))
      frontier.insert(term.id());
    else
      for (const Term operand : term.operands())
        open.try_emplace(operand.id(), operand, 0).first->second.second |= sides;
  }
  return frontier;
}

/// The two with a variable for each leaf. The rewrites work out a sum's low bits apart from it, and here
/// those become a part of it again.
std::array<Term, 2> generalised(Term a, Term b, llvm::function_ref<bool(Term)> isLeaf) {
  Graph& graph = a.graph();
  const Term both = graph.intern(Op::Concat, 2 * a.width(), {a, b});
  const auto isArithmetic = [](Term term) {
    return term.is(Op::Add) || term.is(Op::Sub) || term.is(Op::Mul);
  };
  Cone cone = coneOf(both, isLeaf);
  llvm::DenseMap<unsigned, Term> wholes;
  std::set<unsigned> widths;
  for (const Term term : llvm::concat<const Term>(cone.inner, cone.leaves))
    if (isArithmetic(term))
      widths.insert(term.width());
  for (const Term leaf : llvm::make_filter_range(cone.leaves, isArithmetic))
    for (auto width = widths.begin(); *width < leaf.width(); ++width)
      if (const Term part = trunc(leaf, *width);
          isArithmetic(part) &&
          (!wholes.lookup(part.id()) || wholes.lookup(part.id()).width() < leaf.width()))
        wholes[part.id()] = leaf;
  cone = coneOf(both, [&](Term term) { return isLeaf(term) || wholes.contains(term.id()); });
  cone.inner.pop_back();
  llvm::DenseMap<unsigned, size_t> numbers;
  const auto variable = [&](size_t index) {
    const Term leaf = cone.leaves[index],
               whole = wholes.contains(leaf.id()) ? wholes.lookup(leaf.id()) : leaf;
    return trunc(standIn(whole, numbers.try_emplace(whole.id(), numbers.size()).first->second, graph),
                 leaf.width());
  };
  return {rebuild(a, cone, graph, variable), rebuild(b, cone, graph, variable)};
}

bool agreeInTests(Term a, Term b) {
  const Term differ = ne(a, b);
  return differ.isConstant() ? differ.isZero() : signaturesOf(postOrder(differ)).back() == 0;
}

/// The terms of `a` and `b` down to what they share. The last inner one joins the two.
Cone coneApart(Term a, Term b) {
  const llvm::DenseSet<unsigned> frontier = frontierOf(a, b);
  return coneOf(a.graph().intern(Op::Concat, 2 * a.width(), {a, b}),
                [&](Term term) { return frontier.contains(term.id()); });
}

} // namespace

Workshop::Workshop(Prover& prover, bool maySolve, const Deadline& deadline)
    : prover(prover), deadline(deadline), lemmaSeconds(deadline.left() / 8), maySolve(maySolve),
      linear(prover.graph(), [this](Term term, llvm::ArrayRef<Term>) {
        const Term mask = emptyMaskIn(term);
        if (!mask && !isNonlinear(term))
          return Term();
        const Term part = standIn(term, firstPart + term.id(), term.graph());
        return mask ? part & ~linear(laneBit(mask)) : part;
      }) {}

Equalities::Equalities(Workshop& workshop)
    : workshop_(workshop), probes_(workshop.probes),
      root_(workshop.conditions, [this](View& view, Term atom) { return valueOf(view, atom); }) {}

Term Equalities::valueOf(View& view, Term atom) {
  uint64_t inputs = 0;
  for (const Term premise : view.premises())
    inputs |= probes_.inputsOf(premise);
  if ((probes_.inputsOf(atom) & ~inputs) != 0)
    return {};
  std::array<bool, 2> isSeen{};
  for (unsigned sample = 0; sample < Probes::count; ++sample)
    if (llvm::all_of(view.premises(), [&](Term premise) { return probes_(premise)[sample] != 0; }))
      isSeen[probes_(atom)[sample]] = true;
  for (const int value : {1, 0})
    if (!isSeen[1 - value] && followsFromFacts(view, atom, atom.like(value)))
      return atom.like(value);
  return {};
}

bool Equalities::isContradictory(View& view) {
  Graph& graph = workshop_.prover.graph();
  return view.isImpossible() || followsFromFacts(view, graph.boolean(false), graph.boolean(true));
}

bool Equalities::armsAreAlike(Term a, Term b) {
  return probes_.areAlike(a, b) || (probes_.areAlike(a[1], b[1]) && probes_.areAlike(a[2], b[2]));
}

bool Equalities::equalWhere(View& view, Term condition, Term a, Term b, bool tryHard) {
  if (probes_.agreement(a, b) == Probes::count && equal(view, a, b))
    return true;
  View& inner = view.within(condition);
  notes_[&inner].isCase |= &inner != &view;
  return (!probes_.varies(condition) && isContradictory(inner)) || equal(inner, inner(a), inner(b), tryHard);
}

bool Equalities::byOperands(View& view, Term a, Term b) {
  if (a.op() != b.op() || a.detail() != b.detail() || a.operands().empty() || a[0].width() != b[0].width())
    return false;
  if (a.is(Op::Ite))
    return probes_.agreement(a[0], b[0]) + 1 >= Probes::count && armsAreAlike(a, b) &&
           equal(view, a[0], b[0]) && equalWhere(view, a[0], a[1], b[1], false) &&
           equalWhere(view, ~a[0], a[2], b[2], false);
  const size_t count = a.operands().size();
  const auto viewOf = [&](size_t index) -> View& {
    const bool isShared = a.is(Op::ReadLane) ? index == 0 : hasTrait(a, OpTraits::AcrossLanes);
    return isShared || emptyMaskIn(a) ? view.everyLane() : view;
  };
  for (const bool swaps : {false, true}) {
    if (swaps && !hasTrait(a, OpTraits::Commutes))
      break;
    const auto twin = [&](size_t index) { return b[swaps && index < 2 ? 1 - index : index]; };
    const auto indices = llvm::seq(count);
    const bool isOnlyWay = hasTrait(a, OpTraits::Opaque);
    if (llvm::all_of(
            indices,
            [&](size_t i) { return isOnlyWay || a[i] == twin(i) || probes_.areAlike(a[i], twin(i)); }) &&
        llvm::all_of(indices, [&](size_t i) {
          return a[i].width() == twin(i).width() && equal(viewOf(i), a[i], twin(i));
        }))
      return true;
  }
  return false;
}

bool Equalities::splitIntoCases(View& view, Term condition, Term value, std::vector<Case>& cases) {
  if (!view.allows(condition))
    return true;
  if (value.is(Op::Ite))
    return splitIntoCases(view, condition & value[0], value[1], cases) &&
           splitIntoCases(view, condition & ~value[0], value[2], cases);
  const auto same = std::ranges::find(cases, value, &Case::value);
  if (same != cases.end())
    same->condition = same->condition | condition;
  else
    cases.push_back({condition, value});
  return cases.size() <= mostCases && value.graph().size() < 2'000'000 && !workshop_.deadline.passed();
}

bool Equalities::byCases(View& view, Term a, Term b, bool onlyIfPlausible, bool tryHard) {
  const Term always = a.graph().boolean(true);
  std::vector<Case> ofA;
  if ((!a.is(Op::Ite) && !b.is(Op::Ite)) || !splitIntoCases(view, always, a, ofA))
    return false;
  std::vector<std::pair<Case, Term>> open;
  for (const Case& first : ofA) {
    std::vector<Case> ofB;
    if (!splitIntoCases(view, first.condition, b, ofB))
      return false;
    for (const Case& second : ofB)
      if (second.value != first.value)
        open.emplace_back(second, first.value);
  }
  const auto isPlausible = [&](const std::pair<Case, Term>& each) {
    return probes_.agreement(each.first.value, each.second) == Probes::count ||
           (open.size() <= mostCases / 4 && probes_.varies(each.first.condition));
  };
  if (onlyIfPlausible && !llvm::all_of(open, isPlausible))
    return false;
  return llvm::all_of(open, [&](const std::pair<Case, Term>& each) {
    return equalWhere(view, each.first.condition, each.second, each.first.value, tryHard);
  });
}

/// `b`, with parts of `a` in place of those of its own parts that are equal to them.
Term Equalities::withPartsOf(View& view, Term a, Term b) {
  std::vector<Term> roots{a};
  // What is sure to hold is so because of the premises.
  if (a.isConstant())
    llvm::append_range(roots, llvm::reverse(view.premises()));
  const std::vector<Term> parts = termsNear(std::move(roots));
  llvm::DenseMap<unsigned, Term> results;
  for (const Term part : llvm::drop_begin(parts))
    results[part.id()] = part;
  constexpr unsigned mostFailures = 8;
  unsigned failures = 0;
  const auto partnerOf = [&](Term term) {
    const bool needsSameOperator = isTransparent(term) || !probes_.varies(term) || term.is(Op::ReadLane);
    Term best;
    unsigned bestScore = 2 * (Probes::count - 2);
    for (const Term part : llvm::drop_begin(parts)) {
      const bool isSame = part.op() == term.op() && part.detail() == term.detail();
      if (part.width() != term.width() || (!isSame && (needsSameOperator || isTransparent(part))))
        continue;
      if (const unsigned score = 2 * probes_.agreement(part, term) + (isSame ? 1 : 0); score > bestScore)
        std::tie(best, bestScore) = std::pair{part, score};
    }
    if (!best || failures >= mostFailures)
      return Term();
    const bool isEqual = equal(view, best, term);
    failures += isEqual ? 0 : 1;
    return isEqual ? best : Term();
  };
  size_t budget = nearbyTerms;
  const std::function<Term(Term)> visit = [&](Term term) {
    if (const Term known = results.lookup(term.id()))
      return known;
    if (term.operands().empty() || budget == 0)
      return term;
    --budget;
    if (const Term mask = emptyMaskIn(term))
      return results[term.id()] = term & ~visit(view(laneBit(mask)));
    Term result =
        term == b || (term.width() == 1 && (!isAtom(term) || (!probes_.varies(term) && !a.isConstant())))
            ? Term()
            : partnerOf(term);
    if (!result && isOpaque(term))
      result = term;
    if (!result) {
      llvm::SmallVector<Term, 3> operands;
      for (const Term operand : term.operands())
        operands.push_back(visit(operand));
      result = remake(term.graph(), term, operands);
    }
    return results[term.id()] = result;
  };
  return visit(b);
}

Satisfiability Equalities::canDiffer(Term a, Term b, llvm::ArrayRef<Term> facts, bool bySolver,
                                     double seconds) {
  workshop_.prover.allowSolver(bySolver && workshop_.maySolve);
  return workshop_.prover
      .findDifference(a.graph().boolean(true), a, b, facts, workshop_.deadline.within(seconds))
      .status;
}

/// Asks whether they are equal whatever the values of what they share. Of `premises`, those count that are
/// about the same values.
bool Equalities::byCut(Term a, Term b, bool bySolver, llvm::ArrayRef<Term> premises) {
  const llvm::DenseSet<unsigned> frontier = frontierOf(a, b);
  const auto isShared = [&](Term term) { return frontier.contains(term.id()); };
  for (const Term premise : premises)
    if (llvm::all_of(coneOf(premise, [&](Term term) { return isShared(term) || isOpaque(term); }).leaves,
                     isShared))
      b = ite(premise, b, a);
  const auto [first, second] = generalised(a, b, [&](Term term) { return isShared(term) || isOpaque(term); });
  const auto [known, isNew] = workshop_.cuts.try_emplace({first.id(), second.id(), bySolver});
  if (isNew)
    known->second = first == second ||
                    (agreeInTests(first, second) &&
                     ((a.is(Op::Add) && !bySolver && equalByAlgebra(first, second)) ||
                      canDiffer(first, second, {}, bySolver, workshop_.lemmaSeconds / (bySolver ? 1 : 8)) ==
                          Satisfiability::Unsatisfiable));
  return known->second;
}

/// Products and floats are unknown values in these, so that an answer comes soon.
std::vector<Term> Equalities::linearFacts(const View& view) {
  std::vector<Term> facts;
  for (const Term fact : llvm::concat<const Term>(view.premises(), facts_))
    facts.push_back(workshop_.linear(fact));
  return facts;
}

bool Equalities::followsFromFacts(View& view, Term a, Term b) {
  return !workshop_.deadline.passed() &&
         workshop_.prover.areEqualGiven(workshop_.linear(a), workshop_.linear(b), linearFacts(view));
}

bool Equalities::isSure(View& view, Term a, Term b) {
  const auto [known, isNew] = notes_[&view].sure.try_emplace({a.id(), b.id()});
  return isNew ? known->second = probes_.areAlike(a, b) && followsFromFacts(view, a, b) : known->second;
}

bool Equalities::byFacts(View& view, Term a, Term b) {
  if (a.width() == 1)
    return followsFromFacts(view, a, b);
  const Cone apart = coneApart(a, b);
  if (apart.inner.size() > nearbyTerms || llvm::any_of(apart.inner, computesFloat))
    return followsFromFacts(view, a, b);
  const auto [first, second] =
      withoutWrapping(a, b, apart, [&](Term x, Term y) { return x == y || isSure(view, x, y); });
  return first == second || ((first != a || second != b) && byCut(first, second, false)) ||
         followsFromFacts(view, a, b);
}

/// An expansion of an integer division is right only where the facts keep its divisor from being zero.
bool Equalities::byDivision(View& view, Term a, Term b) {
  const Cone apart = coneApart(a, b);
  return llvm::any_of(apart.inner, [](Term term) { return term.is(Op::UDiv) && !term[1].isConstant(); }) &&
         workshop_.prover.areEqualByLemmas(a.graph().boolean(true), a, b, factsIn(view),
                                           workshop_.deadline.within(workshop_.lemmaSeconds));
}

std::vector<Term> Equalities::factsIn(View& view) {
  std::vector<Term> facts = view.premises();
  for (const Term fact : facts_)
    llvm::append_range(facts, conjunctsOf(view(fact)));
  return facts;
}

bool Equalities::byProver(View& view, Term a, Term b) {
  std::vector<Term> facts = factsIn(view);
  const Satisfiability status = canDiffer(a, b, facts, true, workshop_.deadline.left() / 2);
  if (status == Satisfiability::Satisfiable)
    workshop_.difference = {a, b, std::move(facts)};
  return status == Satisfiability::Unsatisfiable;
}

/// One of the conditions on which the whole wave branches there, if they are few.
Term Equalities::branchToSplitOn(const Cone& apart) const {
  constexpr int mostInputs = 3;
  uint64_t inputs = 0;
  llvm::SmallSetVector<const Node*, 8> atoms;
  for (const Term term : apart.inner)
    if (term.is(Op::Ite) && term.perLane() && term.width() > 1 && !isMask(term))
      for (const Term atom : atomsOf(term[0]))
        if (!atom.perLane() && !emptyMaskIn(atom) && atoms.insert(&atom.node()))
          inputs |= probes_.inputsOf(atom);
  return atoms.empty() || (atoms.size() > 2 && (atoms.size() > 10 || std::popcount(inputs) > mostInputs))
             ? Term()
             : Term(atoms.front());
}

bool Equalities::prove(View& view, Term a, Term b, bool tryHard) {
  // What holds outside a case is proved once for all of them.
  if (notes_[&view].isCase && probes_.agreement(a, b) == Probes::count && equal(*view.outer(), a, b))
    return true;
  if (isMask(a) && isMask(b)) {
    View& any = view.everyLane();
    return equal(any, any(laneBit(a)), any(laneBit(b)));
  }
  if (a.width() == 1 && (!isAtom(a) || !isAtom(b)) && view.within(a ^ b).isImpossible())
    return true;
  // The source's NaN is made of the target's, so their numbers are compared first.
  if (a.is(Op::WithNaN) && b.is(Op::WithNaN) && a[0] != b[0] && a.detail() == b.detail() &&
      equal(view, a[0], b[0]))
    return equal(view, remake(a.graph(), a, {b[0], a[1]}), b, tryHard);
  const Cone apart = coneApart(a, b);
  if (const Term branch = branchToSplitOn(apart); branch && view.allows(branch) && view.allows(~branch))
    return llvm::all_of(std::array{branch, ~branch}, [&](Term side) {
      View& inner = view.within(side);
      return isContradictory(inner) || equal(inner, inner(a), inner(b), tryHard);
    });
  const bool hasFloats = llvm::any_of(apart.inner, computesFloat);
  if ((!hasFloats && apart.inner.size() <= nearbyTerms / 2 && !isOpaque(a) && byCut(a, b, false)) ||
      byOperands(view, a, b))
    return true;
  const bool casesFirst =
      hasFloats || llvm::any_of(apart.leaves, [](Term leaf) { return leaf.is(Op::Ballot); });
  if (casesFirst && byCases(view, a, b, /*onlyIfPlausible=*/true, false))
    return true;
  const Term closer = withPartsOf(view, a, b);
  return a == closer || byDivision(view, a, closer) || byCut(a, closer, false) || byFacts(view, a, closer) ||
         (!casesFirst && byCases(view, a, b, /*onlyIfPlausible=*/true, false)) ||
         byCut(a, closer, true, view.premises()) ||
         (tryHard && (byCases(view, a, b, /*onlyIfPlausible=*/false, true) || byProver(view, a, closer)));
}

bool Equalities::equal(View& view, Term a, Term b, bool tryHard) {
  if (a == b || view.isImpossible())
    return true;
  const std::pair key{a.id(), b.id()};
  for (const View* each = &view; each; each = each->outer())
    if (notes_[each].equal.lookup(key))
      return true;
  if ((!notes_[&view].equal.try_emplace(key, false).second && !tryHard) || depth_ > deepestLemma ||
      workshop_.deadline.passed())
    return false;
  const llvm::SaveAndRestore deeper(depth_, depth_ + 1);
  const bool holds = prove(view, a, b, tryHard);
  notes_[&view].equal[key] = holds;
  return holds;
}

bool Equalities::holdsIn(View& view, Term premise, Term a, Term b, bool tryHard) {
  if (view.isImpossible())
    return true;
  const Term rest = view(premise);
  if (rest.isZero())
    return true;
  if (a.isConstant() && b.isConstant())
    return a == b || equal(view, rest.like(0), rest, tryHard);
  if (equal(view, view(a), view(b), tryHard && rest.isOnes()))
    return true;
  View& inner = view.within(rest);
  return !rest.isOnes() && (inner.isImpossible() || equal(inner, inner(a), inner(b), tryHard));
}

bool Equalities::holds(Term context, Term premise, Term a, Term b, Term exec, bool tryHard) {
  View& outer = view(context);
  if (context.perLane() || premise.perLane() || a.perLane() || b.perLane())
    return holdsIn(outer, premise, a, b, tryHard);
  // A claim about the whole wave may be seen from a lane of any mask that is not empty.
  const std::vector<Term> atoms = atomsOf(context & premise);
  for (const Term atom : llvm::reverse(atoms))
    if (const Term mask = emptyMaskIn(atom); mask && !outer.allows(premise & atom))
      if (holdsIn(outer.within(laneBit(mask)), premise, a, b, false))
        return true;
  return holdsIn(outer.within(laneBit(exec)), premise, a, b, tryHard);
}

} // namespace wavecheck::pieces
