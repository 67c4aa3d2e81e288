#include "semantics/prover/axioms.h"

#include "semantics/term/floats.h"
#include "semantics/term/graph.h"
#include "semantics/term/operators.h"

namespace wavecheck {
namespace {

Term provided(Term condition, Term consequence) { return ~condition | consequence; }

FloatDetail detailOf(Term term) { return FloatDetail::unpack(term.detail()); }
Float resultOf(Term term) { return {term, detailOf(term).format}; }
Float operandOf(Term term, unsigned index) {
  return {term[index], term.is(Op::FConvert) ? detailOf(term).from : detailOf(term).format};
}

/// `isNaN`, in a form that no rewrite traces back to the operands.
Term hasBitsOfNaN(Float x) { return ugt(fabs(x).bits, int64_t(infinityBits(x.format))); }

Term productSign(Term term) { return signBit(term[0]) ^ signBit(term[1]); }
Float flushedLike(Term term, Float x) {
  return detailOf(term).mode.underflow == Underflow::Keep ? x : flush(x);
}

void addSumAxioms(Term term, std::vector<Term>& axioms) {
  const Float sum = resultOf(term), a = operandOf(term, 0), b = operandOf(term, 1);
  const Term opposite = fequal(a, fneg(b)), cancels = opposite & ~isInfinite(a);
  const Term zeroSign = detailOf(term).mode.rounding == Rounding::Down ? signBit(a.bits) | signBit(b.bits)
                                                                       : signBit(a.bits) & signBit(b.bits);
  axioms.push_back(eq(isNaN(sum), isNaN(a) | isNaN(b) | (opposite & isInfinite(a))));
  axioms.push_back(provided(cancels, eq(term, copySign(sum.like(0), zeroSign).bits)));
  if (detailOf(term).mode.underflow == Underflow::Keep)
    axioms.push_back(provided(isZero(sum), cancels));
  for (const auto& [x, y] : {std::pair(a, b), std::pair(b, a)}) {
    axioms.push_back(provided(isZero(y) & ~isZero(x) & ~isNaN(x), eq(term, flushedLike(term, x).bits)));
    axioms.push_back(provided(isInfinite(x) & ~isNaN(sum), eq(term, x.bits)));
  }
}

void addProductAxioms(Term term, std::vector<Term>& axioms) {
  const Float product = resultOf(term), a = operandOf(term, 0), b = operandOf(term, 1);
  const Term isNumber = ~isNaN(product);
  axioms.push_back(
      ne(isNumber, isNaN(a) | isNaN(b) | (isZero(a) & isInfinite(b)) | (isInfinite(a) & isZero(b))));
  axioms.push_back(provided(isNumber, eq(signBit(term), productSign(term))));
  for (const auto& [x, y] : {std::pair(a, b), std::pair(b, a)}) {
    axioms.push_back(provided(isNumber & (isZero(x) | isInfinite(x)), eq(fabs(product).bits, fabs(x).bits)));
    axioms.push_back(provided(isNumber & eq(fabs(y).bits, y.like(1).bits),
                              eq(fabs(product).bits, fabs(flushedLike(term, x)).bits)));
  }
}

Term sameNumber(Float a, Float b) { return fequal(a, b) | (isNaN(a) & isNaN(b)); }

/// With the second term's first two operands in the order of `left` and `right`.
void addSignAxioms(Term first, Term second, unsigned left, std::vector<Term>& axioms) {
  const auto mine = [&](unsigned index) { return operandOf(first, index); };
  const auto theirs = [&](unsigned index) { return operandOf(second, index < 2 ? index ^ left : index); };
  const auto sameSize = [&](unsigned index) { return eq(fabs(mine(index)).bits, fabs(theirs(index)).bits); };
  const Float result = resultOf(first), other = resultOf(second);
  if (first.is(Op::FMul) || first.is(Op::FDiv)) {
    axioms.push_back(provided(sameSize(0) & sameSize(1), eq(fabs(result).bits, fabs(other).bits)));
    return;
  }
  for (const bool negated : {false, true}) {
    const auto agree = [&](Float a, Float b) { return sameNumber(a, negated ? fneg(b) : b); };
    Term alike = agree(mine(first.operands().size() - 1), theirs(first.operands().size() - 1));
    if (first.is(Op::FAdd))
      alike = alike & agree(mine(0), theirs(0));
    if (first.is(Op::Fma))
      alike = alike & sameSize(0) & sameSize(1) &
              (isZero(mine(0)) | isZero(mine(1)) | eq(productSign(first) ^ productSign(second), negated));
    axioms.push_back(provided(alike, agree(result, other)));
  }
}

std::vector<Term> laneAxiomsOf(Term term) {
  Graph& graph = term.graph();
  const auto ownBit = [&](Term mask) { return trunc(lshr(mask, laneId(graph)), 1); };
  switch (term.op()) {
  case Op::LaneBit: return {eq(term, ownBit(term[0]))};
  case Op::Ballot: return {eq(term[0], ownBit(term))};
  case Op::ReadLane: return {provided(eq(term[1], trunc(laneId(graph), term[1].width())), eq(term, term[0]))};
  case Op::Var:
    // As a comparison with zero, it would be rewritten to true.
    if (graph.variable(term).hint.kind == Hint::Kind::LaneMask)
      return {graph.intern(Op::Ult, 1, {term.like(0), term})};
    return {};
  default: return {};
  }
}

} // namespace

std::vector<Term> axiomsOf(Term term) {
  if (!hasTrait(term, OpTraits::Computes) && !term.is(Op::Math))
    return laneAxiomsOf(term);
  const Float result = resultOf(term);
  std::vector<Term> axioms{eq(hasBitsOfNaN(result), isNaN(result)),
                           provided(isNaN(result), eq(term, int64_t(canonicalNaNBits(result.format))))};
  if (flush(result).bits == term)
    axioms.push_back(~isDenormal(result));
  if (term.is(Op::FAdd)) {
    addSumAxioms(term, axioms);
  } else if (term.is(Op::FMul)) {
    addProductAxioms(term, axioms);
  } else if (term.is(Op::FConvert) || term.is(Op::FScale) || term.is(Op::FRoundToIntegral)) {
    axioms.push_back(isNaN(result) | eq(signBit(term), signBit(term[0])));
    axioms.push_back(provided(isZero(operandOf(term, 0)), isZero(result)));
  } else if (hasTrait(term, OpTraits::Rounds) || (term.is(Op::Math) && term.operands().size() == 1)) {
    for (unsigned index = 0; index < term.operands().size(); ++index)
      axioms.push_back(provided(isNaN(operandOf(term, index)), isNaN(result)));
  }
  if (term.is(Op::FDiv))
    axioms.push_back(isNaN(result) | eq(signBit(term), productSign(term)));
  return axioms;
}

bool relatesMagnitudes(Term term) {
  if (!llvm::is_contained({Op::FAdd, Op::FMul, Op::FDiv, Op::Fma, Op::FConvert}, term.op()))
    return false;
  const Rounding rounding = detailOf(term).mode.rounding;
  return rounding != Rounding::Up && rounding != Rounding::Down;
}

std::vector<Term> axiomsOf(Term first, Term second) {
  // Memory is one function, whether or not its address is known to be the same in all lanes.
  if (first.op() != second.op() || first.width() != second.width() || first.operands().empty() ||
      first[0].width() != second[0].width() ||
      (first.detail() != second.detail() && !first.is(Op::InitialByte)))
    return {};
  // Operands that are equal in this lane may differ in others.
  if (hasTrait(first, OpTraits::AcrossLanes) && !(first.is(Op::ReadLane) && first[0] == second[0]))
    return {};
  std::vector<Term> axioms;
  for (unsigned left = 0; left < (hasTrait(first, OpTraits::Commutes) ? 2 : 1); ++left) {
    Term alike = first.graph().boolean(true);
    for (unsigned index = 0; index < first.operands().size(); ++index)
      alike = alike & eq(first[index], second[index < 2 ? index ^ left : index]);
    axioms.push_back(provided(alike, eq(first, second)));
    if (relatesMagnitudes(first))
      addSignAxioms(first, second, left, axioms);
  }
  return axioms;
}

} // namespace wavecheck
