#include "semantics/term/rewrite.h"

namespace wavecheck {
namespace {

using Match = const Candidate&;

bool isBitwise(Term x) { return x.is(Op::And) || x.is(Op::Or) || x.is(Op::Xor); }
Term slice(Match m, Term x) { return extract(x, m.detail, m.width); }
Term above(Term x, unsigned low) { return extract(x, low, x.width() - low); }

Term sliceOfSlice(Match m) {
  return m.a.is(Op::Extract) ? extract(m.a[0], m.a.detail() + m.detail, m.width) : Term();
}

Term sliceOfConcat(Match m) {
  Term x = m.a;
  if (!x.is(Op::Concat))
    return {};
  const unsigned end = m.detail + m.width;
  while (x.is(Op::Concat) && end <= x[1].width())
    x = x[1];
  if (!x.is(Op::Concat))
    return slice(m, x);
  const unsigned seam = x[1].width();
  if (m.detail >= seam)
    return extract(x[0], m.detail - seam, m.width);
  return concat(trunc(x[0], end - seam), above(x[1], m.detail));
}

Term sliceOfExtension(Match m) {
  if (!m.a.is(Op::SExt))
    return {};
  return sext(above(m.a[0], std::min(m.detail, m.a[0].width() - 1)), m.width);
}

/// A mask that keeps, or settles, the whole slice.
Term sliceOfMasked(Match m) {
  if (!isBitwise(m.a) || !m.a[1].isConstant())
    return {};
  const Term mask = slice(m, m.a[1]);
  return mask.isZero() || mask.isOnes() ? m.graph.make(m.a.op(), m.width, {slice(m, m.a[0]), mask}) : Term();
}

Term sliceOfSelectedConstants(Match m) {
  const bool constants = m.a.is(Op::Ite) && m.a[1].isConstant() && m.a[2].isConstant();
  return constants ? ite(m.a[0], slice(m, m.a[1]), slice(m, m.a[2])) : Term();
}

Term sliceOfOperands(Match m) {
  if (m.a.is(Op::Not))
    return ~slice(m, m.a[0]);
  if (isBitwise(m.a))
    return m.graph.make(m.a.op(), m.width, {slice(m, m.a[0]), slice(m, m.a[1])});
  return m.a.is(Op::Ite) ? ite(m.a[0], slice(m, m.a[1]), slice(m, m.a[2])) : Term();
}

Term extensionOfExtension(Match m) {
  if (m.a.is(Op::SExt))
    return sext(m.a[0], m.width);
  const bool positive = m.a.width() <= 64 && m.a.node().knownZeros >> (m.a.width() - 1) != 0;
  return positive ? zext(m.a, m.width) : Term();
}

/// Two neighbouring pieces as one term that is no Concat.
Term fuse(Term high, Term low) {
  if (high.isConstant() && low.isConstant())
    return concat(high, low);
  const unsigned width = high.width() + low.width();
  if (high.is(Op::Extract) && high.detail() >= low.width() && !high[0].is(Op::Concat)) {
    const unsigned start = high.detail() - low.width();
    if (extract(high[0], start, low.width()) == low)
      return extract(high[0], start, width);
  }
  const Term sign = high.is(Op::SExt) ? high[0] : high;
  if (sign.width() == 1 && !sign.isConstant() && sign == signBit(low))
    return sext(low, width);
  if (high.is(Op::SExt) && sign.is(Op::Extract))
    if (const Term inner = fuse(sign, low))
      return sext(inner, width);
  return {};
}

Term fuseNeighbours(Match m) {
  if (const Term fused = fuse(m.a, m.b))
    return fused;
  if (m.b.is(Op::Concat))
    if (const Term fused = fuse(m.a, m.b[0]))
      return concat(fused, m.b[1]);
  return {};
}

/// A chain of pieces leans to the low side: {{a, b}, c} -> {a, {b, c}}.
Term leanLow(Match m) { return m.a.is(Op::Concat) ? concat(m.a[0], concat(m.a[1], m.b)) : Term(); }

Term fuseSelects(Match m) {
  if (!m.a.is(Op::Ite) || !m.b.is(Op::Ite) || m.a[0] != m.b[0])
    return {};
  return ite(m.a[0], concat(m.a[1], m.b[1]), concat(m.a[2], m.b[2]));
}

/// {a1 op b1, a0 op b0} -> a op b, where the words of a and of b fuse.
Term fuseBitwise(Match m) {
  if (m.a.op() != m.b.op())
    return {};
  if (m.a.is(Op::Not)) {
    const Term whole = fuse(m.a[0], m.b[0]);
    return whole && !whole.is(Op::Concat) ? ~whole : Term();
  }
  if (!isBitwise(m.a))
    return {};
  for (const unsigned first : {0, 1}) {
    const Term x = fuse(m.a[0], m.b[first]), y = x ? fuse(m.a[1], m.b[1 - first]) : Term();
    if (y && !y.isConstant() && !x.is(Op::Concat) && !y.is(Op::Concat))
      return m.graph.make(m.a.op(), m.width, {x, y});
  }
  return {};
}

Term splitAt(Match m, unsigned seam) {
  const Term high = m.graph.make(m.op, m.width - seam, {above(m.a, seam), above(m.b, seam)});
  return concat(high, m.graph.make(m.op, seam, {trunc(m.a, seam), trunc(m.b, seam)}));
}

/// Changing only the sign bit is how floats are negated, and the float rules look for that form.
bool touchesOnlySign(Match m) {
  if (!m.b.isConstant() || (m.width != 16 && m.width != 32 && m.width != 64))
    return false;
  return m.op == Op::And ? m.b.value().isMaxSignedValue() : m.b.value().isSignMask();
}

/// A bitwise operator on pieces, or with a mask of a few runs, works piece by piece.
Term splitBitwise(Match m) {
  if (touchesOnlySign(m) && !(m.a.is(Op::Concat) && m.op != Op::Xor && m.a[0].width() == 1))
    return {};
  for (const Term operand : {m.a, m.b})
    if (operand.is(Op::Concat))
      return splitAt(m, operand[1].width());
  if (!m.b.isConstant())
    return {};
  const llvm::APInt edges = m.b.value() ^ m.b.value().ashr(1);
  constexpr unsigned mostEdges = 4;
  if (edges.isZero() || edges.popcount() > mostEdges)
    return {};
  return splitAt(m, edges.getActiveBits());
}

/// A sum of terms that share no set bit is their union.
Term disjointSum(Match m) {
  if (m.width > 64 || (greatestValue(m.a) & greatestValue(m.b)) != 0 || m.b.isConstant())
    return {};
  return m.a | m.b;
}

const Rule rules[] = {
    {"slice-of-slice", {Op::Extract}, sliceOfSlice},
    {"slice-of-concat", {Op::Extract}, sliceOfConcat},
    {"slice-of-extension", {Op::Extract}, sliceOfExtension},
    {"slice-of-masked", {Op::Extract}, sliceOfMasked},
    {"slice-of-selected-constants", {Op::Extract}, sliceOfSelectedConstants},
    {"slice-of-operands", {Op::Extract}, sliceOfOperands, Rewriting::Full},
    {"extension-of-extension", {Op::SExt}, extensionOfExtension},
    {"fuse-neighbours", {Op::Concat}, fuseNeighbours},
    {"lean-low", {Op::Concat}, leanLow},
    {"fuse-selects", {Op::Concat}, fuseSelects},
    {"fuse-bitwise", {Op::Concat}, fuseBitwise, Rewriting::Full},
    {"split-bitwise", {Op::And, Op::Or, Op::Xor}, splitBitwise, Rewriting::Full},
    {"disjoint-sum", {Op::Add}, disjointSum, Rewriting::Full},
};

} // namespace

std::span<const Rule> sliceRules() { return rules; }

} // namespace wavecheck
