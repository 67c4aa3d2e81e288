#include "semantics/ir/memory.h"

#include "codegen/target/release.h"

#include <bit>

namespace wavecheck::ir {
namespace {

enum Signedness : unsigned { Unsigned, Signed };

bool isSigned(const Site& s) { return s.operation.variant == Signed; }
Term extend(Term a, unsigned width, bool withSign) { return withSign ? sext(a, width) : zext(a, width); }
Term fits(Term wide, unsigned width, bool withSign) {
  return eq(wide, extend(trunc(wide, width), wide.width(), withSign));
}
Term leastSigned(Term like) { return like.graph().constant(llvm::APInt::getSignedMinValue(like.width())); }

Term addOverflows(Term a, Term b, bool withSign) {
  return withSign ? signedAddOverflows(a, b) : carry(a, b, a.graph().boolean(false));
}
Term subOverflows(Term a, Term b, bool withSign) { return withSign ? signedSubOverflows(a, b) : ult(a, b); }
Term fullProduct(Term a, Term b, bool withSign) {
  return extend(a, 2 * a.width(), withSign) * extend(b, 2 * a.width(), withSign);
}
Term mulOverflows(Term a, Term b, bool withSign) {
  return ~fits(fullProduct(a, b, withSign), a.width(), withSign);
}
Term shlOverflows(Term a, Term amount, bool withSign) {
  const Term shifted = shl(a, amount);
  return ne(withSign ? ashr(shifted, amount) : lshr(shifted, amount), a);
}

/// `result`, which `nuw` and `nsw` make poison where it overflows.
Term wrapping(Site& s, Term result, Term second, Term (*overflows)(Term, Term, bool)) {
  if (s.flags.noUnsignedWrap)
    s.poisonIf(overflows(s[0], second, false));
  if (s.flags.noSignedWrap)
    s.poisonIf(overflows(s[0], second, true));
  return result;
}

Term moduloWidth(Term amount, unsigned width) {
  amount = zext(amount, std::max<unsigned>(amount.width(), std::bit_width(width)));
  return std::has_single_bit(width) ? amount & (width - 1) : urem(amount, width);
}

/// A long shift is poison. Under the poison, the amount wraps as it does in the hardware.
Term shiftAmount(Site& s) {
  const unsigned width = s.type.width;
  s.poisonIf(uge(zext(s[1], std::max<unsigned>(s[1].width(), std::bit_width(width))), width));
  return std::has_single_bit(width) ? moduloWidth(s[1], width) : s[1];
}

Term shiftLeft(Site& s) {
  const Term amount = shiftAmount(s);
  return wrapping(s, shl(s[0], amount), amount, shlOverflows);
}

Term shiftRight(Site& s) {
  const Term amount = shiftAmount(s);
  const Term result = isSigned(s) ? ashr(s[0], amount) : lshr(s[0], amount);
  if (s.flags.exact)
    s.poisonIf(ne(shl(result, amount), s[0]));
  return result;
}

Term saturatingShift(Site& s) {
  const Term amount = shiftAmount(s);
  const Term limit = isSigned(s) ? ite(signBit(s[0]), leastSigned(s[0]), ~leastSigned(s[0])) : s[0].like(-1);
  return ite(shlOverflows(s[0], amount, isSigned(s)), limit, shl(s[0], amount));
}

Term funnelRight(Site& s) {
  return trunc(lshr(concat(s[0], s[1]), moduloWidth(s[2], s.type.width)), s.type.width);
}

Term funnelLeft(Site& s) {
  return extract(shl(concat(s[0], s[1]), moduloWidth(s[2], s.type.width)), s.type.width, s.type.width);
}

Term remainder(Site& s) {
  s.context.undefinedIf(s.element(1).poison | eq(s[1], 0));
  if (!isSigned(s))
    return urem(s[0], s[1]);
  s.context.undefinedIf(eq(s[1], -1) & (s.element(0).poison | eq(s[0], leastSigned(s[0]))));
  return srem(s[0], s[1]);
}

Term quotient(Site& s) {
  const Term rest = remainder(s);
  if (s.flags.exact)
    s.poisonIf(ne(rest, 0));
  return isSigned(s) ? sdiv(s[0], s[1]) : udiv(s[0], s[1]);
}

Term bitwiseOr(Site& s) {
  if (s.flags.disjoint)
    s.poisonIf(ne(s[0] & s[1], 0));
  return s[0] | s[1];
}

/// The third operand is the predicate, by LLVM's numbers.
Term compare(Site& s) {
  constexpr unsigned firstPredicate = 32;
  constexpr std::array comparisons{eq, ne, ugt, uge, ult, ule, sgt, sge, slt, sle};
  if (s.flags.sameSign)
    s.poisonIf(signBit(s[0]) ^ signBit(s[1]));
  const auto holds = comparisons.at(s.operation.immediate(2) - firstPredicate);
  const auto ofLow = [&](unsigned width) { return holds(trunc(s[0], width), trunc(s[1], width)); };
  if (!s.typeOf(0).addressSpace || !hasChange(s.context.target, Change::PointersCompareByAddress))
    return holds(s[0], s[1]);
  if (s.typeOf(0).addressSpace == address_space::bufferResource)
    return s.context.graph.doubt("resources-compare-whole", holds(s[0], s[1]), ofLow(48));
  return ofLow(indexWidth(s[0]));
}

Term threeWayCompare(Site& s) {
  const auto less = isSigned(s) ? slt : ult;
  return ite(less(s[0], s[1]), -1, zext(less(s[1], s[0]), s.type.width));
}

Term truncate(Site& s) {
  if (s.flags.noUnsignedWrap)
    s.poisonIf(~fits(s[0], s.type.width, false));
  if (s.flags.noSignedWrap)
    s.poisonIf(~fits(s[0], s.type.width, true));
  return trunc(s[0], s.type.width);
}

Term zeroExtend(Site& s) {
  if (s.flags.nonNegative)
    s.poisonIf(signBit(s[0]));
  return zext(s[0], s.type.width);
}

Term absolute(Site& s) {
  s.poisonIf(s[1] & eq(s[0], leastSigned(s[0])));
  return smax(s[0], -s[0]);
}

template <Term (*Count)(Term)>
Term countZeros(Site& s) {
  s.poisonIf(s[1] & eq(s[0], 0));
  return zext(Count(s[0]), s.type.width);
}

Term swapBytes(Site& s) {
  std::vector<Term> bytes;
  for (unsigned high = s.type.width; high > 0; high -= 8)
    bytes.push_back(extract(s[0], high - 8, 8));
  return join(bytes);
}

template <Term (*Result)(Term, TermOrNumber), Term (*Overflows)(Term, Term, bool)>
Term withOverflow(Site& s) {
  s.second = Overflows(s[0], s[1], isSigned(s));
  return Result(s[0], s[1]);
}

enum FixedPoint : unsigned { FixedUnsigned = 0, FixedSigned = 1, FixedSaturating = 2, FixedDividing = 4 };

/// The direction of rounding is unspecified, and overflow without saturation is undefined.
Term fixedPoint(Site& s) {
  const unsigned kind = s.operation.variant;
  const bool withSign = (kind & FixedSigned) != 0;
  const unsigned width = s.type.width;
  const auto scale = int64_t(s.operation.immediate(2));
  const Term a = extend(s[0], 2 * width + 2, withSign);
  const Term b = extend(s[1], 2 * width + 2, withSign);
  Term floor = ashr(a * b, scale);
  Term inexact = ne(shl(floor, scale), a * b);
  if ((kind & FixedDividing) != 0) {
    s.context.undefinedIf(s.element(1).poison | eq(s[1], 0));
    inexact = ne(srem(shl(a, scale), b), 0);
    floor = sdiv(shl(a, scale), b) - zext(inexact & (signBit(a) ^ signBit(b)), a.width());
  }
  const Term result = floor + zext(inexact & s.context.graph.option(1), a.width());
  const Term overflows = ~fits(result, width, withSign);
  if ((kind & FixedSaturating) == 0) {
    s.context.undefinedIf(overflows);
    return trunc(result, width);
  }
  const Term least = withSign ? leastSigned(s[0]) : s[0].like(0);
  return ite(overflows, ite(signBit(result), least, ~least), trunc(result, width));
}

Term highProduct(Site& s) {
  return extract(fullProduct(s[0], s[1], s.operation.variant == Signed), s.type.width, s.type.width);
}

/// Packs the bits that the mask chooses into the lowest ones.
Term gatherBits(Site& s) {
  Term packed = s.context.graph.constant(s.type.width, 0);
  for (unsigned index = s.type.width; index-- > 0;) {
    const Term longer = trunc(concat(packed, bit(s[0], index)), s.type.width);
    packed = ite(bit(s[1], index), longer, packed);
  }
  return packed;
}

/// Spreads the lowest bits over the places that the mask chooses.
Term scatterBits(Site& s) {
  Term rest = s[0];
  std::vector<Term> bits;
  for (unsigned index = 0; index < s.type.width; ++index) {
    bits.push_back(bit(s[1], index) & bit(rest, 0));
    rest = ite(bit(s[1], index), lshr(rest, 1), rest);
  }
  return join(bits);
}

void addInstructions(OperationTable& table) {
  table.each("add", [](Site& s) { return wrapping(s, s[0] + s[1], s[1], addOverflows); });
  table.each("sub", [](Site& s) { return wrapping(s, s[0] - s[1], s[1], subOverflows); });
  table.each("mul", [](Site& s) { return wrapping(s, s[0] * s[1], s[1], mulOverflows); });
  table.each("udiv", quotient, Unsigned);
  table.each("sdiv", quotient, Signed);
  table.each("urem", remainder, Unsigned);
  table.each("srem", remainder, Signed);
  table.each("shl", shiftLeft);
  table.each("lshr", shiftRight, Unsigned);
  table.each("ashr", shiftRight, Signed);
  table.each("and", [](Site& s) { return s[0] & s[1]; });
  table.each("or", bitwiseOr);
  table.each("xor", [](Site& s) { return s[0] ^ s[1]; });
  table.each("icmp", compare);
  table.each("trunc", truncate);
  table.each("zext", zeroExtend);
  table.each("sext", [](Site& s) { return sext(s[0], s.type.width); });
}

void addIntrinsics(OperationTable& table) {
  table.each("llvm.abs", absolute);
  table.each("llvm.umin", [](Site& s) { return umin(s[0], s[1]); });
  table.each("llvm.umax", [](Site& s) { return umax(s[0], s[1]); });
  table.each("llvm.smin", [](Site& s) { return smin(s[0], s[1]); });
  table.each("llvm.smax", [](Site& s) { return smax(s[0], s[1]); });
  table.each("llvm.ucmp", threeWayCompare, Unsigned);
  table.each("llvm.scmp", threeWayCompare, Signed);
  table.each("llvm.uadd.sat", [](Site& s) { return uaddSat(s[0], s[1]); });
  table.each("llvm.usub.sat", [](Site& s) { return usubSat(s[0], s[1]); });
  table.each("llvm.sadd.sat", [](Site& s) { return saddSat(s[0], s[1]); });
  table.each("llvm.ssub.sat", [](Site& s) { return ssubSat(s[0], s[1]); });
  table.each("llvm.ushl.sat", saturatingShift, Unsigned);
  table.each("llvm.sshl.sat", saturatingShift, Signed);
  table.each("llvm.fshl", funnelLeft);
  table.each("llvm.fshr", funnelRight);
  table.each("llvm.ctpop", [](Site& s) { return zext(popcount(s[0]), s.type.width); });
  table.each("llvm.ctlz", countZeros<leadingZeros>);
  table.each("llvm.cttz", countZeros<trailingZeros>);
  table.each("llvm.bitreverse", [](Site& s) { return reverseBits(s[0]); });
  table.each("llvm.bswap", swapBytes);
  table.each("llvm.pext", gatherBits);
  table.each("llvm.pdep", scatterBits);
  for (const Signedness sign : {Unsigned, Signed}) {
    const std::string prefix = sign == Signed ? "llvm.s" : "llvm.u";
    table.eachPair(prefix + "add.with.overflow", withOverflow<(operator+), addOverflows>, sign);
    table.eachPair(prefix + "sub.with.overflow", withOverflow<(operator-), subOverflows>, sign);
    table.eachPair(prefix + "mul.with.overflow", withOverflow<(operator*), mulOverflows>, sign);
    table.each(prefix + "mulh", highProduct, sign);
    const unsigned kind = sign == Signed ? FixedSigned : FixedUnsigned;
    table.each(prefix + "mul.fix", fixedPoint, kind);
    table.each(prefix + "mul.fix.sat", fixedPoint, kind | FixedSaturating);
    table.each(prefix + "div.fix", fixedPoint, kind | FixedDividing);
    table.each(prefix + "div.fix.sat", fixedPoint, kind | FixedDividing | FixedSaturating);
  }
}

} // namespace

void addIntegerOperations(OperationTable& table) {
  table.family("Integers");
  addInstructions(table);
  addIntrinsics(table);
}

} // namespace wavecheck::ir
