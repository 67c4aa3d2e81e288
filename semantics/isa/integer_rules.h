#pragma once

#include "semantics/isa/operation.h"

// Integer meanings that several instructions share. Each works at its operands' width.

namespace wavecheck {

Term copy(Term a);
Term bitwiseNot(Term a);
Term bitwiseAnd(Term a, Term b);
Term bitwiseOr(Term a, Term b);
Term bitwiseXor(Term a, Term b);
Term bitwiseXnor(Term a, Term b);
Term product(Term a, Term b);
Term unsignedHighProduct(Term a, Term b);
Term signedHighProduct(Term a, Term b);

/// Shifts use only as many bits of the count as the width needs.
Term shiftLeft(Term a, Term count);
Term shiftRight(Term a, Term count);
Term shiftRightSigned(Term a, Term count);
/// `width` bits from `offset` up. Bits beyond the top are zeros, or copies of the sign.
Term unsignedField(Term a, Term offset, Term width);
Term signedField(Term a, Term offset, Term width);
/// `width` ones from `offset` up, in a word of `size` bits.
Term fieldMask(Term width, Term offset, unsigned size);

/// Searches give a 32-bit position, or -1 if there is none.
Term firstOneFromTop(Term a);
Term firstOneFromBottom(Term a);
Term firstUnlikeSign(Term a);

/// These saturate under clamp, and set the flag if the operation writes one.
Term unsignedSum(Alu& alu, Term a, Term b);
Term unsignedDifference(Alu& alu, Term a, Term b);
Term signedSum(Alu& alu, Term a, Term b);
Term signedDifference(Alu& alu, Term a, Term b);
Term sumWithCarry(Alu& alu, Term a, Term b);
Term differenceWithBorrow(Alu& alu, Term a, Term b);
/// a * b + c at the width of c, which is at least that of a and b.
Term unsignedMultiplyAdd(Alu& alu, Term a, Term b, Term c);
Term signedMultiplyAdd(Alu& alu, Term a, Term b, Term c);

/// The nearest value that `width` bits can hold.
Term saturateUnsigned(Term a, unsigned width);
Term saturateSigned(Term a, unsigned width);
Term saturateSignedToUnsigned(Term a, unsigned width);

} // namespace wavecheck
