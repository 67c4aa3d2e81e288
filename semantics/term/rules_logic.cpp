#include "semantics/term/rewrite.h"

namespace wavecheck {
namespace {

using Match = const Candidate&;

bool complementary(Term a, Term b) { return (a.is(Op::Not) && a[0] == b) || (b.is(Op::Not) && b[0] == a); }

/// The operand of `pair` beside `one`, if `one` is the other.
Term partner(Term pair, Term one) { return pair[0] == one ? pair[1] : pair[1] == one ? pair[0] : Term(); }

Term neutralOrAbsorbing(Match m) {
  if (m.b.isZero())
    return m.op == Op::And ? m.b : m.a;
  if (m.b.isOnes())
    return m.op == Op::And ? m.a : m.op == Op::Or ? m.b : ~m.a;
  if (m.a == m.b)
    return m.op == Op::Xor ? m.constant(0) : m.a;
  if (complementary(m.a, m.b))
    return m.op == Op::And ? m.constant(0) : m.ones();
  return {};
}

Term mergeConstants(Match m) {
  return m.b.isConstant() && m.a.is(m.op) && m.a[1].isConstant() ? m.with({m.a[0], m.with({m.a[1], m.b})})
                                                                 : Term();
}

/// Every bit that one operand may set is known to be set in the other.
Term coveredByKnownBits(Match m) {
  if (m.width > 64)
    return {};
  return m.eitherWay([&](Term few, Term many) {
    return (greatestValue(few) & ~leastValue(many)) != 0 ? Term() : m.op == Op::And ? few : many;
  });
}

Term absorb(Match m) {
  if (m.width == 1) {
    if (const Term kept = m.eitherWay([&](Term strong, Term weak) {
          return !implies(strong, weak) ? Term() : m.op == Op::And ? strong : weak;
        }))
      return kept;
  }
  return m.eitherWay([&](Term x, Term pair) {
    if (!(pair.is(Op::And) || pair.is(Op::Or)) || !partner(pair, x))
      return Term();
    return pair.is(m.op) ? pair : x;
  });
}

Term contradiction(Match m) {
  return m.eitherWay([&](Term x, Term pair) {
    return pair.is(Op::And) && (complementary(x, pair[0]) || complementary(x, pair[1])) ? m.constant(0)
                                                                                        : Term();
  });
}

/// x & ~(x & y) -> x & ~y, and (x & y) ^ x -> x & ~y: how an else branch gets its mask.
Term remainderOfMask(Match m) {
  return m.eitherWay([&](Term x, Term other) {
    if (m.op == Op::And && !other.is(Op::Not))
      return Term();
    const Term both = m.op == Op::And ? other[0] : other;
    const Term y = both.is(Op::And) ? partner(both, x) : Term();
    return y ? x & ~y : Term();
  });
}

/// (g & x) op (g & y) -> g & (x op y): how masks and guards rejoin.
Term factorGuard(Match m) {
  if (!m.a.is(Op::And) || !m.b.is(Op::And))
    return {};
  for (const Term guard : m.a.operands())
    if (const Term y = partner(m.b, guard); y && !guard.isConstant() && !y.isConstant())
      return guard & m.with({partner(m.a, guard), y});
  return {};
}

Term cancelXor(Match m) {
  if (m.a.is(Op::Not))
    return ~(m.a[0] ^ m.b);
  if (m.b.is(Op::Not))
    return ~(m.a ^ m.b[0]);
  return m.eitherWay([](Term x, Term pair) { return pair.is(Op::Xor) ? partner(pair, x) : Term(); });
}

Term plainIte(Match m) {
  if (m.a.isConstant())
    return m.a.isOnes() ? m.b : m.c;
  if (m.b == m.c)
    return m.b;
  return m.a.is(Op::Not) ? ite(m.a[0], m.c, m.b) : Term();
}

Term booleanIte(Match m) {
  if (m.width != 1)
    return {};
  if (m.b.isOnes() || m.b == m.a)
    return m.a | m.c;
  if (m.b.isZero())
    return ~m.a & m.c;
  if (m.c.isZero() || m.c == m.a)
    return m.a & m.b;
  return m.c.isOnes() ? ~m.a | m.b : Term();
}

Term nestedIte(Match m) {
  if (m.b.is(Op::Ite) && implies(m.a, m.b[0]))
    return ite(m.a, m.b[1], m.c);
  if (m.c.is(Op::Ite) && implies(m.c[0], m.a))
    return ite(m.a, m.b, m.c[2]);
  return {};
}

/// Skipping a masked write when the mask is empty changes nothing.
Term skippedEmptyMask(Match m) {
  if (!m.a.is(Op::Eq) || !m.a[1].isZero() || m.a[0].width() != m.graph.waveSize() || m.a[0].perLane())
    return {};
  return m.c.is(Op::Ite) && m.c[2] == m.b && implies(m.c[0], laneBit(m.a[0])) ? m.c : Term();
}

/// Selecting between two values by their equality gives the second.
Term selectOnEquality(Match m) { return m.a.is(Op::Eq) && partner(m.a, m.b) == m.c ? m.c : Term(); }

Term iteOfBit(Match m) {
  if (m.width == 1 || !m.b.isConstant() || !m.c.isConstant())
    return {};
  for (const auto& [set, clear, flag] : {std::tuple{m.b, m.c, false}, std::tuple{m.c, m.b, true}})
    if (clear.isZero() && (set.isOnes() || set.value().isOne()))
      return (set.isOnes() ? sext : zext)(flag ? ~m.a : m.a, m.width);
  return {};
}

Term plainEquality(Match m) {
  if (m.a == m.b)
    return m.ones();
  const Node &a = m.a.node(), &b = m.b.node();
  if (((a.knownOnes & b.knownZeros) | (a.knownZeros & b.knownOnes)) != 0)
    return m.constant(0);
  return m.a.width() == 1 ? ~(m.a ^ m.b) : Term();
}

/// Moves an invertible operation from the left of `x == constant` to its right.
Term solveForOperand(Match m) {
  const Term x = m.a;
  if (!m.b.isConstant())
    return {};
  if (x.is(Op::Not))
    return eq(x[0], ~m.b);
  if (x.is(Op::Add) && x[1].isConstant())
    return eq(x[0], m.b - x[1]);
  if (x.is(Op::Xor) && x[1].isConstant())
    return eq(x[0], m.b ^ x[1]);
  if ((x.is(Op::Xor) || x.is(Op::Sub)) && m.b.isZero())
    return eq(x[0], x[1]);
  // A lane's rank stays a count until the prover has it, so that an elected lane can be told by its form.
  const bool countsNone = m.b.isZero() && m.graph.rewriting() == Rewriting::Full;
  if (countsNone && x.is(Op::Popcount))
    return eq(x[0], 0);
  if (countsNone && x.is(Op::Add) && x[0].is(Op::Popcount) && x[1].is(Op::Popcount) && x.width() > 2)
    return eq(x[0], 0) & eq(x[1], 0);
  if (x.is(Op::SExt))
    return m.b.value().isSignedIntN(x[0].width()) ? eq(x[0], trunc(m.b, x[0].width())) : m.constant(0);
  return {};
}

Term equalParts(Match m) {
  return m.eitherWay([&](Term joined, Term other) {
    if (!joined.is(Op::Concat))
      return Term();
    const bool constantPart = other.isConstant() && (joined[0].isConstant() || joined[1].isConstant());
    if (!constantPart && !(other.is(Op::Concat) && other[0] == joined[0]))
      return Term();
    const unsigned low = joined[1].width();
    return eq(joined[0], extract(other, low, joined[0].width())) & eq(joined[1], trunc(other, low));
  });
}

Term compareSelectedConstants(Match m) {
  if (m.b.isConstant() && m.a.is(Op::Ite) && m.a[1].isConstant() && m.a[2].isConstant())
    return ite(m.a[0], m.with({m.a[1], m.b}), m.with({m.a[2], m.b}));
  return {};
}

Term sameAddend(Match m) {
  const auto split = [](Term x) {
    return x.is(Op::Add) && x[1].isConstant() ? std::pair{x[0], x[1]} : std::pair{x, x.like(0)};
  };
  const auto [a, aOffset] = split(m.a);
  const auto [b, bOffset] = split(m.b);
  return a == b ? eq(aOffset, bOffset) : Term();
}

Term boundedLess(Match m) {
  if (m.a == m.b || m.b.isZero())
    return m.constant(0);
  if (m.a.isZero())
    return ne(m.b, 0);
  if (m.a.width() > 64)
    return {};
  if (greatestValue(m.a) < leastValue(m.b))
    return m.ones();
  return leastValue(m.a) >= greatestValue(m.b) ? m.constant(0) : Term();
}

/// constant < x -> !(x < constant + 1), so that a bound has one form.
Term constantOnTheRight(Match m) {
  if (!m.a.isConstant())
    return {};
  const bool greatest = m.op == Op::Ult ? m.a.isOnes() : m.a.value().isMaxSignedValue();
  return greatest ? m.constant(0) : ~m.with({m.b, m.a + 1});
}

Term signTest(Match m) { return m.a == m.b ? m.constant(0) : m.b.isZero() ? signBit(m.a) : Term(); }

Term narrowComparison(Match m) {
  if (m.op != Op::Ult && m.a.is(Op::SExt)) {
    const unsigned width = m.a[0].width();
    const bool fits =
        m.b.isConstant() ? m.b.value().isSignedIntN(width) : m.b.is(Op::SExt) && m.b[0].width() == width;
    return fits ? m.with({m.a[0], trunc(m.b, width)}) : Term();
  }
  const auto usedBits = [](Term x) {
    return x.isConstant() ? x.value().getActiveBits() : withoutZeroExtension(x).width();
  };
  const unsigned width = std::max(usedBits(m.a), usedBits(m.b));
  if (width == m.a.width())
    return {};
  return m.graph.make(m.op == Op::Eq ? Op::Eq : Op::Ult, 1, {trunc(m.a, width), trunc(m.b, width)});
}

const Rule rules[] = {
    {"double-not", {Op::Not}, [](Match m) { return m.a.is(Op::Not) ? m.a[0] : Term(); }},
    {"neutral-or-absorbing", {Op::And, Op::Or, Op::Xor}, neutralOrAbsorbing},
    {"merge-constants", {Op::And, Op::Or, Op::Xor, Op::Add, Op::Mul}, mergeConstants},
    {"covered-by-known-bits", {Op::And, Op::Or}, coveredByKnownBits},
    {"absorb", {Op::And, Op::Or}, absorb},
    {"contradiction", {Op::And}, contradiction},
    {"remainder-of-mask", {Op::And, Op::Xor}, remainderOfMask},
    {"factor-guard", {Op::Or, Op::Xor}, factorGuard},
    {"cancel-xor", {Op::Xor}, cancelXor},
    {"plain-ite", {Op::Ite}, plainIte},
    {"boolean-ite", {Op::Ite}, booleanIte},
    {"nested-ite", {Op::Ite}, nestedIte},
    {"skipped-empty-mask", {Op::Ite}, skippedEmptyMask},
    {"select-on-equality", {Op::Ite}, selectOnEquality},
    {"ite-of-bit", {Op::Ite}, iteOfBit},
    {"plain-equality", {Op::Eq}, plainEquality},
    {"solve-for-operand", {Op::Eq}, solveForOperand},
    {"equal-parts", {Op::Eq}, equalParts},
    {"same-addend", {Op::Eq}, sameAddend},
    {"bounded-less", {Op::Ult}, boundedLess},
    {"constant-on-the-right", {Op::Ult, Op::Slt}, constantOnTheRight},
    {"sign-test", {Op::Slt}, signTest},
    {"compare-selected-constants", {Op::Eq, Op::Ult, Op::Slt}, compareSelectedConstants},
    {"narrow-comparison", {Op::Eq, Op::Ult, Op::Slt}, narrowComparison},
};

} // namespace

std::span<const Rule> logicRules() { return rules; }

} // namespace wavecheck
