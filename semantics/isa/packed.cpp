#include "semantics/isa/alu_operation.h"
#include "semantics/isa/families.h"
#include "semantics/isa/integer_rules.h"
#include "support/errors.h"

namespace wavecheck {
namespace {

using enum OperandType;

void addPackedIntegers(const OperationAdder& valu) {
  constexpr AluTrait symmetric = Packed | Commutes;
  valu("v_pk_add_u16", B16, unsignedSum, symmetric | Saturates).since(gfx9);
  valu("v_pk_add_i16", B16, signedSum, symmetric | Saturates).since(gfx9);
  valu("v_pk_sub_u16", B16, unsignedDifference, Packed | Saturates).since(gfx9);
  valu("v_pk_sub_i16", B16, signedDifference, Packed | Saturates).since(gfx9);
  valu("v_pk_mul_lo_u16", B16, product, symmetric).since(gfx9);
  valu("v_pk_mad_u16", B16, unsignedMultiplyAdd, symmetric | Saturates).since(gfx9);
  valu("v_pk_mad_i16", B16, signedMultiplyAdd, symmetric | Saturates).since(gfx9);
  valu("v_pk_min_u16", B16, umin, symmetric).since(gfx9);
  valu("v_pk_max_u16", B16, umax, symmetric).since(gfx9);
  valu("v_pk_min_i16", B16, smin, symmetric).since(gfx9);
  valu("v_pk_max_i16", B16, smax, symmetric).since(gfx9);
  valu("v_pk_lshlrev_b16", B16, Formula(shiftLeft).reversed(), Packed).since(gfx9);
  valu("v_pk_lshrrev_b16", B16, Formula(shiftRight).reversed(), Packed).since(gfx9);
  valu("v_pk_ashrrev_i16", B16, Formula(shiftRightSigned).reversed(), Packed).since(gfx9);
  auto gather = [](Alu& alu, Term a, Term b) {
    return concat(extract(b, 16 * (alu.ownModifier & 2), 32), extract(a, 32 * (alu.ownModifier & 1), 32));
  };
  valu("v_pk_mov_b32", {B64, PackedF32}, gather, Plain, "op_sel").needs("gfx90a-insts");
}

void addPackedFloats(const OperationAdder& valu) {
  constexpr AluTrait symmetric = Packed | Commutes;
  valu("v_pk_add_f16", F16, floatSum, symmetric).since(gfx9);
  valu("v_pk_mul_f16", F16, floatProduct, symmetric).since(gfx9);
  valu("v_pk_fma_f16", F16, fusedMultiplyAdd, symmetric).since(gfx9);
  valu("v_pk_fmac_f16", F16, fusedMultiplyAdd, symmetric | Accumulates)
      .since(gfx10)
      .also("v_pk_fmac_f16")
      .needs("pk-fmac-f16-inst");
  valu("v_pk_min_f16", F16, lesserNumber, symmetric).since(gfx9).renamed(gfx12, "v_pk_min_num_f16");
  valu("v_pk_max_f16", F16, greaterNumber, symmetric).since(gfx9).renamed(gfx12, "v_pk_max_num_f16");
  valu("v_pk_minimum_f16", F16, lesserOrNaN, symmetric).since(gfx12);
  valu("v_pk_maximum_f16", F16, greaterOrNaN, symmetric).since(gfx12);
  valu("v_pk_minimum3_f16", F16, nested<lesserOrNaN>, symmetric).needs("minimum3-maximum3-pkf16");
  valu("v_pk_maximum3_f16", F16, nested<greaterOrNaN>, symmetric).needs("minimum3-maximum3-pkf16");
  valu("v_pk_add_f32", F32, floatSum, symmetric).needs("packed-fp32-ops");
  valu("v_pk_mul_f32", F32, floatProduct, symmetric).needs("packed-fp32-ops");
  valu("v_pk_fma_f32", F32, fusedMultiplyAdd, symmetric).needs("packed-fp32-ops");
}

Float unfusedToHalf(Alu& alu, Float a, Float b, Float c) {
  Float single = multiplyThenAdd(alu, a, b, c);
  Float flushed = convertFloat(alu, single, Format::Half);
  Float kept = underRounding(alu.rounding(Format::Half),
                             [&](Rounding r) { return convert(single, Format::Half, {r}); });
  return flushed.withBits(
      alu.graph().doubt("mixed-half-denormals", flushed.bits, withNaN(kept, flushed.bits).bits));
}

/// Captures show that an f32 step, if there is one, rounds in the f16 direction. Going through f64 stands for
/// the other reading, a single rounding, which it equals whenever the sources are halves.
Float fusedToHalf(Alu& alu, Float a, Float b, Float c) {
  auto through = [&](Format step) {
    auto widen = [&](Float x) { return step == x.format ? input(alu, x) : convert(input(alu, x), step); };
    return rounded(alu, Format::Half, [&](FloatMode mode) {
      return convert(fma(widen(a), widen(b), widen(c), {mode.rounding}), Format::Half, mode);
    });
  };
  Float result = through(Format::Single);
  result.bits = alu.graph().doubt("mix-rounds-twice", result.bits, through(Format::Double).bits);
  Term nan = convertedNaN(a.withBits(multiplyAddNaN(alu, a, b, c)), Format::Half);
  return withNaN(limitOverflow(alu, result, {a, b, c}), quiet(result.withBits(nan)).bits);
}

void addMixed(const OperationAdder& valu) {
  constexpr AluTrait mad = Mixed | Commutes | AlwaysFlushes | Disputed;
  constexpr AluTrait toHalf = Mixed | Commutes | Disputed;
  valu("v_mad_mix_f32", F32, multiplyThenAdd, mad).needs("mad-mix-insts");
  valu("v_mad_mixlo_f16", {F16, F32}, unfusedToHalf, mad | KeepsHalf).needs("mad-mix-insts");
  valu("v_mad_mixhi_f16", {F16, F32}, unfusedToHalf, mad | WritesHigh).needs("mad-mix-insts");
  valu("v_fma_mix_f32", F32, fusedMultiplyAdd, Mixed | Commutes).needs("fma-mix-insts");
  valu("v_fma_mixlo_f16", {F16, F32}, fusedToHalf, toHalf | KeepsHalf).needs("fma-mix-insts");
  valu("v_fma_mixhi_f16", {F16, F32}, fusedToHalf, toHalf | WritesHigh).needs("fma-mix-insts");
}

enum class Signs { Unsigned, Signed, ByNegLo };

Formula integerDot(unsigned pieceWidth, Signs signs) {
  return {
      3, [=](Alu& alu, llvm::ArrayRef<Term> s) {
        if (alu.ownModifier > 3)
          throw Unsupported("modifier neg_lo on the addend of an integer dot product");
        uint32_t signedSources = signs == Signs::ByNegLo ? alu.ownModifier : signs == Signs::Signed ? 3 : 0;
        return dotProduct(s[0], s[1], s[2],
                          {pieceWidth, (signedSources & 1) != 0, (signedSources & 2) != 0,
                           signs != Signs::Unsigned, alu.clamp});
      }};
}

Float floatDot(Alu& alu, Term a, Term b, Float addend) {
  Flagged dot =
      floatDotProduct(a, b, alu.operation().sources[0] == PackedF16 ? Format::Half : Format::BFloat, addend);
  alu.unmodelledIf(dot.flag, "a float dot product that is not exact");
  return dot.value;
}

void addDotProducts(const OperationAdder& valu) {
  constexpr AluTrait dot = Dot | Commutes | Saturates;
  constexpr AluTrait accumulating = Dot | Commutes | Accumulates;
  Signature ofWords{B32, PackedB16, PackedB16, B32};
  valu("v_dot2_u32_u16", ofWords, integerDot(16, Signs::Unsigned), dot).needs("dot2-insts");
  valu("v_dot2_i32_i16", ofWords, integerDot(16, Signs::Signed), dot).needs("dot2-insts");
  valu("v_dot4_u32_u8", B32, integerDot(8, Signs::Unsigned), dot).needs("dot7-insts");
  valu("v_dot8_u32_u4", B32, integerDot(4, Signs::Unsigned), dot).needs("dot7-insts");
  valu("v_dot4_i32_i8", B32, integerDot(8, Signs::Signed), dot).needs("dot1-insts");
  valu("v_dot8_i32_i4", B32, integerDot(4, Signs::Signed), dot).needs("dot1-insts");
  valu("v_dot4_i32_iu8", B32, integerDot(8, Signs::ByNegLo), Dot | Saturates, "neg_lo").needs("dot8-insts");
  valu("v_dot8_i32_iu4", B32, integerDot(4, Signs::ByNegLo), Dot | Saturates, "neg_lo").needs("dot8-insts");
  valu("v_dot2c_i32_i16", ofWords, integerDot(16, Signs::Signed), accumulating).needs("dot4-insts");
  valu("v_dot4c_i32_i8", B32, integerDot(8, Signs::Signed), accumulating).needs("dot6-insts");
  valu("v_dot8c_i32_i4", B32, integerDot(4, Signs::Signed), accumulating).needs("dot3-insts");

  Signature ofHalves{F32, PackedF16, PackedF16, F32};
  Signature ofBFloats{F32, PackedBF16, PackedBF16, F32};
  valu("v_dot2_f32_f16", ofHalves, floatDot, Dot | Approximate).needs("dot10-insts");
  valu("v_dot2_f32_bf16", ofBFloats, floatDot, Dot | Approximate).needs("dot12-insts");
  valu("v_dot2c_f32_bf16", ofBFloats, floatDot, accumulating | Approximate).needs("dot13-insts");
  valu("v_dot2c_f32_f16", ofHalves, floatDot, accumulating | Approximate)
      .needs("dot5-insts")
      .renamed(gfx11, "v_dot2acc_f32_f16")
      .until(gfx11)
      .also("v_dual_dot2acc_f32_f16")
      .since(gfx11)
      .droppedWith("gfx1250-insts");
  valu("v_dot2_f16_f16", {F16, PackedF16, PackedF16, F16}, floatDot, Dot | Approximate).needs("dot9-insts");
  valu("v_dot2_bf16_bf16", {BF16, PackedBF16, PackedBF16, BF16}, floatDot, Dot | Approximate)
      .needs("dot9-insts");
}

} // namespace

void addPacked(InstructionTable& table) {
  OperationAdder valu(table, AluUnit::Vector);
  table.beginFamily("Packed and mixed precision");
  addPackedIntegers(valu);
  addPackedFloats(valu);
  addMixed(valu);
  table.beginFamily("Dot products");
  addDotProducts(valu);
}

} // namespace wavecheck
