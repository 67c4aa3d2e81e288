#include "verify/proving/translation.h"

#include "semantics/prover/abstraction.h"
#include "semantics/term/operators.h"

#include <llvm/ADT/DenseSet.h>

namespace wavecheck {
namespace {

/// A fact as `bits of a variable == constant`, which is what an alignment or a full wave comes to.
std::optional<std::pair<Term, Term>> fixedBits(Term fact) {
  const auto isBits = [](Term term) { return term.is(Op::Extract) && term[0].is(Op::Var); };
  if (fact.is(Op::Eq) && isBits(fact[0]) && fact[1].isConstant())
    return std::pair{fact[0], fact[1]};
  if (fact.is(Op::Eq) && fact[0].is(Op::Var) && fact[1].isOnes() &&
      fact.graph().variable(fact[0]).hint.kind == Hint::Kind::LaneMask)
    return std::pair{fact[0], fact[1]};
  if (fact.is(Op::Not) && isBits(fact[0]))
    return std::pair{fact[0], fact.like(0)};
  return {};
}

bool isWorkedOn(Term user) {
  return user.is(Op::Mix) || (hasTrait(user, OpTraits::Integer) && user.width() > 1);
}

bool isMadeOfBallots(Term mask, unsigned depth) {
  const auto inside = [&](Term operand) { return isMadeOfBallots(operand, depth - 1); };
  return mask.is(Op::Ballot) ||
         (depth > 0 && hasTrait(mask, OpTraits::Logic) && std::ranges::any_of(mask.operands(), inside));
}

class Picker {
public:
  llvm::DenseMap<unsigned, Term> picks;

  /// Tries to make `source` equal to `target`.
  void match(Term source, Term target) {
    if (!open(source) || open(target) || !tried_.insert(source.id()).second)
      return;
    switch (source.op()) {
    case Op::Var: picks.try_emplace(source.id(), target); return;
    case Op::Not: return match(source[0], ~target);
    case Op::SExt: return match(source[0], trunc(target, source[0].width()));
    case Op::Flush: return match(source[0], target);
    case Op::Extract: {
      auto& [whole, gathered] =
          pieces_.try_emplace(source[0].id(), source[0], source[0].like(0)).first->second;
      gathered = insert(gathered, source.detail(), target);
      return;
    }
    case Op::Concat:
      match(source[1], trunc(target, source[1].width()));
      return match(source[0], extract(target, source[1].width(), source[0].width()));
    case Op::Ite: {
      const bool alike = target.is(Op::Ite) && target[0] == source[0];
      match(source[1], alike ? target[1] : target);
      return match(source[2], alike ? target[2] : target);
    }
    case Op::WithNaN:
      match(source[1], target);
      return match(source[0], target.is(Op::WithNaN) ? target[0] : target);
    case Op::And:
    case Op::Or:
    case Op::Xor:
    case Op::Add: return matchOperand(source, target);
    default: return matchAlike(source, target.is(Op::Flush) ? target[0] : target);
    }
  }

  /// Matches the terms that were met in slices, now that all slices are known.
  void finish() {
    while (!pieces_.empty()) {
      const auto [source, target] = pieces_.extract(std::prev(pieces_.end())).mapped();
      match(source, target);
    }
  }

private:
  static bool open(Term term) { return dependsOn(term, Role::Arbitrary); }

  /// Where both compute alike, an undefined operand is the one that the target happened to use.
  void matchAlike(Term source, Term target) {
    if (source.op() != target.op() || hasTrait(source, OpTraits::Surroundings))
      return;
    const auto likeness = [](Term a, Term b) { return int(a == b) + int(a.op() == b.op()); };
    const bool swaps = hasTrait(source, OpTraits::Commutes) &&
                       likeness(source[0], target[1]) + likeness(source[1], target[0]) >
                           likeness(source[0], target[0]) + likeness(source[1], target[1]);
    for (unsigned i = 0; i < source.operands().size(); ++i)
      if (const Term operand = target[swaps && i < 2 ? 1 - i : i]; operand.width() == source[i].width())
        match(source[i], operand);
  }

  void matchOperand(Term source, Term target) {
    const unsigned chosen = source[0].is(Op::Var) && open(source[0])   ? 0
                            : source[1].is(Op::Var) && open(source[1]) ? 1
                            : open(source[0])                          ? 0
                                                                       : 1;
    const Term other = source[1 - chosen];
    if (source.is(Op::And) || source.is(Op::Or))
      match(source[chosen], target);
    else if (!open(other))
      match(source[chosen], source.is(Op::Xor) ? target ^ other : target - other);
    else
      matchAlike(source, target);
  }

