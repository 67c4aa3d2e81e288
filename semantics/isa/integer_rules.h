#pragma once

#include "semantics/isa/alu_operation.h"
#include "semantics/state/integer_formulas.h"

// Integer meanings that several instructions share. Each works at its operands' width.

namespace wavecheck {

Term copy(Term a);
Term bitwiseNot(Term a);
Term bitwiseAnd(Term a, Term b);
Term bitwiseOr(Term a, Term b);
Term bitwiseXor(Term a, Term b);
Term bitwiseXnor(Term a, Term b);
Term product(Term a, Term b);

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

} // namespace wavecheck
