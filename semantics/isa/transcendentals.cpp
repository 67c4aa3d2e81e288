#include "semantics/isa/families.h"
#include "semantics/isa/float_rules.h"

namespace wavecheck {
namespace {

using enum OperandType;
using enum MathFunction;

Float approximate(Alu& alu, MathFunction function, Float a) {
  Float x = input(alu, a);
  Float result = output(alu, approximateMath(function, x));
  result = limitOverflow(alu, result, x);
  if ((function == SinTurns || function == CosTurns) && alu.generation() < gfx9) {
    Float limited =
        ite(fless(x.like(256), fabs(x)) & ~isInfinite(x), x.like(function == SinTurns ? 0 : 1), result);
    result.bits = alu.graph().doubt("gfx8-trig-range", limited.bits, result.bits);
  }
  return withFirstNaN(alu, result, a);
}

Formula approximation(MathFunction function) {
  return {1, [function](Alu& alu, llvm::ArrayRef<Term> s) {
            return approximate(alu, function, {s[0], formatOf(alu.operation().result).value()}).bits;
          }};
}

enum class Infinity { BecomesZero, BecomesLargest };

/// GFX6 and GFX7 have variants that never give an infinity.
Formula finiteApproximation(MathFunction function, Infinity rule) {
  return {1, [=](Alu& alu, llvm::ArrayRef<Term> s) {
            Float result = approximate(alu, function, {s[0], formatOf(alu.operation().result).value()});
            Float finite = rule == Infinity::BecomesZero
                               ? result.like(0)
                               : copySign(largestFinite(result), signBit(result.bits));
            return alu.graph().doubt("gfx6-finite-variants", ite(isInfinite(result), finite, result).bits,
                                     result.bits);
          }};
}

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

Float reductionFactor(Float a, Term segment) {
  Term exponent = zext(exponentField(a), 32);
  Term start = (segment & 31) * 53 + usubSat(exponent, exponent.like(1077));
  Term power = ite(uge(exponent, 1968), start.like(128 - 53), -53) - start;
  return fscale(fromUnsigned(windowOfTwoOverPi(start), Format::Double), power, {Rounding::TowardZero});
}

} // namespace

void addTranscendentals(InstructionTable& table) {
  table.beginFamily("Transcendentals");
  OperationAdder valu(table, Unit::Vector);
  OperationAdder pseudoScalar(table, Unit::PseudoScalar);
  constexpr Trait flushing = Approximate | AlwaysFlushes;
  const std::pair<std::string, MathFunction> functions[] = {
      {"rcp", Rcp}, {"rsq", Rsq}, {"sqrt", Sqrt}, {"exp", Exp2}, {"log", Log2}};
  for (const auto& [name, function] : functions) {
    valu("v_" + name + "_f16", F16, approximation(function), Approximate).since(gfx8);
    valu("v_" + name + "_f32", F32, approximation(function), flushing);
    pseudoScalar("v_s_" + name + "_f16", F16, approximation(function), Approximate).since(gfx12);
    pseudoScalar("v_s_" + name + "_f32", F32, approximation(function), flushing).since(gfx12);
    if (function != Exp2 && function != Log2)
      valu("v_" + name + "_f64", F64, approximation(function), Approximate);
  }
  for (OperandType type : {F16, F32}) {
    valu("v_sin_" + suffixOf(type), type, approximation(SinTurns), Approximate).since(firstWith(type));
    valu("v_cos_" + suffixOf(type), type, approximation(CosTurns), Approximate).since(firstWith(type));
  }
  valu("v_rcp_iflag_f32", F32, approximation(Rcp), flushing);
  valu("v_rcp_legacy_f32", F32, finiteApproximation(Rcp, Infinity::BecomesZero), flushing | Disputed)
      .until(gfx7);
  valu("v_rsq_legacy_f32", F32, finiteApproximation(Rsq, Infinity::BecomesZero), flushing | Disputed)
      .until(gfx7);
  valu("v_rcp_clamp_f32", F32, finiteApproximation(Rcp, Infinity::BecomesLargest), flushing | Disputed)
      .until(gfx7);
  valu("v_rsq_clamp_f32", F32, finiteApproximation(Rsq, Infinity::BecomesLargest), flushing | Disputed)
      .until(gfx7);
  valu("v_log_clamp_f32", F32, finiteApproximation(Log2, Infinity::BecomesLargest), flushing | Disputed)
      .until(gfx7);
  valu("v_rcp_clamp_f64", F64, finiteApproximation(Rcp, Infinity::BecomesLargest), Approximate | Disputed)
      .until(gfx7);
  valu("v_rsq_clamp_f64", F64, finiteApproximation(Rsq, Infinity::BecomesLargest), Approximate | Disputed)
      .until(gfx7);
  valu("v_trig_preop_f64", {F64, F64, B32}, reductionFactor);
}

} // namespace wavecheck
