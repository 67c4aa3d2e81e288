#include "semantics/solver/encode.h"

#include "semantics/term/graph.h"
#include "semantics/term/operators.h"
#include "semantics/term/scalar_float.h"
#include "semantics/term/walk.h"

#include <llvm/ADT/StringExtras.h>

namespace wavecheck {
namespace {

bool isCostly(Term term) {
  if (term.is(Op::Mul) || term.is(Op::UDiv))
    return term.width() > 8 && !(term.is(Op::Mul) && term[1].isConstant() && term[1].value().popcount() <= 3);
  return hasTrait(term, OpTraits::Rounds | OpTraits::FromInteger | OpTraits::ToInteger);
}

/// Requests are chains of Mix, and only links in the same place are worth comparing.
unsigned placeInChain(Term link) {
  unsigned place = 0;
  for (; link.is(Op::Mix); link = link[0])
    ++place;
  return place;
}

z3::expr bitOf(const z3::expr& value, unsigned index) { return value.extract(index, index) == 1; }

z3::expr count(Op op, const z3::expr& value, unsigned width) {
  z3::context& context = value.ctx();
  z3::expr result = context.bv_val(op == Op::Popcount ? 0 : width, width);
  for (unsigned i = 0; i < width; ++i) {
    if (op == Op::Popcount)
      result = result + z3::zext(value.extract(i, i), width - 1);
    else
      result = z3::ite(bitOf(value, op == Op::LeadingZeros ? i : width - 1 - i),
                       context.bv_val(width - 1 - i, width), result);
  }
  return result;
}

z3::expr reversed(const z3::expr& value, unsigned width) {
  z3::expr result = value.extract(0, 0);
  for (unsigned i = 1; i < width; ++i)
    result = z3::concat(result, value.extract(i, i));
  return result;
}

llvm::APInt numberOf(const z3::model& model, const z3::expr& value) {
  const z3::expr numeral = model.eval(value, /*model_completion=*/true);
  return {value.get_sort().bv_size(), Z3_get_numeral_string(numeral.ctx(), numeral), 10};
}

} // namespace

z3::expr Encoder::assertion(Term condition) {
  laneBits_ = llvm::Log2_32(condition.graph().waveSize());
  for (const Term term : postOrder(condition)) {
    z3::expr value = encode(term);
    positions_[term.id()] = encoded_.size();
    encoded_.push_back(std::move(value));
  }
  facts_.push_back(truth(condition));
  return z3::mk_and(facts_);
}

z3::expr Encoder::bits(Term term) const {
  const z3::expr& value = encoded_[positions_.at(term.id())];
  return value.is_bool() ? z3::ite(value, context_.bv_val(1, 1), context_.bv_val(0, 1)) : value;
}

z3::expr Encoder::truth(Term term) const {
  const z3::expr& value = encoded_[positions_.at(term.id())];
  return value.is_bool() ? value : value == 1;
}

z3::expr Encoder::lane(unsigned width) {
  return z3::zext(context_.bv_const("lane", laneBits_), width - laneBits_);
}

z3::expr Encoder::unknown(Term term) {
  return context_.bv_const(("t" + std::to_string(term.id())).c_str(), term.width());
}

/// Equal operands give equal results. Spelling that out keeps the query in the logic that Z3 bit-blasts.
z3::expr Encoder::unknownFunction(Term term) {
  constexpr size_t mostPairs = 96;
  const z3::expr result = unknown(term);
  const bool memory = term.is(Op::InitialByte);
  std::vector<Term>& earlier = applications_[{term.op(),
                                              memory             ? 0
                                              : term.is(Op::Mix) ? placeInChain(term)
                                                                 : term.detail(),
                                              term.width(), term[0].width()}];
  const auto base = [](Term address) {
    return address.is(Op::Add) && address[1].isConstant() ? address[0] : address;
  };
  for (const Term other : llvm::ArrayRef(earlier).take_back(mostPairs)) {
    if (memory && other[0] != term[0] && (options_.abstractCostly || base(other[0]) == base(term[0])))
      continue;
    const auto same = [&](unsigned mine, unsigned theirs) { return bits(term[mine]) == bits(other[theirs]); };
    z3::expr equal = term.operands().size() == 1 ? same(0, 0) : same(0, 0) && same(1, 1);
    if (hasTrait(term, OpTraits::Commutes))
      equal = equal || (same(0, 1) && same(1, 0));
    if (term.operands().size() == 3)
      equal = equal && same(2, 2);
    facts_.push_back(z3::implies(equal, result == bits(other)));
  }
  earlier.push_back(term);
  return result;
}

z3::expr Encoder::encodeBoolean(Term term) {
  switch (term.op()) {
  case Op::Not: return !truth(term[0]);
  case Op::And: return truth(term[0]) && truth(term[1]);
  case Op::Or: return truth(term[0]) || truth(term[1]);
  case Op::Xor: return truth(term[0]) != truth(term[1]);
  default: return z3::ite(truth(term[0]), truth(term[1]), truth(term[2]));
  }
}

z3::expr Encoder::encode(Term term) {
  const unsigned width = term.width();
  if (width == 1 && (hasTrait(term, OpTraits::Logic) || term.is(Op::Ite)))
    return encodeBoolean(term);
  if (term.is(Op::Math) || term.is(Op::Mix) || term.is(Op::FRem) ||
      (options_.abstractCostly && isCostly(term)))
    return unknownFunction(term);
  std::vector<z3::expr> in;
  for (const Term operand : term.operands())
    in.push_back(bits(operand));
  if (hasTrait(term, OpTraits::Float))
    return encodeFloat(term, in);

  switch (term.op()) {
  case Op::Const: return context_.bv_val(llvm::toString(term.value(), 10, false).c_str(), width);
  case Op::Var:
    leaves_.push_back(term);
    if (term.graph().variable(term).hint.kind == Hint::Kind::LaneMask)
      facts_.push_back(unknown(term) != 0);
    return unknown(term);
  case Op::Not: return ~in[0];
  case Op::And: return in[0] & in[1];
  case Op::Or: return in[0] | in[1];
  case Op::Xor: return in[0] ^ in[1];
  case Op::Add: return in[0] + in[1];
  case Op::Sub: return in[0] - in[1];
  case Op::Mul: return in[0] * in[1];
  case Op::UDiv: return z3::udiv(in[0], in[1]);
  case Op::Carry:
    return bitOf(z3::zext(in[0], 1) + z3::zext(in[1], 1) + z3::zext(in[2], term[0].width()), term[0].width());
  case Op::Shl: return z3::shl(in[0], in[1]);
  case Op::LShr: return z3::lshr(in[0], in[1]);
  case Op::AShr: return z3::ashr(in[0], in[1]);
  case Op::Concat: return z3::concat(in[0], in[1]);
  case Op::Extract: return in[0].extract(term.detail() + width - 1, term.detail());
  case Op::SExt: return z3::sext(in[0], width - term[0].width());
  case Op::Ite: return z3::ite(truth(term[0]), in[1], in[2]);
  case Op::Eq: return in[0] == in[1];
  case Op::Ult: return z3::ult(in[0], in[1]);
  case Op::Slt: return in[0] < in[1];
  case Op::Popcount:
  case Op::LeadingZeros:
  case Op::TrailingZeros: return count(term.op(), in[0], width);
  case Op::Reverse: return reversed(in[0], width);
  case Op::LaneId: return lane(width);
  case Op::LaneBit: return bitOf(z3::lshr(in[0], lane(term[0].width())), 0);
  case Op::Ballot: // Of the other lanes' bits nothing is known.
    facts_.push_back(bitOf(z3::lshr(unknown(term), lane(width)), 0) == truth(term[0]));
    return unknown(term);
  case Op::ReadLane:
    facts_.push_back(z3::implies(in[1] == lane(laneBits_), unknown(term) == in[0]));
    return unknown(term);
  case Op::Matrix: return unknown(term); // Operands that are equal in this lane may differ in others.
  default: leaves_.push_back(term); return unknownFunction(term);
  }
}

Model Encoder::read(const z3::model& model) const {
  Model values;
  values.lane = numberOf(model, context_.bv_const("lane", laneBits_)).getZExtValue();
  for (const Term leaf : leaves_) {
    const llvm::APInt value = numberOf(model, bits(leaf));
    if (leaf.is(Op::Var))
      values.variables[leaf.graph().variable(leaf).name] = value;
    else
      values.memory[numberOf(model, bits(leaf[0])).getZExtValue()] = value.getZExtValue();
  }
  return values;
}

} // namespace wavecheck
