// The vector ALU instructions of gfx1250 that have no kin on other processors.

#include "semantics/isa/alu_operation.h"
#include "semantics/isa/families.h"
#include "semantics/state/cdna5_formulas.h"
#include "semantics/state/float_formulas.h"

namespace wavecheck {
namespace {

using enum OperandType;

class Cdna5Adder {
public:
  explicit Cdna5Adder(InstructionTable& table) : valu_(table, AluUnit::Vector) {}
  void operator()(std::string mnemonic, const Signature& signature, Formula formula,
                  AluTrait traits = Plain) const {
    valu_(std::move(mnemonic), signature, std::move(formula), traits).needs("gfx1250-insts");
  }

private:
  OperationAdder valu_;
};

void addBounds(const Cdna5Adder& valu, BoundedSum kind) {
  const std::string bound = kind.takesGreater ? "max" : "min", sign = kind.isSigned ? "_i" : "_u";
  const Formula sum(
      3, [kind](Alu& alu, llvm::ArrayRef<Term> s) { return addAndBound(s[0], s[1], s[2], kind, alu.clamp); });
  valu("v_add_" + bound + sign + "32", B32, sum, Commutes | Saturates);
  valu("v_pk_add_" + bound + sign + "16", B16, sum, Packed | Commutes | Saturates);
  const auto pick = kind.isSigned ? (kind.takesGreater ? smax : smin) : (kind.takesGreater ? umax : umin);
  const Formula ofThree(3, [=](Alu& alu, llvm::ArrayRef<Term> s) {
    const Term result = pick(pick(s[0], s[1]), s[2]);
    return kind.isSigned && alu.clamp ? smax(result, 0) : result;
  });
  valu("v_pk_" + bound + "3" + sign + "16", B16, ofThree, Packed | Symmetric | Saturates);
}

void addIntegers(const Cdna5Adder& valu) {
  for (const bool isSigned : {false, true})
    for (const bool takesGreater : {false, true})
      addBounds(valu, {isSigned, takesGreater});
  valu("v_sat_pk4_i4_i8", {B16, B32}, [](Term a) { return saturateToNibbles(a, true); });
  valu("v_sat_pk4_u4_u8", {B16, B32}, [](Term a) { return saturateToNibbles(a, false); });
  valu("v_perm_pk16_b4_u4", {B64, B32, B32, B64}, lookUpNibbles);
  // Its result has only 96 bits.
  valu("v_perm_pk16_b6_u4", {B128, B32, B64, B64}, lookUpNibbles);
  valu("v_perm_pk16_b8_u4", {B128, B64}, lookUpNibbles);
  valu("v_permlane_idx_gen_b32", B32, addressInGroup, SeesLane);
}

FloatUnit unitForBFloats(const Alu& alu) {
  alu.unmodelledIf(alu.saturatesHalves(), "bf16 arithmetic under FP16_OVFL");
  return bfloatUnit(alu.graph());
}

template <auto Operation, class... Sources>
Float onBFloats(Alu& alu, Sources... sources) {
  return Operation(unitForBFloats(alu), sources...);
}

Float fusedToSingle(Alu& alu, Float a, Float b, Float c) {
  alu.assume("bfloat-functions");
  return fusedMultiplyAdd(alu, a, b, c);
}

Float fusedToBFloat(Alu& alu, Float a, Float b, Float c) {
  return convertFloat(unitForBFloats(alu), fusedToSingle(alu, a, b, c), Format::BFloat);
}

void addBFloats(const Cdna5Adder& valu) {
  constexpr AluTrait symmetric = Packed | Commutes;
  valu("v_pk_add_bf16", BF16, onBFloats<floatSum, Float, Float>, symmetric);
  valu("v_pk_mul_bf16", BF16, onBFloats<floatProduct, Float, Float>, symmetric);
  valu("v_pk_fma_bf16", BF16, onBFloats<fusedMultiplyAdd, Float, Float, Float>, symmetric);
  valu("v_pk_min_num_bf16", BF16, onBFloats<lesserNumber, Float, Float>, symmetric);
  valu("v_pk_max_num_bf16", BF16, onBFloats<greaterNumber, Float, Float>, symmetric);
  constexpr AluTrait mixed = Mixed | MixesBFloats | Commutes | Disputed;
  valu("v_fma_mix_f32_bf16", F32, fusedToSingle, mixed);
  valu("v_fma_mixlo_bf16", {BF16, F32}, fusedToBFloat, mixed);
  valu("v_fma_mixhi_bf16", {BF16, F32}, fusedToBFloat, mixed | WritesHigh);

  using enum MathFunction;
  const std::pair<std::string, MathFunction> functions[] = {
      {"rcp", Rcp},  {"rsq", Rsq},      {"sqrt", Sqrt},   {"exp", Exp2},
      {"log", Log2}, {"sin", SinTurns}, {"cos", CosTurns}};
  for (const auto& [name, function] : functions) {
    const auto compute = [function](Alu& alu, llvm::ArrayRef<Term> s) {
      alu.assume("bfloat-functions");
      return approximate(unitForBFloats(alu), function, {s[0], Format::BFloat}).bits;
    };
    valu("v_" + name + "_bf16", BF16, {1, compute}, Approximate | Disputed);
  }
  valu("v_tanh_bf16", BF16, onBFloats<hyperbolicTangent, Float>, Approximate);
}

template <Format To>
Term stochasticPair(Alu& alu, Term a, Term b, Term seed) {
  alu.assume("stochastic-rounding");
  return packStochastically(a, b, seed, To);
}

void addFloats(const Cdna5Adder& valu) {
  valu("v_tanh_f16", F16, hyperbolicTangent, Approximate);
  valu("v_tanh_f32", F32, hyperbolicTangent, Approximate);
  valu("v_pk_min3_num_f16", F16, nested<lesserNumber>, Packed | Commutes);
  valu("v_pk_max3_num_f16", F16, nested<greaterNumber>, Packed | Commutes);
  valu("v_cvt_sr_pk_f16_f32", {PackedF16, F32, F32, B32}, stochasticPair<Format::Half>, Disputed);
  valu("v_cvt_sr_pk_bf16_f32", {PackedBF16, F32, F32, B32}, stochasticPair<Format::BFloat>, Disputed);
}

} // namespace

void addCdna5Alu(InstructionTable& table) {
  table.beginFamily("More arithmetic of gfx1250");
  const Cdna5Adder valu(table);
  addIntegers(valu);
  addBFloats(valu);
  addFloats(valu);
}

} // namespace wavecheck
