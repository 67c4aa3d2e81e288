#include "semantics/term/rewrite.h"

#include <llvm/ADT/SmallVector.h>

namespace wavecheck {
namespace {

using Match = const Candidate&;

bool hasOffset(Term x) { return x.is(Op::Add) && x[1].isConstant(); }

Term plainSum(Match m) {
  if (m.b.isZero())
    return m.a;
  if (m.width == 1)
    return m.a ^ m.b;
  if (m.op == Op::Add)
    return {};
  return m.a == m.b ? m.constant(0) : m.b.isConstant() ? m.a + -m.b : Term();
}

/// Constants move to the outside of a sum, so that addresses are base + offset.
Term hoistOffset(Match m) {
  if (m.b.isConstant())
    return {};
  if (hasOffset(m.a))
    return m.with({m.a[0], m.b}) + m.a[1];
  if (hasOffset(m.b))
    return m.with({m.with({m.a, m.b[0]}), m.b[1]});
  return {};
}

Term cancelSum(Match m) {
  if (m.op == Op::Add)
    return m.eitherWay([](Term x, Term difference) {
      if (!difference.is(Op::Sub))
        return Term();
      return difference[1] == x ? difference[0] : difference[0].isZero() ? x - difference[1] : Term();
    });
  if (m.a.is(Op::Add) && (m.a[0] == m.b || m.a[1] == m.b))
    return m.a[m.a[0] == m.b ? 1 : 0];
  return m.b.is(Op::Sub) && m.b[0] == m.a ? m.b[1] : Term();
}

Term byPowerOfTwo(Match m) {
  if (!m.b.isConstant())
    return {};
  if (m.b.value().isPowerOf2())
    return (m.op == Op::Mul ? shl : lshr)(m.a, m.b.value().logBase2());
  return m.op == Op::Mul && m.b.isZero() ? m.b : Term();
}

Term plainCarry(Match m) {
  if (m.b.isZero())
    return m.c & eq(m.a, -1);
  uint64_t sum = 0;
  if (m.a.width() < 64 &&
      !__builtin_add_overflow(greatestValue(m.a), greatestValue(m.b) + greatestValue(m.c), &sum) &&
      sum >> m.a.width() == 0)
    return m.constant(0);
  return {};
}

/// a + b < a -> carry(a, b)
Term wrappedSum(Match m) {
  const bool wraps = m.a.is(Op::Add) && (m.a[0] == m.b || m.a[1] == m.b);
  return wraps ? carry(m.a[0], m.a[1], m.constant(0)) : Term();
}

Term constantShift(Match m) {
  if (m.a.isZero() || m.b.isZero())
    return m.a;
  if (!m.b.isConstant())
    return {};
  const auto by = unsigned(m.b.value().getLimitedValue(m.op == Op::AShr ? m.width - 1 : m.width));
  if (by == m.width)
    return m.constant(0);
  if (m.op == Op::Shl)
    return concat(trunc(m.a, m.width - by), m.graph.constant(by, 0));
  return (m.op == Op::AShr ? sext : zext)(extract(m.a, by, m.width - by), m.width);
}

struct Summand {
  Term term;
  bool negative;
};
using Summands = llvm::SmallVector<Summand, 8>;

void collectSummands(Term sum, bool negative, unsigned depth, Summands& out) {
  if (depth > 0 && (sum.is(Op::Add) || sum.is(Op::Sub))) {
    collectSummands(sum[0], negative, depth - 1, out);
    collectSummands(sum[1], negative != sum.is(Op::Sub), depth - 1, out);
  } else {
    out.push_back({sum, negative});
  }
}

/// Shares the high word's summands out between the two wide operands, whose low words are `a` and `b`.
/// Every way of sharing gives the same sum, so this only looks for the one that rejoins the most.
Term wideSum(const Summands& summands, Term a, Term b, bool subtract, unsigned highWidth) {
  const Term zero = a.graph().constant(highWidth, 0);
  Term highs[2] = {zero, zero};
  const auto continues = [](Term high, Term low) {
    if (high.isConstant())
      return low.isConstant();
    // The low word of an aligned pointer has been masked.
    const Term whole = concat(high, low.is(Op::And) && low[1].isConstant() ? low[0] : low);
    return !whole.is(Op::Concat) || whole[0].width() > high.width();
  };
  const auto add = [&](unsigned side, const Summand& summand) {
    const bool negative = summand.negative != (side == 1 && subtract);
    highs[side] = negative ? highs[side] - summand.term : highs[side] + summand.term;
  };
  Summands rest;
  for (const Summand& summand : summands) {
    if (continues(summand.term, a))
      add(0, summand);
    else if (continues(summand.term, b))
      add(1, summand);
    else
      rest.push_back(summand);
  }
  // Words of one value tend to be made in the same order.
  std::ranges::sort(rest, {}, [](const Summand& summand) { return summand.term.id(); });
  for (const Summand& summand : rest)
    add(subtract ? summand.negative : !highs[0].isZero() && !b.isConstant(), summand);
  const Term wideA = concat(highs[0], a), wideB = concat(highs[1], b);
  return subtract ? wideA - wideB : wideA + wideB;
}

/// {x + y + carry(a, b), a + b} -> {x, a} + {y, b}, and likewise with a borrow.
Term rejoinCarryChain(Match m) {
  Summands summands;
  collectSummands(m.a, false, 3, summands);
  for (size_t i = 0; i < summands.size(); ++i) {
    const Term flag = withoutZeroExtension(summands[i].term);
    const bool subtract = summands[i].negative;
    const bool chains = subtract ? flag.is(Op::Ult) : flag.is(Op::Carry) && flag[2].isZero();
    if (chains && flag[0].width() == m.b.width() &&
        (subtract ? flag[0] - flag[1] : flag[0] + flag[1]) == m.b) {
      summands.erase(summands.begin() + i);
      return wideSum(summands, flag[0], flag[1], subtract, m.a.width());
    }
  }
  return {};
}

/// The low bits of a sum or product depend only on the operands' low bits.
Term narrowArithmetic(Match m) {
  if (!(m.a.is(Op::Add) || m.a.is(Op::Sub) || m.a.is(Op::Mul)))
    return {};
  if (m.detail != 0)
    return m.a.width() == 64 && m.detail + m.width <= 32 ? extract(trunc(m.a, 32), m.detail, m.width)
                                                         : Term();
  return m.graph.make(m.a.op(), m.width, {trunc(m.a[0], m.width), trunc(m.a[1], m.width)});
}

/// zext(a) / zext(b) -> zext(a / b), but for a zero divisor.
Term narrowDivision(Match m) {
  const auto usedBits = [](Term x) {
    return x.isConstant() ? x.value().getActiveBits() : withoutZeroExtension(x).width();
  };
  const unsigned width = std::max(usedBits(m.a), usedBits(m.b));
  if (width == m.width)
    return {};
  return ite(eq(m.b, 0), m.ones(), zext(udiv(trunc(m.a, width), trunc(m.b, width)), m.width));
}

const Rule rules[] = {
    {"plain-sum", {Op::Add, Op::Sub}, plainSum},
    {"cancel-sum", {Op::Add, Op::Sub}, cancelSum},
    {"hoist-offset", {Op::Add, Op::Sub}, hoistOffset},
    {"by-power-of-two", {Op::Mul, Op::UDiv}, byPowerOfTwo},
    {"plain-carry", {Op::Carry}, plainCarry},
    {"wrapped-sum", {Op::Ult}, wrappedSum},
    {"constant-shift", {Op::Shl, Op::LShr, Op::AShr}, constantShift},
    {"rejoin-carry-chain", {Op::Concat}, rejoinCarryChain},
    {"narrow-arithmetic", {Op::Extract}, narrowArithmetic, Rewriting::Full},
    {"narrow-division", {Op::UDiv}, narrowDivision, Rewriting::Full},
};

} // namespace

std::span<const Rule> arithmeticRules() { return rules; }

} // namespace wavecheck
