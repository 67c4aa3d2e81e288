#include "semantics/isa/integer_rules.h"

namespace wavecheck {
namespace {

Term multiplyAdd(const Alu& alu, Term (*extend)(Term, unsigned), Term (*saturate)(Term, unsigned), Term a,
                 Term b, Term c) {
  unsigned width = alu.clamp ? std::max(2 * a.width(), c.width()) + 1 : c.width();
  Term sum = extend(a, width) * extend(b, width) + extend(c, width);
  if (!alu.clamp)
    return sum;
  Term wrappedProduct = extend(extend(a, c.width()) * extend(b, c.width()), width);
  return alu.graph().doubt("mad-clamps-exact-sum", saturate(sum, c.width()),
                           saturate(wrappedProduct + extend(c, width), c.width()));
}

} // namespace

Term copy(Term a) { return a; }
Term bitwiseNot(Term a) { return ~a; }
Term bitwiseAnd(Term a, Term b) { return a & b; }
Term bitwiseOr(Term a, Term b) { return a | b; }
Term bitwiseXor(Term a, Term b) { return a ^ b; }
Term bitwiseXnor(Term a, Term b) { return ~(a ^ b); }
Term product(Term a, Term b) { return a * b; }
Term unsignedSum(Alu& alu, Term a, Term b) {
  if (alu.operation().has(WritesFlag))
    alu.flagOut = carry(a, b, alu.graph().boolean(false));
  return alu.clamp ? uaddSat(a, b) : a + b;
}

Term unsignedDifference(Alu& alu, Term a, Term b) {
  if (alu.operation().has(WritesFlag))
    alu.flagOut = borrow(a, b, alu.graph().boolean(false));
  return alu.clamp ? usubSat(a, b) : a - b;
}

Term signedSum(Alu& alu, Term a, Term b) {
  if (alu.operation().has(WritesFlag))
    alu.flagOut = signedAddOverflows(a, b);
  return alu.clamp ? saddSat(a, b) : a + b;
}

Term signedDifference(Alu& alu, Term a, Term b) {
  if (alu.operation().has(WritesFlag))
    alu.flagOut = signedSubOverflows(a, b);
  return alu.clamp ? ssubSat(a, b) : a - b;
}

Term sumWithCarry(Alu& alu, Term a, Term b) {
  alu.flagOut = carry(a, b, alu.flagIn);
  Term sum = a + b + zext(alu.flagIn, a.width());
  return alu.clamp ? ite(alu.flagOut, -1, sum) : sum;
}

Term differenceWithBorrow(Alu& alu, Term a, Term b) {
  alu.flagOut = borrow(a, b, alu.flagIn);
  Term difference = a - b - zext(alu.flagIn, a.width());
  return alu.clamp ? ite(alu.flagOut, 0, difference) : difference;
}

Term unsignedMultiplyAdd(Alu& alu, Term a, Term b, Term c) {
  return multiplyAdd(alu, zext, saturateUnsigned, a, b, c);
}
Term signedMultiplyAdd(Alu& alu, Term a, Term b, Term c) {
  return multiplyAdd(alu, sext, saturateSigned, a, b, c);
}

} // namespace wavecheck
