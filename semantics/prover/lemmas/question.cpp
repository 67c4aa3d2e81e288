#include "semantics/prover/lemmas/question.h"

#include "semantics/prover/abstraction.h"
#include "semantics/prover/algebra.h"
#include "semantics/prover/diagram.h"
#include "semantics/term/operators.h"
#include "semantics/term/traverse.h"
#include "semantics/term/walk.h"

namespace wavecheck {
namespace {

constexpr size_t diagramSteps = 100'000;
constexpr size_t mostGuards = 64;

bool isOlder(Term a, Term b) { return a.id() < b.id(); }
bool isConnective(Term term) {
  return term.width() == 1 && (hasTrait(term, OpTraits::Logic) || term.is(Op::Ite));
}
bool isAtom(Term term) { return !isConnective(term); }
bool testsForZero(Term term) { return term.is(Op::Eq) && term[1].isZero(); }

bool isImpossible(Term condition, llvm::function_ref<bool(Term)> isLeaf) {
  return condition.isZero() ||
         (!condition.isConstant() &&
          decideByDiagram(condition, isLeaf, diagramSteps).status == Satisfiability::Unsatisfiable);
}

} // namespace

bool looksAtWave(Term term) { return hasTrait(term, OpTraits::AcrossLanes) || term.is(Op::LaneBit); }

bool failsByLogic(Term condition) { return isImpossible(condition, isAtom); }

bool areEqualCheaply(Term a, Term b, bool algebraFirst) {
  return a == b || (algebraFirst && equalByAlgebra(a, b)) || isImpossible(ne(a, b), sharedFrontier(a, b)) ||
         (!algebraFirst && equalByAlgebra(a, b)) || isImpossible(ne(a, b), isOpaque);
}

Question::Question(Term premise, Term a, Term b, llvm::ArrayRef<Term> facts)
    : roots_{premise, a, b}, facts_(facts) {
  survey();
}

/// A selection's condition always matters, and so does the first operand of a conjunction or disjunction.
/// That is why any number of terms may be changed at once, each only where its guards fail.
void Question::survey() {
  terms_.clear();
  guards_.clear();
  llvm::DenseSet<unsigned> seen;
  const auto done = [&](Term term) {
    if (looksAtWave(term) && seen.insert(term.id()).second)
      terms_.push_back(term);
    return seen.contains(term.id());
  };
  for (const Term root : roots_)
    visitOperandsFirst(root, done, [&](Term term) {
      seen.insert(term.id());
      terms_.push_back(term);
    });
  addUse(premise(), {}, {});
  addUse(a(), {}, premise());
  addUse(b(), {}, premise());
  for (const Term term : llvm::reverse(terms_)) {
    const Guards guards = guards_.lookup(term.id());
    for (unsigned i = 0; i < term.operands().size() && !looksAtWave(term); ++i) {
      Term condition;
      if (i > 0 && (term.is(Op::Ite) || (term.width() == 1 && (term.is(Op::And) || term.is(Op::Or)))))
        condition = i == 2 || term.is(Op::Or) ? ~term[0] : term[0];
      addUse(term[i], guards, condition);
    }
  }
}

void Question::addUse(Term term, Guards guards, Term condition) {
  if (condition && guards.size() < mostGuards && !term.isConstant()) {
    const auto [entry, isNew] = conjuncts_.try_emplace(condition.id());
    if (isNew)
      entry->second = conjunctsOf(condition);
    llvm::append_range(guards, entry->second);
    std::ranges::sort(guards, isOlder);
    guards.erase(llvm::unique(guards), guards.end());
  }
  const auto [entry, isNew] = guards_.try_emplace(term.id(), guards);
  if (!isNew)
    llvm::erase_if(entry->second,
                   [&](Term guard) { return !std::ranges::binary_search(guards, guard, isOlder); });
}

void Question::dropSettledConditions() {
  // The facts are not rewritten, so what they speak of must stay as it is.
  llvm::DenseSet<unsigned> inFacts;
  for (const Term term : postOrder(facts_))
    inFacts.insert(term.id());
  Substitution drop(a().graph(), [&](Term term, llvm::ArrayRef<Term> operands) {
    if (looksAtWave(term) || inFacts.contains(term.id()) || !contains(term))
      return term;
    if (!term.is(Op::And) || term.width() != 1)
      return Term();
    const Guards& guards = guards_.find(term.id())->second;
    const auto holds = [&](Term condition) {
      return std::ranges::all_of(conjunctsOf(condition), [&](Term conjunct) {
        return std::ranges::binary_search(guards, conjunct, isOlder);
      });
    };
    // Nothing else is simplified, since an expansion must stay as its lemma has it.
    for (unsigned i = 0; i < 2; ++i) {
      if (holds(term[i]))
        return operands[1 - i];
      if (testsForZero(term[i]) && !term[i].perLane() && term[1 - i].perLane() && holds(~term[1 - i]))
        return term.like(0);
    }
    return Term();
  });
  const std::array before = roots_;
  std::ranges::transform(before, roots_.begin(), std::ref(drop));
  if (roots_ != before)
    survey();
}

bool Question::follows(Term conjunct, const Guards& guards) const {
  if (llvm::is_contained(facts_, conjunct) || llvm::is_contained(guards, conjunct))
    return true;
  llvm::DenseSet<unsigned> involved, tested;
  for (const Term term : postOrder(conjunct))
    involved.insert(term.id());
  // The facts that count are those that keep a divisor from being zero.
  Term fails = ~conjunct;
  for (const Term fact : facts_)
    for (const Term atom : coneOf(fact, isAtom).leaves)
      if (testsForZero(atom) && involved.contains(atom[0].id())) {
        tested.insert(atom[0].id());
        fails = fails & fact;
      }
  for (const Term guard : guards)
    fails = fails & guard;
  const auto isBesideThePoint = [&](Term term) {
    return isOpaque(term) || tested.contains(term.id()) ||
           (term.width() == 1 && isAtom(term) && !testsForZero(term) && !involved.contains(term.id()));
  };
  return isImpossible(fails, isAtom) || isImpossible(fails, isBesideThePoint) ||
         (conjunct.is(Op::Eq) && areEqualCheaply(conjunct[0], conjunct[1], false)) ||
         isImpossible(~conjunct, isOpaque) || isImpossible(fails, isOpaque);
}

bool Question::holdsAt(Term term, Term condition) {
  const Guards guards = guards_.lookup(term.id());
  return std::ranges::all_of(conjunctsOf(condition),
                             [&](Term conjunct) { return follows(conjunct, guards); });
}

bool Question::replace(llvm::ArrayRef<Equality> equalities) {
  llvm::DenseMap<unsigned, Term> replacements;
  for (const Equality& equality : equalities)
    if (contains(equality.term) && equality.term != equality.replacement &&
        !replacements.contains(equality.term.id()) && holdsAt(equality.term, equality.condition))
      replacements[equality.term.id()] = equality.replacement;
  if (replacements.empty())
    return false;
  Substitution substitute(a().graph(), [&](Term term, llvm::ArrayRef<Term>) {
    return looksAtWave(term) ? term : replacements.lookup(term.id());
  });
  for (Term& root : roots_)
    root = substitute(root);
  survey();
  return true;
}

} // namespace wavecheck
