#include "semantics/state/cdna5_formulas.h"

#include "semantics/state/integer_formulas.h"
#include "semantics/state/matrix_product.h"

namespace wavecheck {

Term addAndBound(Term a, Term b, Term bound, BoundedSum kind, bool clamp) {
  if (!kind.isSigned)
    return (kind.takesGreater ? umax : umin)(uaddSat(a, b), bound);
  const Term result = (kind.takesGreater ? smax : smin)(saddSat(a, b), bound);
  return clamp ? smax(result, 0) : result;
}

Term saturateToNibbles(Term bytes, bool isSigned) {
  return mapElements(bytes, 8, [&](Term byte, unsigned) {
    return isSigned ? saturateSigned(byte, 4) : saturateUnsigned(byte, 4);
  });
}

Term lookUpNibbles(Term high, Term low, Term nibbles) {
  return mapElements(nibbles, 4, [&](Term index, unsigned) {
    Term part = concat(high, low);
    for (unsigned level = 4; level-- > 0;) {
      const unsigned half = part.width() / 2;
      part = ite(bit(index, level), extract(part, half, half), trunc(part, half));
    }
    return part;
  });
}

Term laneInGroup(LanePattern pattern, Term amount, Term width) {
  const Term lane = laneId(amount.graph()), place = lane & (width - 1), first = lane - place;
  switch (pattern) {
  case LanePattern::Broadcast: return first + (amount & (width - 1));
  case LanePattern::Up: return ite(ult(place, amount), lane, lane - amount);
  case LanePattern::Down: return ite(ult(amount, width - place), lane + amount, lane);
  case LanePattern::Xor: break;
  }
  return ite(ult(lane ^ amount, first + width), lane ^ amount, lane);
}

Term isGroupWidth(Term width) { return eq(width & (width - 1), 0) & ult(width - 1, 32); }

Term addressInGroup(Term index, Term width) {
  return shl((index & 63 & (width - 1)) + (laneId(index.graph()) & ~(width - 1)), 2);
}

FloatUnit bfloatUnit(Graph& graph) { return {graph.constant(32, 0xf0), gfx12}; }

Float hyperbolicTangent(const FloatUnit& unit, Float a) {
  const Float x = convert(input(unit, a), Format::Double), size = fabs(x), one = x.like(1);
  const Float power = approximateMath(MathFunction::Exp, fadd(size, size));
  const Float curve = fsub(one, fdiv(x.like(2), fadd(power, one)));
  const Float tangent = ite(fless(size, x.like(0x1p-10)), size, ite(fless(size, x.like(8)), curve, one));
  const Float result = copySign(convert(tangent, a.format), signBit(a.bits));
  return withFirstNaN(unit, ite(isNaN(a), a, result), a);
}

Term packStochastically(Term a, Term b, Term seed, Format to) {
  const auto narrow = [&](Term single, unsigned low) {
    const Term sum = single + zext(extract(seed, low, 16), 32);
    return to == Format::BFloat ? extract(sum, 16, 16)
                                : convert({sum, Format::Single}, to, {Rounding::TowardZero}).bits;
  };
  return concat(narrow(b, 16), narrow(a, 0));
}

} // namespace wavecheck
