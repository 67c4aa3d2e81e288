#pragma once

#include "semantics/term/term.h"

// What integer instructions compute. The intrinsics that stand for them mean the same.

namespace wavecheck {

struct DotShape {
  unsigned pieceWidth = 8;
  bool signedA = false;
  bool signedB = false;
  bool signedSum = false;
  bool clamp = false;
};

// Shifts use only as many bits of the count as the width needs. Searches give 32 bits, or -1 for none.
Term shiftLeft(Term a, Term count);
Term shiftRight(Term a, Term count);
Term shiftRightSigned(Term a, Term count);
/// `width` bits from `offset` up. Bits beyond the top are zeros, or copies of the sign.
Term unsignedField(Term a, Term offset, Term width);
Term signedField(Term a, Term offset, Term width);
/// `width` ones from `offset` up, in a word of `size` bits.
Term fieldMask(Term width, Term offset, unsigned size);
Term firstOneFromTop(Term a);
Term firstOneFromBottom(Term a);
Term firstUnlikeSign(Term a);

// Products and saturation.
Term unsignedHighProduct(Term a, Term b);
Term signedHighProduct(Term a, Term b);
Term saturateUnsigned(Term a, unsigned width);
Term saturateSigned(Term a, unsigned width);
Term saturateSignedToUnsigned(Term a, unsigned width);

// Bits and bytes.
/// Bit 4a + 2b + c of the table gives each bit of the result.
Term lookUpBits(uint32_t table, llvm::ArrayRef<Term> sources, Term like);
Term permute(Term high, Term low, Term selectors);
Term distance(Term a, Term b);
/// The sum of the distances between corresponding pieces. With `masked`, zeros in `b` do not count.
Term distances(Term a, Term b, unsigned width, bool masked = false);
Term averageBytes(Term a, Term b, Term roundUp);
/// The ones in one word of a mask that lie below this lane.
Term countBelowLane(Term mask, unsigned word);
/// A bit for each group of four.
Term anyInQuad(Term mask);
Term wholeQuads(Term mask);
Term doubleEachBit(Term a);
/// Four sums of `distances`, for the windows of `a` at each byte, added to the pieces of `sums`.
Term slidingDistances(Term a, Term b, Term sums, bool masked, bool clamp);
/// The sum of `addend` and the products of corresponding pieces.
Term dotProduct(Term a, Term b, Term addend, const DotShape& shape);

} // namespace wavecheck
