#include "semantics/term/term.h"

#include "semantics/term/rewrite.h"

namespace wavecheck {
namespace {

Term binary(Op op, Term a, Term b, unsigned width) {
  assert(a.width() == b.width());
  return a.graph().make(op, width, {a, b});
}
Term binary(Op op, Term a, TermOrNumber b) { return binary(op, a, b.like(a), a.width()); }
Term unary(Op op, Term a) { return a.graph().make(op, a.width(), {a}); }
Term negateIf(Term condition, Term a) { return ite(condition, -a, a); }
Term magnitude(Term a) { return negateIf(signBit(a), a); }

Term shift(Op op, Term a, TermOrNumber amount) {
  Term by = amount.like(a.graph().constant(64, 0));
  if (by.width() > a.width())
    by = umin(by, a.width());
  return binary(op, a, zext(by, a.width()));
}

/// Counts are operators only up to this width, as on the machine.
constexpr unsigned wordBits = 32;
Term lowWord(Term a) { return trunc(a, wordBits); }
Term aboveLowWord(Term a) { return extract(a, wordBits, a.width() - wordBits); }

/// The zeros counted in `first`, and if it is all zeros, those in `second` too.
Term countThrough(Term (*count)(Term), Term first, Term second) {
  const Term total =
      ite(eq(first, 0), zext(count(second), wordBits) + first.width(), zext(count(first), wordBits));
  return zext(total, first.width() + second.width());
}

Term signedLimit(Term negative, unsigned width) {
  Graph& graph = negative.graph();
  return ite(negative, graph.constant(llvm::APInt::getSignedMinValue(width)),
             graph.constant(llvm::APInt::getSignedMaxValue(width)));
}

/// Orders the operands of min and max, so that swapping them gives the same term.
Term choose(Op less, bool least, Term a, TermOrNumber other) {
  Term b = other.like(a);
  if (a.isConstant() || (!b.isConstant() && a.id() > b.id()))
    std::swap(a, b);
  const Term below = binary(less, a, b, 1);
  return least ? ite(below, a, b) : ite(below, b, a);
}

bool impliesWithin(Term condition, Term consequence, int& budget) {
  if (condition == consequence || condition.isZero() || consequence.isOnes())
    return true;
  if (--budget < 0)
    return false;
  const auto check = [&](Term a, Term b) { return impliesWithin(a, b, budget); };
  // Guards grow by a newer conjunct on an older guard, so the older operand is tried last.
  if (condition.is(Op::And) && condition.id() > consequence.id() &&
      (condition[1] == consequence || check(condition[0], consequence) || check(condition[1], consequence)))
    return true;
  if (consequence.is(Op::And))
    return check(condition, consequence[0]) && check(condition, consequence[1]);
  if (condition.is(Op::Or))
    return check(condition[0], consequence) && check(condition[1], consequence);
  if (consequence.is(Op::Or))
    return check(condition, consequence[0]) || check(condition, consequence[1]);
  if (!consequence.is(Op::Not))
    return false;
  if (condition.is(Op::Not))
    return check(consequence[0], condition[0]);
  if (condition.is(Op::And) && condition.id() <= consequence.id() &&
      (check(condition[0], consequence) || check(condition[1], consequence)))
    return true;
  const Term denied = consequence[0];
  return denied.is(Op::And) && (check(condition, ~denied[0]) || check(condition, ~denied[1]));
}

Term givenWithin(Term condition, Term value, unsigned depth) {
  while (value.is(Op::Ite)) {
    if (implies(condition, value[0]))
      value = value[1];
    else if (condition != value[0] && implies(condition, ~value[0]))
      value = value[2];
    else if (depth > 0 && !value[0].perLane() && value.perLane())
      return ite(value[0], givenWithin(condition, value[1], depth - 1),
                 givenWithin(condition, value[2], depth - 1));
    else if (depth > 0 && value[0].is(Op::And) && (value[0][0] == condition || value[0][1] == condition))
      return ite(value[0][value[0][0] == condition ? 1 : 0], value[1],
                 givenWithin(condition, value[2], depth - 1));
    else
      break;
  }
  if (depth == 0 || !value.perLane())
    return value;
  if (value.is(Op::Concat))
    return concat(givenWithin(condition, value[0], depth - 1), givenWithin(condition, value[1], depth - 1));
  if (value.is(Op::Extract) && value[0].is(Op::Ite))
    return extract(givenWithin(condition, value[0], depth - 1), value.detail(), value.width());
  return value;
}

} // namespace

Term Term::like(int64_t number) const {
  return graph().constant(llvm::APInt(width(), number, /*isSigned=*/true, /*implicitTrunc=*/true));
}

Term operator~(Term a) { return unary(Op::Not, a); }
Term operator-(Term a) { return a.like(0) - a; }
Term operator&(Term a, TermOrNumber b) { return binary(Op::And, a, b); }
Term operator|(Term a, TermOrNumber b) { return binary(Op::Or, a, b); }
Term operator^(Term a, TermOrNumber b) { return binary(Op::Xor, a, b); }
Term operator+(Term a, TermOrNumber b) { return binary(Op::Add, a, b); }
Term operator-(Term a, TermOrNumber b) { return binary(Op::Sub, a, b); }
Term operator*(Term a, TermOrNumber b) { return binary(Op::Mul, a, b); }
Term udiv(Term a, TermOrNumber b) { return binary(Op::UDiv, a, b); }
Term urem(Term a, TermOrNumber b) { return a - udiv(a, b) * b; }

Term sdiv(Term a, TermOrNumber b) {
  const Term divisor = b.like(a);
  return negateIf(signBit(a) ^ signBit(divisor), udiv(magnitude(a), magnitude(divisor)));
}

Term srem(Term a, TermOrNumber b) { return a - sdiv(a, b) * b; }

Term shl(Term a, TermOrNumber amount) { return shift(Op::Shl, a, amount); }
Term lshr(Term a, TermOrNumber amount) { return shift(Op::LShr, a, amount); }
Term ashr(Term a, TermOrNumber amount) { return shift(Op::AShr, a, amount); }

Term eq(Term a, TermOrNumber b) { return binary(Op::Eq, a, b.like(a), 1); }
Term ne(Term a, TermOrNumber b) { return ~eq(a, b); }
Term ult(Term a, TermOrNumber b) { return binary(Op::Ult, a, b.like(a), 1); }
Term ugt(Term a, TermOrNumber b) { return ult(b.like(a), a); }
Term ule(Term a, TermOrNumber b) { return ~ugt(a, b); }
Term uge(Term a, TermOrNumber b) { return ~ult(a, b); }
Term slt(Term a, TermOrNumber b) { return binary(Op::Slt, a, b.like(a), 1); }
Term sgt(Term a, TermOrNumber b) { return slt(b.like(a), a); }
Term sle(Term a, TermOrNumber b) { return ~sgt(a, b); }
Term sge(Term a, TermOrNumber b) { return ~slt(a, b); }

Term ite(Term condition, TermOrNumber then, TermOrNumber otherwise) {
  const Term model = then.term() ? then.term() : otherwise.term();
  assert(model && condition.width() == 1 && then.like(model).width() == otherwise.like(model).width());
  return model.graph().make(Op::Ite, model.width(), {condition, then.like(model), otherwise.like(model)});
}

Term extract(Term a, unsigned low, unsigned width) {
  assert(width > 0 && low + width <= a.width());
  return width == a.width() ? a : a.graph().make(Op::Extract, width, {a}, low);
}

Term bit(Term a, unsigned index) { return extract(a, index, 1); }
Term signBit(Term a) { return bit(a, a.width() - 1); }
Term trunc(Term a, unsigned width) { return extract(a, 0, width); }
Term concat(Term high, Term low) {
  return high.graph().make(Op::Concat, high.width() + low.width(), {high, low});
}

Term join(llvm::ArrayRef<Term> pieces) {
  Term joined = pieces.front();
  for (const Term piece : pieces.drop_front())
    joined = concat(piece, joined);
  return joined;
}

Term insert(Term a, unsigned low, Term field) {
  const unsigned above = low + field.width();
  const Term lower = low == 0 ? field : concat(field, trunc(a, low));
  return above == a.width() ? lower : concat(extract(a, above, a.width() - above), lower);
}

Term zext(Term a, unsigned width) {
  return width <= a.width() ? trunc(a, width) : concat(a.graph().constant(width - a.width(), 0), a);
}

Term sext(Term a, unsigned width) {
  return width <= a.width() ? trunc(a, width) : a.graph().make(Op::SExt, width, {a});
}

Term withoutZeroExtension(Term term) { return term.is(Op::Concat) && term[0].isZero() ? term[1] : term; }

Term popcount(Term a) {
  if (a.width() <= wordBits)
    return unary(Op::Popcount, a);
  return zext(popcount(lowWord(a)) + zext(popcount(aboveLowWord(a)), wordBits), a.width());
}

Term leadingZeros(Term a) {
  return a.width() <= wordBits ? unary(Op::LeadingZeros, a)
                               : countThrough(leadingZeros, aboveLowWord(a), lowWord(a));
}

Term trailingZeros(Term a) {
  return a.width() <= wordBits ? unary(Op::TrailingZeros, a)
                               : countThrough(trailingZeros, lowWord(a), aboveLowWord(a));
}

Term reverseBits(Term a) {
  return a.width() <= wordBits ? unary(Op::Reverse, a)
                               : concat(reverseBits(lowWord(a)), reverseBits(aboveLowWord(a)));
}

Term carry(Term a, Term b, Term carryIn) {
  assert(a.width() == b.width() && carryIn.width() == 1);
  return a.graph().make(Op::Carry, 1, {a, b, carryIn});
}

Term borrow(Term a, Term b, Term borrowIn) { return ite(borrowIn, ule(a, b), ult(a, b)); }

Term umin(Term a, TermOrNumber b) { return choose(Op::Ult, true, a, b); }
Term umax(Term a, TermOrNumber b) { return choose(Op::Ult, false, a, b); }
Term smin(Term a, TermOrNumber b) { return choose(Op::Slt, true, a, b); }
Term smax(Term a, TermOrNumber b) { return choose(Op::Slt, false, a, b); }

Term signedAddOverflows(Term a, Term b) { return signBit(((a + b) ^ a) & ((a + b) ^ b)); }
Term signedSubOverflows(Term a, Term b) { return signBit((a ^ b) & ((a - b) ^ a)); }
Term uaddSat(Term a, Term b) { return ite(carry(a, b, a.graph().boolean(false)), -1, a + b); }
Term usubSat(Term a, Term b) { return ite(ult(a, b), 0, a - b); }

// After an overflow the wrapped result has the wrong sign, whichever operand came first.
Term saddSat(Term a, Term b) {
  return ite(signedAddOverflows(a, b), signedLimit(~signBit(a + b), a.width()), a + b);
}
Term ssubSat(Term a, Term b) {
  return ite(signedSubOverflows(a, b), signedLimit(~signBit(a - b), a.width()), a - b);
}

Term mix(Term a, Term b) { return a.graph().make(Op::Mix, 32, {a, b}); }

Term laneId(Graph& graph) { return graph.make(Op::LaneId, 32, {}); }

Term laneBit(Term mask) {
  assert(mask.width() == mask.graph().waveSize());
  return mask.graph().make(Op::LaneBit, 1, {mask});
}

Term ballot(Term condition) {
  assert(condition.width() == 1);
  return condition.graph().make(Op::Ballot, condition.graph().waveSize(), {condition});
}

Term readLane(Term value, Term lane) {
  Graph& graph = value.graph();
  return graph.make(Op::ReadLane, value.width(), {value, zext(lane, llvm::Log2_32(graph.waveSize()))});
}

Term readFirstLane(Term value, Term mask) {
  const Term lane = trailingZeros(mask);
  return ite(eq(mask, 0), readLane(value, lane.like(0)), readLane(given(laneBit(mask), value), lane));
}

Term given(Term condition, Term value) { return givenWithin(condition, value, 5); }

bool implies(Term condition, Term consequence) {
  int budget = 48;
  return impliesWithin(condition, consequence, budget);
}

} // namespace wavecheck
