#include "verify/proving/alternatives.h"

#include "semantics/prover/float_scale.h"
#include "semantics/term/floats.h"
#include "semantics/term/operators.h"
#include "semantics/term/scalar.h"
#include "semantics/term/walk.h"
#include "verify/core/terms.h"

#include <llvm/ADT/DenseSet.h>

namespace wavecheck {
namespace {

constexpr unsigned widestOption = 2;
constexpr unsigned mostAlternatives = 12;
constexpr size_t mostClaims = 256;
constexpr size_t mostNaNs = 12;
constexpr size_t mostTermsEvaluated = 400'000;

using Changes = std::vector<std::pair<Term, Term>>; ///< Choices, and their new values.

Term changed(const Changes& changes, Term choice) {
  const auto found = std::ranges::find(changes, choice, &Changes::value_type::first);
  return found == changes.end() ? Term() : found->second;
}

ScalarEvaluator::Leaf leavesOf(const Witness& witness, unsigned lane) {
  return [&witness, lane](Term leaf, uint64_t address) {
    if (leaf.is(Op::InitialByte))
      return llvm::APInt(8, witness.memory.contains(address) ? witness.memory.at(address) : 0);
    if (leaf.is(Op::LaneId))
      return llvm::APInt(leaf.width(), lane);
    const Variable& variable = leaf.graph().variable(leaf);
    const auto found = witness.inputs.find(variable.name);
    if (found != witness.inputs.end())
      return found->second[0];
    return llvm::APInt(64, variable.hint.kind == Hint::Kind::Fixed ? variable.hint.number : 0)
        .zextOrTrunc(leaf.width());
  };
}

bool holds(const Claim& claim, ScalarEvaluator& evaluate) {
  return evaluate(claim.premise).isZero() || evaluate(claim.expected) == evaluate(claim.actual);
}

/// The target's values that are NaNs on this input, and those with other signs. The one that belongs to the
/// same number as `result` comes first.
std::vector<Term> nansFor(Term result, llvm::ArrayRef<Term> inTarget, ScalarEvaluator& evaluate) {
  const Format format = FloatDetail::unpack(result.detail()).format;
  std::vector<Term> found;
  for (const Term term : llvm::reverse(inTarget))
    if (term.width() == result.width() && !hasTrait(term, OpTraits::Computes) &&
        isNaNBits(evaluate(term).getZExtValue(), format))
      found.push_back(term);
  std::ranges::sort(found, {}, [&](Term term) {
    const int distance = !term.is(Op::WithNaN)            ? 3
                         : term[0] == result[0]           ? 0
                         : term[0].op() == result[0].op() ? 1
                                                          : 2;
    return std::pair(distance, ~term.id());
  });
  found.resize(std::min(found.size(), mostNaNs));
  for (const Term term : std::vector(found))
    found.push_back(fneg({term, format}).bits);
  found.push_back(result.like(int64_t(canonicalNaNBits(format))));
  return found;
}

/// Tries the sets of changes, from the smallest up.
class ChangeSearch {
public:
  ChangeSearch(Changes possible, size_t mostTries, std::function<bool(const Changes&)> works)
      : possible_(std::move(possible)), triesLeft_(mostTries), works_(std::move(works)) {}

  std::optional<Changes> run() {
    for (size_t size = 1; size <= possible_.size() && triesLeft_ > 0; ++size)
      if (extend(0, size))
        return chosen_;
    return {};
  }

private:
  bool extend(size_t from, size_t more) {
    if (more == 0)
      return works_(chosen_);
    for (size_t i = from; i + more <= possible_.size() && triesLeft_ > 0; ++i) {
      --triesLeft_;
      if (changed(chosen_, possible_[i].first))
        continue;
      chosen_.push_back(possible_[i]);
      if (extend(i + 1, more - 1))
        return true;
      chosen_.pop_back();
    }
    return false;
  }

