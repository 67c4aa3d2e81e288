#include "semantics/isa/integer_rules.h"

#include <llvm/Support/MathExtras.h>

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

Term multiplyAdd(const Alu& alu, Term (*extend)(Term, unsigned), Term (*saturate)(Term, unsigned), Term a,
                 Term b, Term c) {
  unsigned width = alu.clamp ? std::max(2 * a.width(), c.width()) + 1 : c.width();
  Term sum = extend(a, width) * extend(b, width) + extend(c, width);
  return alu.clamp ? saturate(sum, c.width()) : sum;
}

} // namespace

Term copy(Term a) { return a; }
Term bitwiseNot(Term a) { return ~a; }
Term bitwiseAnd(Term a, Term b) { return a & b; }
Term bitwiseOr(Term a, Term b) { return a | b; }
Term bitwiseXor(Term a, Term b) { return a ^ b; }
Term bitwiseXnor(Term a, Term b) { return ~(a ^ b); }
Term product(Term a, Term b) { return a * b; }
Term unsignedHighProduct(Term a, Term b) { return extract(zext(a, 64) * zext(b, 64), 32, 32); }
Term signedHighProduct(Term a, Term b) { return extract(sext(a, 64) * sext(b, 64), 32, 32); }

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

Term saturateUnsigned(Term a, unsigned width) {
  return trunc(umin(a, a.graph().constant(a.width(), llvm::maxUIntN(width))), width);
}

Term saturateSigned(Term a, unsigned width) {
  return trunc(smin(smax(a, llvm::minIntN(width)), llvm::maxIntN(width)), width);
}

Term saturateSignedToUnsigned(Term a, unsigned width) {
  return trunc(smin(smax(a, 0), int64_t(llvm::maxUIntN(width))), width);
}

} // namespace wavecheck
