#include "semantics/term/rewrite.h"

#include "semantics/term/operators.h"

namespace wavecheck {
namespace {

using Match = const Candidate&;

bool isLogic(Term x) { return hasTrait(x, OpTraits::Logic); }

/// `x`'s operator on its operands mapped by `map`.
Term mapOperands(Term x, unsigned width, llvm::function_ref<Term(Term)> map) {
  Term operands[3];
  std::ranges::transform(x.operands(), operands, map);
  return x.graph().make(x.op(), width, llvm::ArrayRef(operands, x.operands().size()), x.detail());
}

Term bitOfMask(Match m) {
  const Term mask = m.a;
  if (mask.isZero() || mask.isOnes())
    return signBit(mask);
  if (mask.is(Op::Ballot) || (mask.is(Op::SExt) && mask[0].width() == 1))
    return mask[0];
  if (mask.is(Op::Ite))
    return ite(mask[0], laneBit(mask[1]), laneBit(mask[2]));
  return isLogic(mask) ? mapOperands(mask, 1, laneBit) : Term();
}

Term ballotOfLogic(Match m) {
  if (!m.a.perLane())
    return sext(m.a, m.width);
  if (m.a.is(Op::LaneBit) && !m.a[0].perLane())
    return m.a[0];
  if (m.a.is(Op::Ite) && !m.a[0].perLane())
    return ite(m.a[0], ballot(m.a[1]), ballot(m.a[2]));
  return isLogic(m.a) ? mapOperands(m.a, m.width, ballot) : Term();
}

/// A mask that is all lanes or none, applied to another.
Term uniformMask(Match m) {
  if (m.width != m.graph.waveSize())
    return {};
  return m.eitherWay([](Term all, Term mask) {
    if (all.is(Op::Ite) && ((all[1].isZero() && all[2] == mask) || (all[1] == mask && all[2].isZero())))
      return all;
    const bool inverted = all.is(Op::Not);
    const Term spread = inverted ? all[0] : all;
    if (!spread.is(Op::SExt) || spread[0].width() != 1 || spread.perLane() || mask.perLane() ||
        mask.isConstant())
      return Term();
    return inverted ? ite(spread[0], 0, mask) : ite(spread[0], mask, 0);
  });
}

/// Logic on masks that are each either one mask or empty, as comparisons of scalars give under EXEC.
Term maskOrNone(Match m) {
  if (m.width != m.graph.waveSize() || m.a.perLane() || m.b.perLane())
    return {};
  return m.eitherWay([&](Term chosen, Term other) {
    const bool inverted = m.op == Op::And && chosen.is(Op::Not);
    chosen = inverted ? chosen[0] : chosen;
    if (!chosen.is(Op::Ite) || !(chosen[1].isZero() || chosen[2].isZero()))
      return Term();
    const Term mask = chosen[chosen[1].isZero() ? 2 : 1];
    const auto isThere = [&](Term x) {
      if (x.is(Op::Ite) && x[1] == mask && x[2].isZero())
        return x[0];
      if (x.is(Op::Ite) && x[2] == mask && x[1].isZero())
        return ~x[0];
      return x == mask ? m.graph.boolean(true) : Term();
    };
    if (mask.isConstant() || !isThere(other))
      return Term();
    return ite(m.graph.make(m.op, 1, {inverted ? ~isThere(chosen) : isThere(chosen), isThere(other)}), mask,
               0);
  });
}

Term emptyMask(Match m) {
  if (!m.b.isZero())
    return {};
  if (m.a.is(Op::Var) && m.graph.variable(m.a).hint.kind == Hint::Kind::LaneMask)
    return m.constant(0);
  if (m.a.is(Op::Ite) && !m.a.perLane() && (m.a[1].isConstant() || m.a[2].isConstant()))
    return ite(m.a[0], eq(m.a[1], 0), eq(m.a[2], 0));
  return {};
}

Term readUniform(Match m) { return m.a.perLane() ? Term() : m.a; }

/// Whether `x` is a small function of the lane's index alone.
bool isOfLaneId(Term x, unsigned depth) {
  if (!x.perLane() || x.is(Op::LaneId))
    return true;
  if (depth == 0 || x.is(Op::Var) || hasTrait(x, OpTraits::Surroundings))
    return false;
  return std::ranges::all_of(x.operands(), [&](Term operand) { return isOfLaneId(operand, depth - 1); });
}

Term readOperands(Match m) {
  return mapOperands(m.a, m.width, [&](Term operand) { return readLane(operand, m.b); });
}

/// Sees through v_writelane, which is how scalar registers are spilled.
Term readWrittenLane(Match m) {
  if (m.a.is(Op::LaneId))
    return zext(m.b, m.width);
  if (!m.a.perLane() || m.b.perLane())
    return {};
  if (m.a.is(Op::Ite) && isOfLaneId(m.a[0], 4)) {
    const Term condition = readLane(m.a[0], m.b);
    if (condition.isConstant())
      return readLane(m.a[condition.isOnes() ? 1 : 2], m.b);
    return readOperands(m);
  }
  return isOfLaneId(m.a, 4) ? readOperands(m) : Term();
}

/// Every lane computes alike, so reading a result is computing it from operands that are read.
Term readThroughOperator(Match m) {
  if (m.a.is(Op::LaneBit) && !m.a[0].perLane()) {
    const Term mask = m.a[0];
    return m.b == trunc(trailingZeros(mask), m.b.width()) ? ne(mask, 0) : trunc(lshr(mask, m.b), 1);
  }
  if (m.a.is(Op::ReadLane))
    return readLane(m.a[0], readLane(m.a[1], m.b));
  const bool pure = !hasTrait(m.a, OpTraits::Surroundings) || (m.a.is(Op::InitialByte) && m.a.detail() == 0);
  return pure && !m.a.operands().empty() ? readOperands(m) : Term();
}

const Rule rules[] = {
    {"bit-of-mask", {Op::LaneBit}, bitOfMask},
    {"ballot-of-logic", {Op::Ballot}, ballotOfLogic},
    {"uniform-mask", {Op::And}, uniformMask},
    {"mask-or-none", {Op::And, Op::Or, Op::Xor}, maskOrNone, Rewriting::Full},
    {"empty-mask", {Op::Eq}, emptyMask},
    {"read-uniform", {Op::ReadLane}, readUniform},
    {"read-written-lane", {Op::ReadLane}, readWrittenLane},
    {"read-through-operator", {Op::ReadLane}, readThroughOperator, Rewriting::Full},
};

} // namespace

std::span<const Rule> laneRules() { return rules; }

} // namespace wavecheck