  std::map<unsigned, std::pair<Term, Term>> pieces_; ///< Terms met in slices, and what those have met.
  llvm::DenseSet<unsigned> tried_;
};

} // namespace

Translation::Translation(const Launch& launch, Graph& into, std::function<Term(Term)> choices,
                         llvm::ArrayRef<Term> facts)
    : launch_(launch), into_(into), choices_(std::move(choices)) {
  restart();
  solveFacts(facts);
  if (!solved_.empty())
    restart();
  for (const Claim::Lanes lanes : {Claim::Lanes::Active, Claim::Lanes::Inactive}) {
    std::vector<Term>& known = facts_[size_t(lanes)];
    for (const Term fact : facts)
      llvm::append_range(known, conjunctsOf((*this)(fact, lanes)));
    const Term active = plain(launch.active());
    known.push_back(lanes == Claim::Lanes::Active ? active : ~active);
    llvm::DenseSet<unsigned> seen;
    std::erase_if(known, [&](Term fact) { return !seen.insert(fact.id()).second; });
  }
}

void Translation::solveFacts(llvm::ArrayRef<Term> facts) {
  std::vector<Term> conjuncts;
  for (const Term fact : facts)
    llvm::append_range(conjuncts, conjunctsOf((*this)(fact)));
  for (const Term conjunct : conjuncts) {
    const auto fixed = fixedBits(conjunct);
    if (!fixed)
      continue;
    const auto [bits, value] = *fixed;
    const Term variable = bits.is(Op::Var) ? bits : bits[0];
    auto entry = std::ranges::find(solved_, variable, &std::pair<Term, Term>::first);
    if (entry == solved_.end())
      entry = solved_.emplace(entry, variable, variable);
    entry->second = insert(entry->second, bits == variable ? 0 : bits.detail(), value);
  }
}

void Translation::restart() {
  const auto variable = [this](Term term, bool active) {
    if (const Term choice = choices_(term))
      return into_.constant(choice.value());
    const Term copy = into_.addVariable(term.graph().variable(term), term.width());
    const auto solved = std::ranges::find(solved_, copy, &std::pair<Term, Term>::first);
    // What an active lane's facts say of a per-lane input, they say of that lane's alone.
    return solved != solved_.end() && (active || !copy.perLane()) ? solved->second : copy;
  };
  plain_.emplace(into_, [variable](Term term, llvm::ArrayRef<Term>) {
    return term.is(Op::Var) ? variable(term, false) : Term();
  });
  for (const bool active : {true, false})
    lanes_[active ? 0 : 1].emplace(into_, [this, variable, active](Term term, llvm::ArrayRef<Term> operands) {
      return term.is(Op::Var) ? variable(term, active) : inLane(term, operands, active);
    });
}

Term Translation::inLane(Term term, llvm::ArrayRef<Term> operands, bool active) {
  // Other lanes take part in these, and of those nothing is assumed.
  if (term.is(Op::Ballot) || term.is(Op::Matrix))
    return plain(term);
  if (term.is(Op::ReadLane))
    return readLane(plain(term[0]), operands[1]);
  // A mask of some lanes is not empty where this lane is in it.
  if (term.is(Op::Eq) && term[1].isZero() && !term.perLane() && isMadeOfBallots(operands[0], 3))
    return eq(operands[0], 0) & ~(*lanes_[active ? 0 : 1])(laneBit(term[0]));
  return term == launch_.active() ? into_.boolean(active) : Term();
}

Term Translation::operator()(Term term, Claim::Lanes lanes) { return (*lanes_[size_t(lanes)])(term); }

llvm::DenseMap<unsigned, Term> pickArbitraryValues(llvm::ArrayRef<Claim> claims) {
  Picker picker;
  // A later store may overwrite an earlier one, so its own claim shows its value most plainly.
  for (const Claim& claim : llvm::reverse(claims))
    picker.match(claim.expected, claim.actual);
  picker.finish();
  // A NaN whose bits are worked on further is the one that the target has for the same number.
  std::vector<Term> expected, actual;
  for (const Claim& claim : claims)
    if (dependsOn(claim.expected, Role::Arbitrary)) {
      expected.push_back(claim.expected);
      actual.push_back(claim.actual);
    }
  llvm::DenseMap<unsigned, Term> nans;
  for (const Term term : postOrder(actual))
    if (term.is(Op::WithNaN))
      nans.try_emplace(term[0].id(), term);
  for (const Term term : postOrder(expected))
    for (const Term operand : term.operands())
      if (operand.is(Op::WithNaN) && isWorkedOn(term) && nans.contains(operand[0].id()))
        picker.match(operand, nans.lookup(operand[0].id()));
  if (!claims.empty())
    for (const Term variable : variablesOf(claims[0].expected.graph().takenAsUniform()))
      if (const Term pick = picker.picks.lookup(variable.id()); pick && pick.perLane())
        picker.picks.erase(variable.id());
  return std::move(picker.picks);
}

} // namespace wavecheck