  Changes possible_;
  Changes chosen_;
  size_t triesLeft_;
  std::function<bool(const Changes&)> works_;
};

} // namespace

void Alternatives::findGroups() {
  groups_.emplace();
  std::vector<Term> roots, pinned = pinned_;
  std::vector<size_t> choosing;
  for (const auto& [index, claim] : llvm::enumerate(open_)) {
    pinned.push_back(claim.actual);
    if (claim.lanes != Claim::Lanes::Active || claim.isOfOrder) {
      pinned.insert(pinned.end(), {claim.premise, claim.expected});
    } else if (dependsOnChoice(claim.premise) || dependsOnChoice(claim.expected)) {
      roots.insert(roots.end(), {claim.premise, claim.expected});
      choosing.push_back(index);
    }
  }
  if (choosing.empty() || choosing.size() > mostClaims)
    return;
  // What one lane chooses, another must not see.
  llvm::append_range(pinned, roots[0].graph().takenAsUniform());
  for (const Term term : postOrder(roots)) {
    if (hasTrait(term, OpTraits::AcrossLanes) || term.is(Op::LaneBit))
      pinned.push_back(term);
    if (term.is(Op::WithNaN))
      for (const Term part : term[1].is(Op::Or) ? term[1].operands() : term.operands().drop_front())
        if (part.is(Op::Var) && dependsOn(part, Role::Arbitrary))
          nanOf_.try_emplace(part.id(), term);
  }
  llvm::DenseSet<unsigned> isPinned;
  for (const Term variable : variablesOf(pinned))
    isPinned.insert(variable.id());

  for (const size_t index : choosing) {
    Group group{{index}, variablesOf({open_[index].premise, open_[index].expected})};
    std::erase_if(group.choices, [&](Term variable) {
      const bool isNarrow = dependsOn(variable, Role::Option) && variable.width() <= widestOption;
      return isPinned.contains(variable.id()) || !(isNarrow || nanOf_.contains(variable.id()));
    });
    const std::vector<Term> own = group.choices;
    std::erase_if(*groups_, [&](const Group& other) {
      if (std::ranges::find_first_of(own, other.choices) == own.end())
        return false;
      llvm::append_range(group.claims, other.claims);
      std::ranges::copy_if(other.choices, std::back_inserter(group.choices),
                           [&](Term choice) { return !llvm::is_contained(own, choice); });
      return true;
    });
    if (!group.choices.empty())
      groups_->push_back(std::move(group));
  }
}

bool Alternatives::explain(const Witness& witness, unsigned lane, std::vector<Claim>& claims) {
  if (!groups_)
    findGroups();
  const ScalarEvaluator::Leaf leaves = leavesOf(witness, lane);
  ScalarEvaluator onInput(leaves);
  const auto group = std::ranges::find_if(*groups_, [&](const Group& each) {
    return !std::ranges::all_of(each.claims, [&](size_t index) { return holds(claims[index], onInput); });
  });
  if (group == groups_->end() || ++group->alternatives > mostAlternatives)
    return false;

  std::vector<Claim> open;
  std::vector<Term> actual, all;
  for (const size_t index : group->claims) {
    open.push_back({open_[index].premise, open_[index].expected, claims[index].actual});
    actual.push_back(open.back().actual);
    all.insert(all.end(), {open.back().premise, open.back().expected, open.back().actual});
  }
  const auto valueOf = [&](const Changes& changes, Term variable) {
    const Term value = changed(changes, variable);
    return value ? value : usual_(variable);
  };
  const auto evaluatorFor = [&](const Changes& changes) {
    return ScalarEvaluator([&, changes](Term leaf, uint64_t address) {
      return leaf.is(Op::Var) && dependsOnChoice(leaf) ? onInput(valueOf(changes, leaf))
                                                       : leaves(leaf, address);
    });
  };

  Changes possible;
  ScalarEvaluator asUsual = evaluatorFor({});
  const std::vector<Term> inTarget = postOrder(actual);
  for (const Term choice : group->choices) {
    if (const auto result = nanOf_.find(choice.id()); result == nanOf_.end()) {
      for (int64_t value = 0; value < 1 << choice.width(); ++value)
        if (choice.like(value) != usual_(choice))
          possible.emplace_back(choice, choice.like(value));
    } else if (asUsual(isNaN({result->second, FloatDetail::unpack(result->second.detail()).format}))
                   .isOne()) {
      for (const Term nan : nansFor(result->second, inTarget, onInput))
        possible.emplace_back(choice, nan);
    }
  }
  const std::optional<Changes> changes =
      ChangeSearch(possible, mostTermsEvaluated / postOrder(all).size(), [&](const Changes& tried) {
        ScalarEvaluator evaluate = evaluatorFor(tried);
        return std::ranges::all_of(open, [&](const Claim& claim) { return holds(claim, evaluate); });
      }).run();
  if (!changes)
    return false;

  Substitution fix(actual[0].graph(), [&](Term term, llvm::ArrayRef<Term>) {
    return term.is(Op::Var) && dependsOnChoice(term) ? valueOf(*changes, term) : Term();
  });
  Term fails = actual[0].graph().boolean(false);
  for (const Claim& claim : open)
    fails = fails | (fix(claim.premise) & ne(fix(claim.expected), claim.actual));
  for (const size_t index : group->claims)
    claims[index].premise = claims[index].premise & fails;
  return true;
}

std::vector<Term> pinnedTerms(const SymbolicEffects& source, const SymbolicEffects& target) {
  std::vector<Term> pinned;
  for (const SymbolicEffects* side : {&source, &target}) {
    llvm::append_range(pinned, side->beyondBound);
    for (const SymbolicAccess& access : side->accesses)
      pinned.push_back(access.access.address);
  }
  return pinned;
}

} // namespace wavecheck
