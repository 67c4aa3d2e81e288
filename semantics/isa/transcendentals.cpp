#include "semantics/isa/alu_operation.h"
#include "semantics/isa/families.h"

namespace wavecheck {
namespace {

using enum OperandType;
using enum MathFunction;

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

} // namespace

void addTranscendentals(InstructionTable& table) {
  table.beginFamily("Transcendentals");
  OperationAdder valu(table, AluUnit::Vector);
  OperationAdder pseudoScalar(table, AluUnit::PseudoScalar);
  constexpr AluTrait flushing = Approximate | AlwaysFlushes;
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
