#include "semantics/term/scalar.h"

#include "semantics/term/graph.h"
#include "semantics/term/matrix_kernel.h"
#include "semantics/term/scalar_float.h"
#include "semantics/term/traverse.h"

namespace wavecheck {

using llvm::APInt;

APInt applyOperator(Op op, unsigned width, uint32_t detail, llvm::ArrayRef<APInt> operands) {
  const APInt& a = operands[0];
  const APInt& b = operands[operands.size() > 1 ? 1 : 0];
  switch (op) {
  case Op::Not: return ~a;
  case Op::And: return a & b;
  case Op::Or: return a | b;
  case Op::Xor: return a ^ b;
  case Op::Add: return a + b;
  case Op::Sub: return a - b;
  case Op::Mul: return a * b;
  case Op::UDiv: return b.isZero() ? APInt::getAllOnes(width) : a.udiv(b);
  case Op::Carry: return {1, operands[2].isOne() ? a.uge(~b) : a.ugt(~b)};
  case Op::Shl: return a.shl(b);
  case Op::LShr: return a.lshr(b);
  case Op::AShr: return a.ashr(b);
  case Op::Concat: return a.concat(b);
  case Op::Extract: return a.extractBits(width, detail);
  case Op::SExt: return a.sext(width);
  case Op::Ite: return a.isOne() ? b : operands[2];
  case Op::Eq: return {1, a == b};
  case Op::Ult: return {1, a.ult(b)};
  case Op::Slt: return {1, a.slt(b)};
  case Op::Popcount: return {width, a.popcount()};
  case Op::LeadingZeros: return {width, a.countl_zero()};
  case Op::TrailingZeros: return {width, a.countr_zero()};
  case Op::Reverse: return a.reverseBits();
  case Op::Mix: {
    const APInt product = (a ^ b) * mixFactor;
    return product ^ product.lshr(mixShift);
  }
  case Op::Matrix: return multiplyAlike(MatrixForm::unpack(detail), operands);
  default: return applyFloatOperator(op, width, detail, operands);
  }
}

APInt ScalarEvaluator::operator()(Term term) {
  if (known_.size() <= term.id()) {
    known_.resize(term.id() + 1);
    values_.resize(term.id() + 1);
  }
  visitOperandsFirst(
      term, [&](Term each) { return bool(known_[each.id()]); },
      [&](Term each) {
        values_[each.id()] = compute(each);
        known_[each.id()] = true;
      });
  return values_[term.id()];
}

APInt ScalarEvaluator::compute(Term term) {
  APInt operands[3];
  for (size_t i = 0; i < term.operands().size(); ++i)
    operands[i] = values_[term[i].id()];
  switch (term.op()) {
  case Op::Const: return term.value();
  case Op::Var:
  case Op::LaneId: return leaf_(term, 0);
  case Op::InitialByte: return leaf_(term, operands[0].getZExtValue());
  case Op::LaneBit: return operands[0].extractBits(1, leaf_(laneId(term.graph()), 0).getZExtValue());
  case Op::Ballot: return operands[0].sext(term.width());
  case Op::ReadLane: return operands[0];
  default:
    return applyOperator(term.op(), term.width(), term.detail(),
                         llvm::ArrayRef(operands, term.operands().size()));
  }
}

} // namespace wavecheck
