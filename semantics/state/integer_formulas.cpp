#include "semantics/state/integer_formulas.h"

#include "semantics/term/graph.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/Support/MathExtras.h>

#include <optional>

namespace wavecheck {
namespace {

Term wrapped(Term count, unsigned width) { return count & (width - 1); }

Term positionOrNone(Term searched, Term position) { return ite(eq(searched, 0), -1, trunc(position, 32)); }

/// The field's position, if it is constant and not empty.
std::optional<std::pair<unsigned, unsigned>> constantField(Term a, Term offset, Term width) {
  if (!offset.isConstant() || !width.isConstant() || width.isZero())
    return std::nullopt;
  unsigned low = offset.value().getZExtValue();
  return std::pair(low, unsigned(width.value().getLimitedValue(a.width() - low)));
}

Term byteOf(Term a, unsigned index) { return extract(a, 8 * index, 8); }

} // namespace

Term shiftLeft(Term a, Term count) { return shl(a, wrapped(count, a.width())); }

Term shiftRight(Term a, Term count) { return lshr(a, wrapped(count, a.width())); }

Term shiftRightSigned(Term a, Term count) { return ashr(a, wrapped(count, a.width())); }

Term unsignedField(Term a, Term offset, Term width) {
  offset = wrapped(offset, a.width());
  if (auto field = constantField(a, offset, width))
    return zext(extract(a, field->first, field->second), a.width());
  return lshr(a, offset) & (shl(a.like(1), width) - 1);
}

Term signedField(Term a, Term offset, Term width) {
  offset = wrapped(offset, a.width());
  if (auto field = constantField(a, offset, width))
    return sext(extract(a, field->first, field->second), a.width());
  Term spare = usubSat(width.like(a.width()), width);
  return ashr(shl(ashr(a, offset), spare), spare);
}

Term fieldMask(Term width, Term offset, unsigned size) {
  return shiftLeft(shiftLeft(width.graph().constant(size, 1), width) - 1, offset);
}

Term firstOneFromTop(Term a) { return positionOrNone(a, leadingZeros(a)); }

Term firstOneFromBottom(Term a) { return positionOrNone(a, trailingZeros(a)); }

Term firstUnlikeSign(Term a) { return firstOneFromTop(a ^ ashr(a, a.width() - 1)); }

Term unsignedHighProduct(Term a, Term b) {
  const unsigned width = std::max(a.width(), 32U);
  return extract(zext(a, 2 * width) * zext(b, 2 * width), width, width);
}

Term signedHighProduct(Term a, Term b) { return extract(sext(a, 64) * sext(b, 64), 32, 32); }

Term saturateUnsigned(Term a, unsigned width) {
  return trunc(umin(a, a.graph().constant(a.width(), llvm::maxUIntN(width))), width);
}

Term saturateSigned(Term a, unsigned width) {
  return trunc(smin(smax(a, llvm::minIntN(width)), llvm::maxIntN(width)), width);
}

Term saturateSignedToUnsigned(Term a, unsigned width) {
  return trunc(smin(smax(a, 0), int64_t(llvm::maxUIntN(width))), width);
}

Term lookUpBits(uint32_t table, llvm::ArrayRef<Term> sources, Term like) {
  if (sources.empty())
    return like.like((table & 1) != 0 ? -1 : 0);
  Term clear = lookUpBits(table, sources.drop_front(), like);
  Term set = lookUpBits(table >> (1U << (sources.size() - 1)), sources.drop_front(), like);
  return clear == set ? set : (sources[0] & set) | (~sources[0] & clear);
}

Term permute(Term high, Term low, Term selectors) {
  Term both = concat(high, low);
  Term bytes[4];
  for (unsigned i = 0; i < 4; ++i) {
    Term selector = byteOf(selectors, i);
    Term byte = trunc(lshr(both, shl(selector & 7, 3)), 8);
    Term sign = sext(bit(lshr(both, shl(selector & 3, 4)), 15), 8);
    bytes[i] = ite(ult(selector, 8), byte, ite(ult(selector, 12), sign, sext(ne(selector, 12), 8)));
  }
  return join(bytes);
}

Term distance(Term a, Term b) { return umax(a, b) - umin(a, b); }

Term distances(Term a, Term b, unsigned width, bool masked) {
  Term sum = a.like(0);
  for (unsigned low = 0; low < 32; low += width) {
    Term reference = extract(b, low, width);
    Term step = distance(extract(a, low, width), reference);
    sum = sum + zext(masked ? ite(eq(reference, 0), 0, step) : step, 32);
  }
  return sum;
}

Term averageBytes(Term a, Term b, Term roundUp) {
  Term bytes[4];
  for (unsigned i = 0; i < 4; ++i)
    bytes[i] = extract(zext(byteOf(a, i), 9) + zext(byteOf(b, i), 9) + zext(bit(roundUp, 8 * i), 9), 1, 8);
  return join(bytes);
}

Term countBelowLane(Term mask, unsigned word) {
  Graph& graph = mask.graph();
  return popcount(mask & extract(shl(graph.constant(64, 1), laneId(graph)) - 1, 32 * word, 32));
}

Term anyInQuad(Term mask) {
  llvm::SmallVector<Term, 16> quads;
  for (unsigned low = 0; low < mask.width(); low += 4)
    quads.push_back(ne(extract(mask, low, 4), 0));
  return zext(join(quads), mask.width());
}

Term wholeQuads(Term mask) {
  Term pairs = mask | lshr(mask, 1);
  Term any = (pairs | lshr(pairs, 2)) & 0x1111111111111111;
  pairs = any | shl(any, 1);
  return pairs | shl(pairs, 2);
}

Term doubleEachBit(Term a) {
  llvm::SmallVector<Term, 32> pairs;
  for (unsigned i = 0; i < 32; ++i)
    pairs.push_back(sext(bit(a, i), 2));
  return join(pairs);
}

Term slidingDistances(Term a, Term b, Term sums, bool masked, bool clamp) {
  unsigned width = sums.width() / 4;
  Term pieces[4];
  for (unsigned i = 0; i < 4; ++i) {
    Term step = trunc(distances(extract(a, 8 * i, 32), b, 8, masked), width);
    Term sum = extract(sums, width * i, width);
    pieces[i] = clamp ? uaddSat(step, sum) : step + sum;
  }
  return join(pieces);
}

Term dotProduct(Term a, Term b, Term addend, const DotShape& shape) {
  unsigned width = shape.clamp ? 64 : 32;
  auto extend = [width](Term value, bool isSigned) {
    return isSigned ? sext(value, width) : zext(value, width);
  };
  Term sum = extend(addend, shape.signedSum);
  for (unsigned low = 0; low < 32; low += shape.pieceWidth)
    sum = sum + extend(extract(a, low, shape.pieceWidth), shape.signedA) *
                    extend(extract(b, low, shape.pieceWidth), shape.signedB);
  return !shape.clamp ? sum : shape.signedSum ? saturateSigned(sum, 32) : saturateUnsigned(sum, 32);
}

} // namespace wavecheck
