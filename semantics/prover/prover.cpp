#include "semantics/prover/prover.h"

#include "semantics/prover/algebra.h"
#include "semantics/prover/audit.h"
#include "semantics/prover/diagram.h"
#include "semantics/prover/enumerate.h"
#include "semantics/prover/lemmas/lemmas.h"
#include "semantics/prover/search.h"
#include "semantics/prover/simulate.h"
#include "semantics/prover/soft_float.h"
#include "semantics/term/operators.h"
#include "semantics/term/scalar.h"
#include "semantics/term/scalar_float.h"
#include "semantics/term/traverse.h"
#include "semantics/term/walk.h"
#include "support/files.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/StringExtras.h>

#include <llvm/Support/xxhash.h>

#include <cmath>
#include <set>

namespace wavecheck {
namespace {

constexpr auto impossible = Satisfiability::Unsatisfiable;
constexpr auto possible = Satisfiability::Satisfiable;
constexpr auto unknown = Satisfiability::Unknown;

/// Below this, enumeration is quicker than starting a query.
constexpr double quickEnumeration = 0.01;
constexpr size_t diagramSteps = 100'000;
/// A search counts its steps, so that it repeats exactly. These are about as many as it takes in a second.
constexpr double searchSteps = 4e7;
constexpr double longSearchShare = 0.15;
constexpr unsigned mostCaseSplits = 3;
constexpr double firstQueryShare = 0.125;
/// Few queries that outlast this are ever answered, and tests use the rest of the time better.
constexpr double lastQueryShare = 0.33;
constexpr double lemmaQuery = 0.1;
/// Lemmas that fail may take this share of the time for merging, and each one that holds buys as much again.
constexpr double failedLemmaShare = 0.04;

bool holdsOn(Term condition, const Model& model) { return ScalarEvaluator(model)(condition).isOne(); }

bool isArithmetic(Term term) {
  return term.is(Op::Mul) || term.is(Op::UDiv) || hasTrait(term, OpTraits::Computes | OpTraits::ToInteger);
}

/// Z3 can see through a few products by constants, and through no wide multiplier or divider.
bool isBeyondBitBlasting(Term condition) {
  constexpr unsigned mostConstantFactors = 4;
  unsigned constantFactors = 0;
  return std::ranges::any_of(postOrder(condition), [&](Term term) {
    const bool multiplies =
        term.is(Op::Mul) || term.is(Op::UDiv) || term.is(Op::FMul) || term.is(Op::FDiv) || term.is(Op::Fma);
    if (term.width() < 32 || !(multiplies || term.is(Op::FSqrt)))
      return false;
    return term.is(Op::FSqrt) || !term[1].isConstant() || ++constantFactors > mostConstantFactors;
  });
}

/// The functions that no solver knows, and that a value depends on otherwise than for a NaN's payload or
/// through a ballot, which mostly just says whether a branch is skipped.
std::set<uint32_t> unknownFunctionsIn(Term value) {
  std::set<uint32_t> functions;
  std::optional<Cone> inLane;
  for (const Term term : withoutPayloads(value)) {
    if (!(term.is(Op::Math) || term.is(Op::FRem)) || functions.contains(term.detail()))
      continue;
    if (!inLane)
      inLane = coneOf(value, [](Term each) { return each.is(Op::Ballot); });
    if (llvm::is_contained(inLane->inner, term))
      functions.insert(term.detail());
  }
  return functions;
}

void save(const std::string& folder, const std::string& query) {
  makeFolder(folder);
  writeFile(folder + "/" + llvm::utohexstr(llvm::xxh3_64bits(query), /*LowerCase=*/true, 16) + ".smt2",
            query);
}

} // namespace

Prover::Prover(unsigned waveSize, bool maySolve, std::string smtFolder)
    : graph_(waveSize, Rewriting::Full), general_(waveSize, Rewriting::Full), maySolve_(maySolve),
      smtFolder_(std::move(smtFolder)), lemmas_(std::make_unique<Lemmas>()) {}

Prover::~Prover() = default;

Answer Prover::ask(Term failure, bool abstractCostly, const Deadline& deadline) {
  if (!maySolve_) {
    wantsSolver_ = true;
    return {};
  }
  const SolverOptions options{.seconds = deadline.left(), .abstractCostly = abstractCostly};
  if (!smtFolder_.empty() && !failure.isConstant())
    save(smtFolder_, toSmtLib(failure, options));
  Answer answer = solve(failure, options);
  if (answer.status == impossible && !failure.isConstant())
    method_ = Method::Solve;
  return answer;
}

Answer Prover::enumerate(const Goal& goal, double seconds, const Deadline& deadline) {
  const Term failure = goal.failure();
  Enumeration whole(failure, isOpaque), cut(failure, sharedFrontier(goal.a, goal.b));
  for (Enumeration* enumeration : {&cut, &whole}) {
    if (enumeration->seconds() > seconds || (enumeration == &cut && cut.seconds() >= whole.seconds()))
      continue;
    Answer answer = enumeration->run(deadline);
    if (answer.status == impossible) {
      method_ = std::max(method_, Method::Enumerate);
      reliance_ |= enumeration->boundsApproximations() ? OnBounds : 0;
    }
    if (answer.status == impossible || (answer.status == possible && holdsOn(failure, answer.model)))
      return answer;
  }
  return {};
}

/// The question with its leaves renamed, and with `cut`, with what both sides share as leaves too.
Term Prover::shapeOf(const Goal& goal, bool cut) {
  const Term failure = goal.failure();
  return generalise(
      failure, cut ? coneOf(failure, sharedFrontier(goal.a, goal.b)) : coneOf(failure, isOpaque), general_);
}

Answer Prover::withoutSolver(const Goal& goal, const Deadline& deadline) {
  const Term failure = goal.failure();
  if (failure.isZero())
    return {impossible};
  const Term cut = shapeOf(goal, true), whole = shapeOf(goal, false);
  for (const Term shape : {cut, whole})
    if (shape.isZero() || progress_.lookup(shape.id()) == Progress::Impossible)
      return {impossible};
  if (progress_.lookup(whole.id()) != Progress::New)
    return {};
  const auto settle = [&](Term shape, Method method) {
    progress_[shape.id()] = Progress::Impossible;
    method_ = std::max(method_, method);
    return Answer{impossible};
  };
  if (cut != whole && progress_.lookup(cut.id()) == Progress::New) {
    const Satisfiability status = decideByDiagram(cut, isOpaque, diagramSteps).status;
    if (status == impossible)
      return settle(cut, Method::Diagram);
    progress_[cut.id()] = status == possible ? Progress::NeedsMore : Progress::NeedsSolver;
  }
  Answer answer = decideByDiagram(failure, isOpaque, diagramSteps);
  if (answer.status == impossible)
    return settle(whole, Method::Diagram);
  if (answer.status == possible && holdsOn(failure, answer.model))
    return answer;
  if (unknownFunctionsIn(goal.a) == unknownFunctionsIn(goal.b) && equalByAlgebra(goal.a, goal.b))
    return settle(whole, Method::Normalise);
  // Where a diagram finds that unknown products could differ, so would Z3.
  const Progress next = answer.status == possible ? Progress::NeedsMore : Progress::NeedsSolver;
  answer = enumerate(goal, quickEnumeration, deadline);
  if (answer.status != possible)
    progress_[whole.id()] = answer.status == impossible ? Progress::Impossible : next;
  return answer;
}

Answer Prover::bySearch(const Goal& goal, llvm::ArrayRef<Term> facts, double seconds) {
  const Term failure = goal.failure();
  if (facts.empty() && searched_.lookup(failure.id()) >= seconds)
    return {};
  SearchResult found = search(failure, facts, int64_t(seconds * searchSteps));
  if (found.answer.status == impossible) {
    if (!found.usedContext)
      progress_[shapeOf(goal, false).id()] = Progress::Impossible;
    llvm::append_range(factsUsed_, found.factsUsed);
    method_ = Method::Solve;
  } else if (found.needsArithmetic) {
    searched_[failure.id()] = INFINITY;
    for (const bool cut : {true, false})
      if (Progress& progress = progress_[shapeOf(goal, cut).id()]; progress == Progress::NeedsSolver)
        progress = Progress::NeedsMore;
  } else if (found.answer.status == unknown) {
    searched_[failure.id()] = seconds;
  }
  return std::move(found.answer);
}

Answer Prover::withCostlyUnknown(const Goal& goal, const Deadline& deadline) {
  const Term whole = shapeOf(goal, false);
  for (const Term shape : {shapeOf(goal, true), whole}) {
    if (progress_.lookup(shape.id()) == Progress::NeedsMore)
      continue;
    const Satisfiability status = ask(shape, true, deadline).status;
    progress_[shape.id()] = status == impossible ? Progress::Impossible : Progress::NeedsMore;
    if (status != possible)
      return {status};
  }
  return {};
}

bool Prover::areEqual(Term a, Term b, bool bySolver, const Deadline& deadline) {
  if (a == b || deadline.passed())
    return a == b;
  const Goal goal{graph_.boolean(true), a, b};
  Satisfiability status = withoutSolver(goal, deadline).status;
  if (status == unknown)
    status = bySearch(goal, {}, lemmaSearch).status;
  if (status == unknown && bySolver)
    status = withCostlyUnknown(goal, deadline.within(lemmaQuery)).status;
  if (status == impossible)
    audit(goal, "a lemma");
  return status == impossible;
}

bool Prover::areEqualGiven(Term a, Term b, llvm::ArrayRef<Term> facts) {
  const Goal goal{graph_.boolean(true), a, b};
  factsUsed_.clear();
  if (bySearch(goal, facts, quickSearch).status != impossible)
    return false;
  audit(goal, "a lemma");
  return true;
}

void Prover::audit(const Goal& goal, std::string_view what) const {
  if (!audits_)
    return;
  Term failure = goal.failure();
  for (const Term fact : factsUsed_)
    failure = failure & fact;
  auditImpossible(failure, failure.like(1), what);
}

/// The same question where the facts hold, with expansions replaced by what they compute, if it has any.
std::optional<Prover::Goal> Prover::withLemmas(const Goal& goal, llvm::ArrayRef<Term> facts,
                                               const Deadline& deadline) {
  if (!lemmas_->mayApplyTo(goal.failure()))
    return {};
  // What the code does about EXEC is often right whatever its branches decide.
  if (failsByLogic(goal.failure()))
    return Goal{graph_.boolean(false), goal.a, goal.a};
  Question question(goal.premise, goal.a, goal.b, facts);
  const unsigned reliance = lemmas_->apply(question, deadline);
  if (reliance == 0)
    return {};
  reliance_ |= reliance;
  method_ = std::max(method_, Method::Enumerate);
  const Goal rewritten{question.premise(), question.a(), question.b()};
  Term given = graph_.boolean(true);
  for (const Term fact : audits_ ? facts : llvm::ArrayRef<Term>())
    given = given & fact;
  factsUsed_.clear();
  if (audits_)
    audit({given, goal.failure(), rewritten.failure()}, "a lemma about division");
  return rewritten;
}

bool Prover::areEqualByLemmas(Term premise, Term a, Term b, llvm::ArrayRef<Term> facts,
                              const Deadline& deadline) {
  const std::optional<Goal> goal = withLemmas({premise, a, b}, facts, deadline);
  if (!goal || areEqual(goal->a, goal->b, false, deadline))
    return goal.has_value();
  const Goal merged = mergeEqualParts({premise.like(1), goal->a, goal->b}, false, deadline);
  return areEqual(merged.a, merged.b, deadline);
}

/// From the inputs upward, replaces each term by an older one that agrees with it in tests and in a proof.
Prover::Goal Prover::mergeEqualParts(const Goal& goal, bool bySolver, const Deadline& deadline) {
  const std::vector<Term> terms = postOrder({goal.a, goal.premise, goal.b});
  const std::vector<uint64_t> signatures = signaturesOf(terms);
  llvm::DenseMap<unsigned, uint64_t> signatureOf;
  for (size_t i = 0; i < terms.size(); ++i)
    signatureOf[terms[i].id()] = signatures[i] >> 1;
  llvm::DenseMap<uint64_t, Term> representatives;
  const double allowance = failedLemmaShare * deadline.left();
  double forFailures = allowance;
  Substitution merge(graph_, [&](Term term, llvm::ArrayRef<Term> operands) {
    if (operands.empty()) {
      representatives.try_emplace(signatureOf.lookup(term.id()), term);
      return term;
    }
    const Term rebuilt = graph_.make(term.op(), term.width(), operands, term.detail());
    const uint64_t signature = signatureOf.lookup(term.id());
    const Term older = representatives.try_emplace(signature, rebuilt).first->second;
    // A value that all lanes share must not become one that may differ, nor the goal be asked twice.
    if (signature == 0 || older == rebuilt || older.width() != term.width() || term == goal.b ||
        (older.perLane() && !rebuilt.perLane()) || forFailures <= 0)
      return rebuilt;
    const double before = deadline.left();
    const bool equal = areEqual(older, rebuilt, bySolver, deadline.within(forFailures));
    forFailures += equal ? allowance : deadline.left() - before;
    return equal ? older : rebuilt;
  });
  const Term a = merge(goal.a), premise = merge(goal.premise);
  return {premise, a, merge(goal.b)};
}

/// Conversions are too large to spell out for every small question, so they get a turn of their own.
Answer Prover::byLargeDiagram(const Goal& goal, const Deadline& deadline) {
  const Term whole = shapeOf(goal, false);
  for (const Term shape : {shapeOf(goal, true), whole}) {
    const Term soft = withSoftConversions(shape);
    if (soft == shape || !softened_.insert(shape.id()).second)
      continue;
    const auto byDiagram = [&](double effort) {
      return decideByDiagram(soft, isOpaque, size_t(diagramSteps * effort)).status;
    };
    Satisfiability status = byDiagram(1);
    const SearchResult found =
        status != impossible ? search(soft, {}, int64_t(quickSearch * searchSteps)) : SearchResult();
    if (found.answer.status == impossible)
      method_ = Method::Solve;
    else if (status == unknown && found.answer.status == unknown && !found.needsArithmetic)
      status = byDiagram(std::clamp(4 * deadline.left(), 1.0, 30.0));
    if (status == impossible || found.answer.status == impossible) {
      progress_[shape.id()] = Progress::Impossible;
      method_ = std::max(method_, Method::Diagram);
      return {impossible};
    }
  }
  return {};
}

Answer Prover::exhaustively(const Goal& goal, const Deadline& deadline) {
  const Term failure = goal.failure();
  const auto confirmed = [&](const Answer& answer) {
    return answer.status == possible && !holdsOn(failure, answer.model) ? Answer() : answer;
  };
  // Leaves that are memory or other lanes' values are related in ways that a shape leaves out.
  const bool plainLeaves = std::ranges::all_of(coneOf(failure, isOpaque).leaves, [](Term leaf) {
    return leaf.is(Op::Var) && leaf.graph().variable(leaf).hint.kind != Hint::Kind::LaneMask;
  });
  const bool arithmetic =
      std::ranges::any_of(postOrder(failure), isArithmetic) && !std::isinf(searched_.lookup(failure.id()));
  Answer answer = arithmetic
                      ? confirmed(ask(failure, true, deadline.within(deadline.left() * firstQueryShare)))
                      : Answer();
  if (answer.status != unknown)
    return answer;
  // Z3 often decides in a moment what would take seconds to enumerate, so it goes first. Where it must look
  // into wide multipliers or dividers, more than a moment would be no use.
  const double enumerating = Enumeration(failure, isOpaque).seconds();
  const double share = isBeyondBitBlasting(failure)    ? 1.0 / 30
                       : enumerating < deadline.left() ? 0.1
                                                       : lastQueryShare;
  answer = ask(failure, false, deadline.within(std::min(deadline.left(), enumerating) * share));
  if (answer.status == unknown)
    answer = enumerate(goal, deadline.left(), deadline);
  if (answer.status == impossible && plainLeaves)
    progress_[shapeOf(goal, false).id()] = Progress::Impossible;
  return confirmed(answer);
}

/// To Z3 an approximation is any function at all, which is no use where only one side has it.
Answer Prover::byEnumerationAlone(Goal goal, const Deadline& deadline) {
  wantsSolver_ |= !maySolve_;
  if (!maySolve_)
    return {};
  if (Enumeration(goal.failure(), isOpaque).seconds() > deadline.left())
    goal = mergeEqualParts(goal, false, deadline.within(deadline.left() / 4));
  return enumerate(goal, deadline.left(), deadline);
}

Answer Prover::decide(Goal goal, llvm::ArrayRef<Term> facts, const Deadline& deadline) {
  const auto searchFor = [&](double seconds) {
    return bySearch(goal, facts, std::min(seconds, deadline.left()));
  };
  Answer answer = byLanes(goal, facts, deadline);
  if (answer.status == unknown)
    answer = withoutSolver(goal, deadline);
  if (answer.status == unknown && unknownFunctionsIn(goal.a) != unknownFunctionsIn(goal.b)) {
    answer = searchFor(lemmaSearch);
    return answer.status == impossible ? answer : byEnumerationAlone(goal, deadline);
  }
  if (answer.status == unknown) {
    goal = tidied(goal, facts);
    answer = withoutSolver(goal, deadline);
  }
  if (answer.status == unknown)
    answer = byPlaceInWord(goal, deadline);
  if (answer.status == unknown)
    answer = byCases(goal, facts.vec(), mostCaseSplits, deadline.within(deadline.left() / 2));
  if (answer.status == unknown)
    answer = searchFor(quickSearch);
  for (const bool bySolver : {false, true}) {
    if (answer.status == unknown && bySolver) {
      wantsSolver_ |= !maySolve_;
      if (!maySolve_)
        return answer;
      answer = withCostlyUnknown(goal, deadline.within(deadline.left() * firstQueryShare));
    }
    if (answer.status != unknown)
      return answer;
    goal = mergeEqualParts(goal, bySolver, deadline.within(deadline.left() / 2));
    answer = withoutSolver(goal, deadline);
    if (answer.status == unknown && (bySolver || !searched_.contains(goal.failure().id())))
      answer = searchFor(bySolver ? deadline.left() * longSearchShare : quickSearch);
    if (answer.status == unknown && !deadline.passed())
      answer = byLargeDiagram(goal, deadline);
  }
  if (answer.status == unknown)
    answer = withCostlyUnknown(goal, deadline.within(deadline.left() * firstQueryShare));
  return answer.status == unknown ? exhaustively(goal, deadline) : answer;
}

Answer Prover::findDifference(Term premise, Term a, Term b, llvm::ArrayRef<Term> facts,
                              const Deadline& deadline) {
  if (std::optional<Answer> answer =
          guesses_.empty() || deadline.passed() ? std::nullopt : byGuess({premise, a, b}, facts, deadline))
    return *answer;
  // Pieces are smaller questions, and often the same one.
  if (a != b && a.is(Op::Concat) && a[1].width() % 8 == 0 && b.is(Op::Concat)) {
    const unsigned seam = a[1].width();
    Answer low = findDifference(premise, a[1], trunc(b, seam), facts, deadline);
    return low.status != impossible
               ? low
               : findDifference(premise, a[0], extract(b, seam, a[0].width()), facts, deadline);
  }
  // Most facts are beside the point, so one is added only when a counterexample breaks it.
  for (Goal goal = withLemmas({premise, a, b}, facts, deadline).value_or(Goal{premise, a, b});
       !goal.failure().isZero();) {
    if (deadline.passed())
      return {};
    factsUsed_.clear();
    Answer answer = decide(goal, facts, deadline);
    if (answer.status == impossible)
      audit(goal, "an answer of the prover");
    if (answer.status != possible)
      return answer;
    ScalarEvaluator evaluate(answer.model);
    llvm::DenseSet<unsigned> involved;
    for (const Term leaf : coneOf(goal.failure(), isOpaque).leaves)
      involved.insert(leaf.id());
    Term related = goal.premise, broken = goal.premise;
    for (const Term fact : facts) {
      if (evaluate(fact).isOne())
        continue;
      broken = broken & fact;
      if (std::ranges::all_of(coneOf(fact, isOpaque).leaves,
                              [&](Term leaf) { return involved.contains(leaf.id()); }))
        related = related & fact;
    }
    if (broken == goal.premise)
      return answer;
    goal.premise = related != goal.premise ? related : broken;
  }
  return {impossible};
}

} // namespace wavecheck
