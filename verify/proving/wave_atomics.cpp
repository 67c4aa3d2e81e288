#include "verify/proving/wave_atomics.h"

#include "semantics/prover/abstraction.h"
#include "semantics/prover/search.h"
#include "semantics/state/lanes.h"
#include "semantics/term/operators.h"
#include "semantics/term/walk.h"

#include <optional>

namespace wavecheck {
namespace {

using Change = std::function<Term(Term old)>;

/// What all lanes together make of the value, and what those below this one make of it.
struct Turns {
  Change all;
  Change below;
};

Term rankIn(Term mask) {
  const Term low = countLanesBelow(trunc(mask, 32), false);
  return mask.width() == 32 ? low : low + countLanesBelow(extract(mask, 32, 32), true);
}

/// The rewrites may take the count out of a test of the rank, but the mask of the lower lanes stays.
bool testsRank(Term condition) {
  return std::ranges::any_of(postOrder(condition), [](Term term) {
    return term.is(Op::Shl) && term[0].isConstant() &&
           std::ranges::any_of(postOrder(term[1]), [](Term inner) { return inner.is(Op::LaneId); });
  });
}

bool alwaysEqual(Term a, Term b) {
  constexpr int64_t mostSteps = 1'000'000;
  Graph graph(a.graph().waveSize(), Rewriting::Full);
  return search(Substitution(graph)(ne(a, b)), {}, mostSteps).answer.status == Satisfiability::Unsatisfiable;
}

/// `after` is what each lane makes of `before`, and is the same in all.
std::optional<Turns> repeated(Term before, Term after, Term mask) {
  const auto once = [=](Term old) {
    Substitution substitute(old.graph());
    substitute.replace(before, old);
    return substitute(after);
  };
  const auto turns = [&](const std::function<Term(Term old, Term times)>& apply) {
    return Turns{[=](Term old) { return apply(old, trunc(popcount(mask), 32)); },
                 [=](Term old) { return apply(old, rankIn(mask)); }};
  };
  if (std::ranges::any_of(postOrder(after), [&](Term term) {
        return hasTrait(term, OpTraits::Rounds) && term.id() > before.id();
      }))
    return {};
  if (after.is(Op::Sub) && after[0] == before && after[1].id() < before.id())
    return turns([=](Term old, Term times) { return old - after[1] * zext(times, old.width()); });
  if (const Term step = once(before.like(0)); alwaysEqual(after, before + step))
    return turns([=](Term old, Term times) {
      const Term wide = zext(times, old.width());
      return step.isConstant() && step.value().isNegative() ? old - -step * wide : old + step * wide;
    });
  if (alwaysEqual(once(after), before))
    return turns([=](Term old, Term times) { return ite(bit(times, 0), once(old), old); });
  if (alwaysEqual(once(after), after))
    return turns([=](Term old, Term times) { return ite(eq(times, 0), old, once(old)); });
  // A signalling NaN takes one turn to become quiet.
  if (alwaysEqual(once(once(after)), once(after)))
    return turns([=](Term old, Term times) {
      return ite(eq(times, 0), old, ite(eq(times, 1), once(old), once(once(old))));
    });
  return {};
}

/// An associative and commutative operator, with its neutral value.
struct Combination {
  Term (*apply)(Term, TermOrNumber);
  llvm::APInt neutral;
};

/// `after` combines `before` with a value of each lane's own.
std::optional<Turns> scanned(Term before, Term after, Term mask) {
  Graph& graph = before.graph();
  const unsigned width = before.width();
  const llvm::APInt zero(width, 0), least = llvm::APInt::getSignedMinValue(width);
  const Combination combinations[] = {{operator+, zero}, {operator&, ~zero}, {operator|, zero},
                                      {operator^, zero}, {umin, ~zero},      {umax, zero},
                                      {smin, ~least},    {smax, least}};
  if (after.operands().size() < 2)
    return {};
  const Term value = after.operands().take_back(2)[after.operands().back() == before ? 0 : 1];
  if (value.width() != width || value.id() > before.id())
    return {};
  const bool subtracts = after == before - value;
  for (const auto& [apply, neutral] : combinations) {
    if (!subtracts && after != apply(before, value))
      continue;
    const Term none = graph.constant(neutral);
    Term all = none, below = none;
    for (unsigned lane = 0; lane < graph.waveSize(); ++lane) {
      const Term index = graph.constant(32, lane);
      below = ite(eq(laneId(graph), index), all, below);
      const Term own = ite(bit(mask, lane), readLane(value, index), none);
      all = lane == 0 ? own : apply(all, own);
    }
    const auto with = [&](Term total) -> Change {
      return [total, subtracts, apply](Term old) { return subtracts ? old - total : apply(old, total); };
    };
    return Turns{with(all), with(below)};
  }
  return {};
}

Term atomicForWave(SymbolicEffects& source, const Access& access, const Change& change) {
  if (access.address.perLane() || access.isVolatile ||
      (access.space != Space::Global && access.space != Space::Local))
    return source.atomic(access, change);
  // Where the rest of the guard fails, no lane makes the access.
  Term inLane = access.guard.like(1);
  for (const Term part : conjunctsOf(access.guard))
    inLane = part.perLane() ? inLane & part : inLane;
  const Term mask = ballot(inLane), isFirst = inLane & eq(rankIn(mask), 0);
  const Term before = mask.graph().junk(8 * access.bytes, Scope::Wave), after = change(before);
  const std::optional<Turns> turns = (after.perLane() ? scanned : repeated)(before, after, mask);
  if (!turns)
    return source.atomic(access, change);
  Access elected = access;
  elected.guard = access.guard & isFirst;
  // This never happens, which the prover cannot see from one lane.
  source.undefinedIf(ne(mask, 0) & (eq(ballot(isFirst), 0) | ~readLane(isFirst, trailingZeros(mask))));
  return turns->below(readLane(source.atomic(elected, turns->all), trailingZeros(mask)));
}

} // namespace

Term offsetOfTurn(Graph& graph) {
  // A fact about some bits of a variable is applied as terms are translated.
  return trunc(graph.input("a lane's turn", 64, Scope::Lane, {.kind = Hint::Kind::Fixed}), 32);
}

bool isElected(const SymbolicAccess& access) { return access.isAtomic && testsRank(access.access.guard); }

Term lanesServedBy(const SymbolicAccess& access) {
  if (!access.isAtomic)
    return access.access.guard;
  Term served = access.access.guard.like(1);
  for (const Term part : conjunctsOf(access.access.guard))
    served = testsRank(part) ? served : served & part;
  return served;
}

std::vector<bool> electedAtomics(const SymbolicEffects& side) {
  std::vector<bool> elected;
  for (const SymbolicAccess& access : side.accesses)
    if (access.isAtomic && access.kind == SymbolicAccess::Kind::Store)
      elected.push_back(isElected(access));
  return elected;
}

void electLanes(SymbolicEffects& source, std::vector<bool> elected) {
  source.makeAtomic = [&source, elected = std::move(elected),
                       count = size_t{0}](const Access& access, const Change& change) mutable {
    return elected[std::min(count++, elected.size() - 1)] ? atomicForWave(source, access, change)
                                                          : source.atomic(access, change);
  };
}

} // namespace wavecheck
