#include "verify/proving/prover.h"

#include "semantics/term/scalar.h"
#include "semantics/term/scalar_float.h"
#include "semantics/term/walk.h"
#include "verify/proving/algebra.h"
#include "verify/proving/enumerate.h"
#include "verify/proving/simulate.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/xxhash.h>

namespace wavecheck {
namespace {

constexpr auto impossible = Satisfiability::Unsatisfiable;
constexpr auto possible = Satisfiability::Satisfiable;
constexpr auto unknown = Satisfiability::Unknown;

/// Below this, enumeration is quicker than starting a query.
constexpr double quickEnumeration = 0.01;
constexpr double firstQuery = 0.25;
constexpr double lemmaQuery = 0.1;

bool holdsOn(Term condition, const Model& model) { return ScalarEvaluator(model)(condition).isOne(); }

bool isArithmetic(Term term) {
  return term.is(Op::Mul) || term.is(Op::UDiv) || (term.op() >= Op::FAdd && term.op() <= Op::ToUnsigned);
}

void save(const std::string& folder, const std::string& query) {
  llvm::sys::fs::create_directories(folder);
  std::error_code error;
  llvm::raw_fd_ostream(
      folder + "/" + llvm::utohexstr(llvm::xxh3_64bits(query), /*LowerCase=*/true, 16) + ".smt2", error)
      << query;
}

} // namespace

Prover::Prover(unsigned waveSize, std::string smtFolder)
    : graph_(waveSize, Rewriting::Full), general_(waveSize, Rewriting::Full),
      smtFolder_(std::move(smtFolder)) {}

Answer Prover::ask(Term failure, bool abstractCostly, const Deadline& deadline) {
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
      usedApproximationBounds_ |= enumeration->boundsApproximations();
    }
    if (answer.status == impossible || (answer.status == possible && holdsOn(failure, answer.model)))
      return answer;
  }
  return {};
}

/// Each question is asked first of its shape alone, which later ones often share.
Answer Prover::quickly(const Goal& goal, double seconds, const Deadline& deadline) {
  const Term failure = goal.failure();
  if (failure.isZero())
    return {impossible};
  const Term shape = generalise(failure, coneOf(failure, sharedFrontier(goal.a, goal.b)), general_);
  const Term wholeShape = generalise(failure, coneOf(failure, isOpaque), general_);
  if (shape.isZero() || wholeShape.isZero() || settled_.lookup(shape.id()) ||
      settled_.lookup(wholeShape.id()) || equalByAlgebra(goal.a, goal.b))
    return {impossible};
  if (Answer answer = enumerate(goal, quickEnumeration, deadline); answer.status != unknown) {
    settled_[wholeShape.id()] = answer.status == impossible;
    return answer;
  }
  for (const Term question : {shape, wholeShape}) {
    if (settled_.contains(question.id()))
      continue;
    const Satisfiability status = ask(question, true, deadline.within(seconds)).status;
    if ((settled_[question.id()] = status == impossible))
      return {impossible};
    if (status == unknown)
      return {};
  }
  Answer answer = ask(failure, true, deadline.within(seconds));
  return answer.status == possible && !holdsOn(failure, answer.model) ? Answer() : answer;
}

bool Prover::areEqual(Term a, Term b, const Deadline& deadline) {
  return quickly({graph_.boolean(true), a, b}, lemmaQuery, deadline).status == impossible;
}

/// From the inputs upward, replaces each term by an older one that agrees with it in tests and in a proof.
Prover::Goal Prover::mergeEqualParts(const Goal& goal, const Deadline& deadline) {
  const std::vector<Term> terms = postOrder({goal.a, goal.premise, goal.b});
  const std::vector<uint64_t> signatures = signaturesOf(terms);
  llvm::DenseMap<unsigned, uint64_t> signatureOf;
  for (size_t i = 0; i < terms.size(); ++i)
    signatureOf[terms[i].id()] = signatures[i] >> 1;
  llvm::DenseMap<uint64_t, Term> representatives;
  Substitution merge(graph_, [&](Term term, llvm::ArrayRef<Term> operands) {
    if (operands.empty()) {
      representatives.try_emplace(signatureOf.lookup(term.id()), term);
      return term;
    }
    const Term rebuilt = graph_.make(term.op(), term.width(), operands, term.detail());
    if (const Term known = merged_.lookup(rebuilt.id()))
      return known;
    const uint64_t signature = signatureOf.lookup(term.id());
    const Term older = representatives.try_emplace(signature, rebuilt).first->second;
    // A value that all lanes share must not become one that may differ, nor the goal be asked twice.
    if (signature == 0 || older == rebuilt || older.width() != term.width() || term == goal.b ||
        (older.perLane() && !rebuilt.perLane()) || deadline.passed())
      return rebuilt;
    return merged_[rebuilt.id()] = areEqual(older, rebuilt, deadline) ? older : rebuilt;
  });
  const Term a = merge(goal.a), premise = merge(goal.premise);
  return {premise, a, merge(goal.b)};
}

Answer Prover::decide(Goal goal, const Deadline& deadline) {
  if (Answer answer = quickly(goal, firstQuery, deadline); answer.status != unknown)
    return answer;
  const Term original = goal.failure();
  const Term shape = generalise(original, coneOf(original, isOpaque), general_);
  goal = mergeEqualParts(goal, deadline.within(deadline.left() / 2));
  const Term failure = goal.failure();
  if (failure != original)
    if (Answer answer = quickly(goal, firstQuery, deadline); answer.status != unknown)
      return answer;

  const Term bare = generalise(failure, coneOf(failure, isOpaque), general_);
  const bool arithmetic = std::ranges::any_of(postOrder(failure), isArithmetic);
  // Z3 often decides in a moment what would take seconds to enumerate, so it gets a short turn first.
  Answer answer = arithmetic ? ask(failure, false, deadline.within(deadline.left() / 12)) : Answer();
  if (answer.status == unknown)
    answer = enumerate(goal, deadline.left(), deadline);
  if (answer.status == unknown && !deadline.passed())
    answer = ask(failure, false, deadline);
  if (answer.status == possible && !holdsOn(failure, answer.model))
    return {};
  // Only a question that does not look into its leaves settles others of its shape.
  if (answer.status == impossible && bare == shape &&
      std::ranges::all_of(coneOf(failure, isOpaque).leaves, [](Term leaf) {
        return leaf.is(Op::Var) && leaf.graph().variable(leaf).hint.kind != Hint::Kind::LaneMask;
      }))
    settled_[shape.id()] = true;
  return answer;
}

Answer Prover::findDifference(Term premise, Term a, Term b, llvm::ArrayRef<Term> facts,
                              const Deadline& deadline) {
  // Pieces are smaller questions, and often the same one.
  if (a != b && a.is(Op::Concat) && a[1].width() % 8 == 0 && b.is(Op::Concat)) {
    const unsigned seam = a[1].width();
    Answer low = findDifference(premise, a[1], trunc(b, seam), facts, deadline);
    return low.status != impossible
               ? low
               : findDifference(premise, a[0], extract(b, seam, a[0].width()), facts, deadline);
  }
  // Most facts are beside the point, so one is added only when a counterexample breaks it.
  for (Goal goal{premise, a, b}; !goal.failure().isZero();) {
    if (deadline.passed())
      return {};
    Answer answer = decide(goal, deadline);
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
