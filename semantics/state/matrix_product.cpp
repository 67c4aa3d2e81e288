#include "semantics/state/matrix_product.h"

#include "support/errors.h"

namespace wavecheck {
namespace {

using enum ElementType;
using enum MatrixUnit;

ElementType typeNamedBy(unsigned field) {
  constexpr ElementType types[] = {Fp8, Bf8, Fp6, Bf6, Fp4};
  if (field >= std::size(types))
    throw Unsupported("reserved type of a matrix");
  return types[field];
}

Summation summationOf(const MatrixOperation& operation, MatrixUnit unit, bool clamp) {
  if (operation.d == I32)
    return clamp ? Summation::Saturating : Summation::Wide;
  if (operation.a == F32 || operation.a == F64)
    return Summation::Chained;
  const bool byPairs = operation.a == BF16 && operation.first == Cdna1;
  if (unit == Cdna1)
    return byPairs ? Summation::Pairs : Summation::Quads;
  if (unit == Cdna2)
    return byPairs ? Summation::FlushingPairs : Summation::FlushingQuads;
  return unit == Cdna3 && !operation.sparse ? Summation::Aligned : Summation::Wide;
}

Term negated(Term bits) {
  return mapElements(bits, 64, [](Term element, unsigned) { return fneg({element, Format::Double}).bits; });
}

/// Bit `i` says whether `mask` has any of the lanes `i`, `i + span` and so on.
Term folded(Term mask, unsigned span) {
  while (mask.width() > span)
    mask = trunc(mask, mask.width() / 2) | extract(mask, mask.width() / 2, mask.width() / 2);
  return mask;
}

} // namespace

Term mapElements(Term bits, unsigned width, llvm::function_ref<Term(Term, unsigned)> change) {
  std::vector<Term> elements(bits.width() / width);
  for (unsigned index = 0; index < elements.size(); ++index)
    elements[index] = change(extract(bits, index * width, width), index);
  return join(elements);
}

MatrixProduct::MatrixProduct(const MatrixOperation& operation, MatrixUnit unit, unsigned waveSize,
                             const MatrixFields& fields)
    : unit_(unit), fields_(fields) {
  if (unit < operation.first || unit > operation.last || (!operation.isWmma() && waveSize != 64))
    throw Unsupported(operation.name + " on a processor that lacks it");
  const auto typeOf = [&](ElementType type, unsigned field, bool isUnsigned) {
    if (operation.picksTypes)
      return typeNamedBy(field);
    return isUnsigned ? (type == I8 ? U8 : U4) : unit == Cdna3 ? asFnuz(type) : type;
  };
  form_ = {.layout = unit == Rdna3   ? MatrixLayout::Rdna3
                     : unit == Rdna4 ? MatrixLayout::Rdna4
                     : unit == Cdna5 ? MatrixLayout::Cdna5
                                     : MatrixLayout::Cdna,
           .waveSize = waveSize,
           .size = operation.size,
           .depth = operation.depth,
           .blocks = operation.blocks,
           .a = typeOf(operation.a, fields.cbsz, fields.unsignedA),
           .b = typeOf(operation.b, fields.blgp, fields.unsignedB),
           .d = operation.d,
           .summation = summationOf(operation, unit, fields.clamp),
           .sparse = operation.sparse,
           .scaled = operation.picksTypes || operation.scaled};
}

/// CDNA 4 guide, 7.1.6.
bool MatrixProduct::hasLegalFields() const {
  if (form_.d == F64)
    return fields_.blgp < (unit_ == Cdna2 ? 1 : 8);
  if (form_.sparse || form_.scaled)
    return form_.sparse || fields_.abid == 0;
  return fields_.cbsz <= llvm::Log2_32(form_.blocks) && fields_.abid >> fields_.cbsz == 0 && fields_.blgp < 8;
}

bool MatrixProduct::movesLanes() const { return form_.d != F64 && !form_.sparse && !form_.scaled; }

Term MatrixProduct::broadcastA(Term a) const {
  if (!movesLanes() || !hasLegalFields() || fields_.cbsz == 0)
    return a;
  // Of each 2^cbsz blocks in a row, all take the one that abid names.
  const int64_t field = int64_t{form_.size} * ((1 << fields_.cbsz) - 1);
  return readLane(a, (laneId(a.graph()) & ~field) | int64_t{form_.size} * fields_.abid);
}

Term MatrixProduct::permuteB(Term b) const {
  const int64_t pattern = fields_.blgp;
  if (!movesLanes() || pattern == 0)
    return b;
  const Term lane = laneId(b.graph());
  return readLane(b, pattern == 3  ? lane + 16
                     : pattern < 3 ? (lane & 31) | 32 * (pattern - 1)
                                   : (lane & 15) | 16 * (pattern - 4));
}

Term MatrixProduct::chosenIndices(Term indices) const {
  const unsigned width = 2 * form_.itemsOfA();
  return extract(indices, fields_.cbsz % 4 == 0 ? fields_.abid % (indices.width() / width) * width : 0,
                 width);
}

Term MatrixProduct::compute(MatrixOperands operands, const FloatUnit& unit, Effects& effects) const {
  Graph& graph = unit.graph();
  Term a = trunc(operands.a, widthOfA()), b = trunc(operands.b, widthOfB()), c = operands.c;
  if (form_.d != I32)
    effects.assume(form_.summation == Summation::Wide ? "matrix-rounds-once" : "matrix-rounding");
  if (form_.a == F32 && unit_ != Cdna5)
    for (Term* bits : {&a, &b})
      *bits = input(unit, {*bits, Format::Single}).bits;
  if (!hasLegalFields()) {
    effects.assume("matrix-fields");
    for (const unsigned field : {fields_.cbsz, fields_.abid, fields_.blgp})
      a = insert(a, 0, mix(trunc(a, 32), graph.constant(32, field)));
  } else if (form_.d == F64) {
    for (const auto& [bits, flag] : {std::pair(&a, 1U), {&b, 2U}, {&c, 4U}})
      *bits = (fields_.blgp & flag) != 0 ? negated(*bits) : *bits;
  }
  a = broadcastA(a);
  b = permuteB(b);
  if (form_.sparse)
    a = concat(chosenIndices(operands.indices), a);
  if (form_.scaled) {
    a = concat(operands.scaleOfA ? operands.scaleOfA : graph.constant(8, unitScale), a);
    b = concat(operands.scaleOfB ? operands.scaleOfB : graph.constant(8, unitScale), b);
  }
  if (unit_ == Cdna4 && (form_.scaled || (form_.sparse && widthOfA() == 128)))
    effects.assume("gfx950-layouts");
  return matrixProduct(form_, a, b, c);
}

std::vector<Term> MatrixProduct::reach(Term inA, Term inB) const {
  Graph& graph = inA.graph();
  std::vector<Term> reached(form_.itemsOfD(), graph.boolean(false));
  if (inA.isZero() && inB.isZero())
    return reached;
  // Lanes that are a multiple of the number of rows apart hold the same row of A, and the same column of B.
  const Term rowsOfA = folded(ballot(broadcastA(inA)), form_.rows());
  const Term columnsOfB = folded(ballot(permuteB(inB)), form_.rows());
  const Term lane = laneId(graph), column = lane & (form_.size - 1);
  for (unsigned row = 0; row < form_.rows(); ++row) {
    const MatrixPlace place = form_.placeOfD(row);
    const Term columns = extract(columnsOfB, row / form_.size * form_.size, form_.size);
    const Term here = eq(lane - column, place.lane) & (bit(rowsOfA, row) | bit(lshr(columns, column), 0));
    reached[place.item] = reached[place.item] | here;
  }
  return reached;
}

} // namespace wavecheck
