#include "semantics/term/scalar_float.h"

#include "semantics/term/float_math.h"

#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/APSInt.h>

namespace wavecheck {
namespace {

using llvm::APFloat;
using llvm::APInt;
using llvm::RoundingMode;

const llvm::fltSemantics& semanticsOf(Format format) {
  switch (format) {
  case Format::Half: return APFloat::IEEEhalf();
  case Format::BFloat: return APFloat::BFloat();
  case Format::Single: return APFloat::IEEEsingle();
  case Format::Double: break;
  }
  return APFloat::IEEEdouble();
}

RoundingMode modeOf(Rounding rounding) {
  switch (rounding) {
  case Rounding::NearestEven: return RoundingMode::NearestTiesToEven;
  case Rounding::Up: return RoundingMode::TowardPositive;
  case Rounding::Down: return RoundingMode::TowardNegative;
  case Rounding::TowardZero: return RoundingMode::TowardZero;
  case Rounding::NearestAway: break;
  }
  return RoundingMode::NearestTiesToAway;
}

APFloat converted(APFloat value, const llvm::fltSemantics& to, RoundingMode mode) {
  bool losesInfo = false;
  value.convert(to, mode, &losesInfo);
  return value;
}

APFloat widened(const APFloat& value) {
  return converted(value, APFloat::IEEEquad(), RoundingMode::TowardZero);
}
APFloat scaled(const APFloat& value, int exponent) {
  return scalbn(value, exponent, RoundingMode::TowardZero);
}

APInt bitsOf(const APFloat& value, Format format) {
  return value.isNaN() ? APInt(widthOf(format), canonicalNaNBits(format)) : value.bitcastToAPInt();
}

APFloat withStickyBit(const APFloat& truncated) {
  return {APFloat::IEEEquad(), truncated.bitcastToAPInt() | 1};
}

/// A result in f128, rounded to odd: rounding it to any of our formats is the same as rounding the exact one.
template <typename Operation>
APFloat almostExact(const APFloat& first, Rounding rounding, Operation operation) {
  APFloat result = first;
  if (operation(result, RoundingMode::TowardZero) & APFloat::opInexact)
    return withStickyBit(result);
  if (result.isZero()) { // The sign of a cancellation depends on the direction.
    result = first;
    operation(result, modeOf(rounding));
  }
  return result;
}

APFloat almostExactRoot(const APFloat& value) {
  if (value.isNegative() && !value.isZero())
    return APFloat::getNaN(APFloat::IEEEquad());
  if (!value.isFiniteNonZero())
    return value;
  const int shift = (160 - ilogb(value)) & ~1;
  llvm::APSInt square(192);
  bool isExact = false;
  scaled(value, shift).convertToInteger(square, RoundingMode::TowardZero, &isExact);
  APInt root = square.sqrt();
  if ((root * root).ugt(square))
    --root;
  APFloat result(APFloat::IEEEquad());
  result.convertFromAPInt(root, /*IsSigned=*/false, RoundingMode::TowardZero);
  return scaled(root * root == square ? result : withStickyBit(result), -shift / 2);
}

bool isTiny(const APFloat& exact, const FloatDetail& detail) {
  const int leastExponent = 1 - exponentBias(detail.format);
  if (!exact.isFiniteNonZero() || ilogb(exact) >= leastExponent)
    return false;
  if (detail.mode.underflow == Underflow::FlushBeforeRounding || ilogb(exact) < leastExponent - 1)
    return true;
  // Doubled, it is in the normal range, where the exponent does not limit the rounding.
  return ilogb(converted(scaled(exact, 1), semanticsOf(detail.format), modeOf(detail.mode.rounding))) ==
         leastExponent;
}

APInt rounded(const APFloat& exact, const FloatDetail& detail) {
  const llvm::fltSemantics& semantics = semanticsOf(detail.format);
  if (detail.mode.underflow != Underflow::Keep && isTiny(exact, detail))
    return APFloat::getZero(semantics, exact.isNegative()).bitcastToAPInt();
  return bitsOf(converted(exact, semantics, modeOf(detail.mode.rounding)), detail.format);
}

APFloat leastOrGreatest(bool least, const APFloat& a, const APFloat& b) {
  if (a.isNaN() || b.isNaN())
    return a.isNaN() ? b : a;
  const bool below = a.isZero() && b.isZero() ? a.isNegative() : a < b;
  return below == least ? a : b;
}

APInt asNaN(APInt bits, Format format) {
  if ((bits.getZExtValue() & (leastNormalBits(format) - 1)) == 0)
    bits |= 1;
  return bits | infinityBits(format);
}

} // namespace

APInt applyFloatOperator(Op op, unsigned width, uint32_t packed, llvm::ArrayRef<APInt> operands) {
  const FloatDetail detail = FloatDetail::unpack(packed);
  const Format format = detail.format;
  const auto operand = [&](size_t i) {
    return APFloat(semanticsOf(op == Op::FConvert ? detail.from : format), operands[i]);
  };
  const auto wide = [&](size_t i) { return widened(operand(i)); };
  const auto arithmetic = [&](auto operation) {
    return rounded(scaled(almostExact(wide(0), detail.mode.rounding, operation), detail.scale), detail);
  };

  switch (op) {
  case Op::FAdd: return arithmetic([&](APFloat& a, RoundingMode mode) { return a.add(wide(1), mode); });
  case Op::FMul: return arithmetic([&](APFloat& a, RoundingMode mode) { return a.multiply(wide(1), mode); });
  case Op::FDiv: return arithmetic([&](APFloat& a, RoundingMode mode) { return a.divide(wide(1), mode); });
  case Op::Fma:
    return arithmetic([&](APFloat& a, RoundingMode mode) {
      a.multiply(wide(1), mode); // Exact: f128 holds twice f64's significand.
      return a.add(wide(2), mode);
    });
  case Op::FSqrt: return rounded(almostExactRoot(wide(0)), detail);
  case Op::FScale:
    return rounded(scaled(wide(0), int(std::clamp<int64_t>(operands[1].getSExtValue(), -4000, 4000))),
                   detail);
  case Op::FConvert: return rounded(wide(0), detail);
  case Op::FRem: {
    APFloat a = operand(0);
    a.mod(operand(1));
    return bitsOf(a, format);
  }
  case Op::FRoundToIntegral: {
    APFloat a = operand(0);
    a.roundToIntegral(modeOf(detail.mode.rounding));
    return bitsOf(a, format);
  }
  case Op::FMin:
  case Op::FMax: return bitsOf(leastOrGreatest(op == Op::FMin, operand(0), operand(1)), format);
  case Op::FromSigned:
  case Op::FromUnsigned: {
    APFloat result(semanticsOf(format));
    result.convertFromAPInt(operands[0], op == Op::FromSigned, modeOf(detail.mode.rounding));
    return result.bitcastToAPInt();
  }
  case Op::ToSigned:
  case Op::ToUnsigned: {
    llvm::APSInt result(width, op == Op::ToUnsigned);
    bool isExact = false;
    operand(0).convertToInteger(result, RoundingMode::TowardZero, &isExact);
    return std::move(result);
  }
  case Op::FLess: return {1, operand(0) < operand(1)};
  case Op::FEqual: return {1, operand(0) == operand(1)};
  case Op::IsNaN: return {1, operand(0).isNaN()};
  case Op::Flush: return operand(0).isDenormal() ? operands[0] & signMask(format) : operands[0];
  case Op::WithNaN: return operand(0).isNaN() ? asNaN(operands[1], format) : operands[0];
  case Op::Math:
    return {width,
            mathBits(detail.function, format, operands[0].getZExtValue(), operands.back().getZExtValue())};
  default: llvm_unreachable("not a float operator");
  }
}

} // namespace wavecheck
