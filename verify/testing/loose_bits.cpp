#include "verify/testing/loose_bits.h"

#include "semantics/term/floats.h"
#include "semantics/term/graph.h"

namespace wavecheck {

Term LooseBits::operator()(Term term) {
  const auto settled = [&](Term each) {
    return masks_[each].known || !(dependsOn(each, Role::Arbitrary) || dependsOn(each, Role::Internal));
  };
  visitOperandsFirst(term, settled, [&](Term each) {
    const Term mask = derive(each);
    masks_[each] = {true, mask && !mask.isZero() ? mask : Term()};
  });
  return masks_[term].mask;
}

Term LooseBits::derive(Term term) {
  if (term.is(Op::Var))
    return dependsOn(term, Role::Arbitrary) ? term.like(-1) : Term();
  if (std::ranges::none_of(term.operands(), [&](Term operand) { return bool(masks_[operand].mask); }))
    return {};
  const auto loose = [&](unsigned i) {
    return masks_[term[i]].mask ? masks_[term[i]].mask : term[i].like(0);
  };
  const auto everywhereIf = [&](Term mask) { return sext(ne(mask, 0), term.width()); };
  switch (term.op()) {
  case Op::Not: return loose(0);
  case Op::Xor: return loose(0) | loose(1);
  case Op::And: return (loose(0) & (term[1] | loose(1))) | (loose(1) & term[0]);
  case Op::Or: return (loose(0) & (~term[1] | loose(1))) | (loose(1) & ~term[0]);
  case Op::Concat: return concat(loose(0), loose(1));
  case Op::Extract: return extract(loose(0), term.detail(), term.width());
  case Op::SExt: return sext(loose(0), term.width());
  case Op::Ite: return ite(term[0], loose(1), loose(2)) | everywhereIf(loose(0));
  case Op::ReadLane: return readLane(loose(0), term[1]) | everywhereIf(loose(1));
  case Op::Ballot: return ballot(loose(0));
  case Op::Matrix: return everywhereIf(ballot(ne(join({loose(0), loose(1), loose(2)}), 0)));
  case Op::WithNaN: {
    // A NaN stays one, and a quiet one quiet, whatever else is chosen.
    const Format format = FloatDetail::unpack(term.detail()).format;
    const Term fixed = (term[1] & int64_t(quietMask(format))) | int64_t(infinityBits(format));
    return ite(isNaN({term[0], format}), masks_[term[1]].mask ? ~fixed : term.like(0), 0) | loose(0);
  }
  default: break;
  }
  Term any = term.graph().boolean(false);
  for (unsigned i = 0; i < term.operands().size(); ++i)
    any = any | ne(loose(i), 0);
  return sext(any, term.width());
}

} // namespace wavecheck
