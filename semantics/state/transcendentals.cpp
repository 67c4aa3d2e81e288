#include "semantics/state/float_formulas.h"

namespace wavecheck {
namespace {

constexpr unsigned tableBits = 1201;

/// The first `tableBits` bits after the point of 2/π, from Machin's π = 16 atan(1/5) - 4 atan(1/239).
llvm::APInt twoOverPi() {
  constexpr unsigned precision = tableBits + 64;
  constexpr unsigned width = 2 * precision;
  auto arctangentOfInverse = [](uint64_t n) {
    llvm::APInt sum(width, 0);
    llvm::APInt power = llvm::APInt::getOneBitSet(width, precision).udiv(n);
    for (uint64_t k = 1; !power.isZero(); k += 2, power = power.udiv(n * n))
      sum += k % 4 == 1 ? power.udiv(k) : -power.udiv(k);
    return sum;
  };
  llvm::APInt pi = arctangentOfInverse(5) * 16 - arctangentOfInverse(239) * 4;
  return llvm::APInt::getOneBitSet(width, precision + tableBits + 1).udiv(pi).trunc(tableBits);
}

/// 53 bits of 2/π, from `start` places after the point, as 64 bits. Beyond the table they are zeros.
Term windowOfTwoOverPi(Term start) {
  constexpr unsigned words = (tableBits + 31) / 32;
  static const llvm::APInt table = twoOverPi().zext(32 * (words + 2)) << (32 * (words + 2) - tableBits);
  Graph& graph = start.graph();
  Term window = graph.constant(96, 0);
  for (unsigned word = 0; word < words; ++word)
    window =
        ite(eq(lshr(start, 5), word), graph.constant(table.extractBits(96, 32 * (words - 1 - word))), window);
  return zext(extract(shl(window, start & 31), 96 - 53, 53), 64);
}

} // namespace

Float approximate(const FloatUnit& unit, MathFunction function, Float a) {
  Float x = input(unit, a);
  Float result = output(unit, approximateMath(function, x));
  result = limitOverflow(unit, result, x);
  if ((function == MathFunction::SinTurns || function == MathFunction::CosTurns) &&
      unit.generation() < gfx9) {
    Float limited = ite(fless(x.like(256), fabs(x)) & ~isInfinite(x),
                        x.like(function == MathFunction::SinTurns ? 0 : 1), result);
    result.bits = unit.graph().doubt("gfx8-trig-range", limited.bits, result.bits);
  }
  return withFirstNaN(unit, result, a);
}

Float reductionFactor(Float a, Term segment) {
  Term exponent = zext(exponentField(a), 32);
  Term start = (segment & 31) * 53 + usubSat(exponent, exponent.like(1077));
  Term power = ite(uge(exponent, 1968), start.like(128 - 53), -53) - start;
  return fscale(fromUnsigned(windowOfTwoOverPi(start), Format::Double), power, {Rounding::TowardZero});
}

} // namespace wavecheck
