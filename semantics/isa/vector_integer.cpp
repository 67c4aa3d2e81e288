#include "semantics/isa/families.h"
#include "semantics/isa/integer_rules.h"

namespace wavecheck {
namespace {

using enum OperandType;

Term select(Alu& alu, Term otherwise, Term then) { return ite(alu.flagIn, then, otherwise); }

void swapRegisters(Wave& wave, const Instruction& instruction) {
  expectOperands(wave, instruction, 2);
  allowModifiers(instruction, {});
  OperandType type = instruction.mnemonic.ends_with("16") ? B16 : B32;
  Term first = wave.read(instruction.operands[0], type);
  wave.write(instruction.operands[0], wave.read(instruction.operands[1], type));
  wave.write(instruction.operands[1], first);
}

void addMoves(InstructionTable& table, const OperationAdder& valu) {
  valu("v_mov_b32", B32, copy, TakesSign).also("v_dual_mov_b32").since(gfx11);
  valu("v_mov_b16", B16, copy, TakesSign).since(gfx11);
  valu("v_mov_b64", B64, copy).needs("gfx940-insts").alsoOnCdna5();
  valu("v_accvgpr_read_b32", B32, copy).needs("mai-insts").also("v_accvgpr_read").needs("mai-insts");
  valu("v_accvgpr_write_b32", B32, copy).needs("mai-insts").also("v_accvgpr_write").needs("mai-insts");
  valu("v_accvgpr_mov_b32", B32, copy).needs("gfx90a-insts");
  valu("v_cndmask_b32", B32, select, ReadsFlag | TakesSign).also("v_dual_cndmask_b32").since(gfx11);
  valu("v_cndmask_b16", B16, select, ReadsFlag | TakesSign).since(gfx11);
  table.add("v_swap_b32", swapRegisters).since(gfx9);
  table.add("v_swap_b16", swapRegisters).since(gfx11);
}

/// Carries and their names have changed with almost every generation.
void addSums(const OperationAdder& valu) {
  auto addFamily = [&](const std::string& name, const std::string& chained, const Formula& plain,
                       const Formula& withCarry, AluTrait traits) {
    valu("v_" + name + "_i32", B32, plain, traits | WritesFlag)
        .renamed(gfx8, "v_" + name + "_u32")
        .renamed(gfx9, "v_" + name + "_co_u32");
    valu("v_" + chained + "_u32", B32, withCarry, traits | ReadsFlag | WritesFlag)
        .renamed(gfx9, "v_" + chained + "_co_u32")
        .renamed(gfx10, "v_" + name + "_co_ci_u32");
    Definition& noCarry =
        valu("v_" + name + "_u32", B32, plain, traits).since(gfx9).renamed(gfx10, "v_" + name + "_nc_u32");
    if (name == "add")
      noCarry.also("v_dual_add_nc_u32").since(gfx11);
    if (name == "sub")
      noCarry.alsoOnCdna5("v_dual_sub_nc_u32");
  };
  addFamily("add", "addc", unsignedSum, sumWithCarry, Commutes | Saturates);
  addFamily("sub", "subb", unsignedDifference, differenceWithBorrow, Saturates);
  addFamily("subrev", "subbrev", Formula(unsignedDifference).reversed(),
            Formula(differenceWithBorrow).reversed(), Saturates);
  valu("v_add_i32", B32, signedSum, Commutes | Saturates).since(gfx9).renamed(gfx10, "v_add_nc_i32");
  valu("v_sub_i32", B32, signedDifference, Saturates).since(gfx9).renamed(gfx10, "v_sub_nc_i32");
  valu("v_add_u16", B16, unsignedSum, Commutes | Saturates).since(gfx8).renamed(gfx10, "v_add_nc_u16");
  valu("v_sub_u16", B16, unsignedDifference, Saturates).since(gfx8).renamed(gfx10, "v_sub_nc_u16");
  valu("v_subrev_u16", B16, Formula(unsignedDifference).reversed(), Saturates).only(gfx8, gfx9);
  valu("v_add_i16", B16, signedSum, Commutes | Saturates | MayKeepHalf)
      .since(gfx9)
      .renamed(gfx10, "v_add_nc_i16");
  valu("v_sub_i16", B16, signedDifference, Saturates | MayKeepHalf)
      .since(gfx9)
      .renamed(gfx10, "v_sub_nc_i16");
  valu("v_add3_u32", B32, [](Term a, Term b, Term c) { return a + b + c; }, Symmetric).since(gfx9);
  valu("v_xad_u32", B32, [](Term a, Term b, Term c) { return (a ^ b) + c; }, Commutes).since(gfx9);
  valu("v_lshl_add_u32", B32, [](Term a, Term n, Term c) { return shiftLeft(a, n) + c; }).since(gfx9);
  valu(
      "v_add_lshl_u32", B32, [](Term a, Term b, Term n) { return shiftLeft(a + b, n); }, Commutes)
      .since(gfx9);
  valu("v_lshl_add_u64", {B64, B64, B32, B64},
       [](Term a, Term n, Term c) { return shl(a, ite(ugt(n & 7, 4), 0, n & 7)) + c; })
      .needs("gfx940-insts")
      .alsoOnCdna5();
  valu("v_add_nc_u64", B64, unsignedSum, Commutes | Saturates).needs("gfx1250-insts");
  valu("v_sub_nc_u64", B64, unsignedDifference, Saturates).needs("gfx1250-insts");
}

Term low24(Term a) { return trunc(a, 24); }

Term unsignedMad24(Alu& alu, Term a, Term b, Term c) {
  return unsignedMultiplyAdd(alu, low24(a), low24(b), c);
}
Term signedMad24(Alu& alu, Term a, Term b, Term c) { return signedMultiplyAdd(alu, low24(a), low24(b), c); }

Term unsignedMad64(Alu& alu, Term a, Term b, Term c) {
  return unsignedSum(alu, zext(a, 64) * zext(b, 64), c);
}

/// The flag is bit 64 of the exact result, which is its sign.
Term signedMad64(Alu& alu, Term a, Term b, Term c) {
  Term wide = sext(a, 64) * sext(b, 64);
  Term result = signedSum(alu, wide, c);
  alu.flagOut = alu.flagOut ^ signBit(wide + c);
  return result;
}

void addProducts(const OperationAdder& valu) {
  constexpr AluTrait mad = Commutes | Saturates;
  valu("v_mul_lo_u32", B32, product, Commutes).also("v_mul_lo_i32").until(gfx10);
  valu("v_mul_lo_u16", B16, product, Commutes).since(gfx8);
  valu("v_mul_hi_u32", B32, unsignedHighProduct, Commutes);
  valu("v_mul_hi_i32", B32, signedHighProduct, Commutes);
  valu(
      "v_mul_u32_u24", B32, [](Alu& alu, Term a, Term b) { return unsignedMad24(alu, a, b, a.like(0)); },
      mad);
  valu("v_mul_i32_i24", B32, [](Alu& alu, Term a, Term b) { return signedMad24(alu, a, b, a.like(0)); }, mad);
  valu(
      "v_mul_hi_u32_u24", B32, [](Term a, Term b) { return unsignedHighProduct(low24(a), low24(b)); },
      Commutes);
  valu(
      "v_mul_hi_i32_i24", B32, [](Term a, Term b) { return signedHighProduct(low24(a), low24(b)); },
      Commutes);
  valu("v_mad_u32_u24", B32, unsignedMad24, mad);
  valu("v_mad_i32_i24", B32, signedMad24, mad);
  valu("v_mad_u16", B16, unsignedMultiplyAdd, mad | KeepsHalf).since(gfx8);
  valu("v_mad_i16", B16, signedMultiplyAdd, mad | KeepsHalf).since(gfx8);
  valu("v_mad_legacy_u16", B16, unsignedMultiplyAdd, mad).only(gfx9, gfx9);
  valu("v_mad_legacy_i16", B16, signedMultiplyAdd, mad).only(gfx9, gfx9);
  valu("v_mad_u32_u16", {B32, B16, B16, B32}, unsignedMultiplyAdd, mad).since(gfx9);
  valu("v_mad_i32_i16", {B32, B16, B16, B32}, signedMultiplyAdd, mad).since(gfx9);
  valu("v_mad_u64_u32", {B64, B32, B32, B64}, unsignedMad64, mad | WritesFlag)
      .since(gfx7)
      .renamed(gfx12, "v_mad_co_u64_u32");
  valu("v_mad_i64_i32", {B64, B32, B32, I64}, signedMad64, mad | WritesFlag)
      .since(gfx7)
      .renamed(gfx12, "v_mad_co_i64_i32");
  valu("v_mul_u64", B64, product, Commutes).needs("gfx1250-insts");
  valu("v_mad_u32", B32, [](Term a, Term b, Term c) { return a * b + c; }, Commutes).needs("gfx1250-insts");
  valu("v_mad_nc_u64_u32", {B64, B32, B32, B64}, unsignedMad64, mad).needs("gfx1250-insts");
  const auto withoutFlag = [](Alu& alu, Term a, Term b, Term c) {
    return signedSum(alu, sext(a, 64) * sext(b, 64), c);
  };
  valu("v_mad_nc_i64_i32", {B64, B32, B32, I64}, withoutFlag, mad).needs("gfx1250-insts");
}

using Extreme = Term (*)(Term, TermOrNumber);

Formula nested(Extreme inner, Extreme outer) {
  return {3, [=](Alu&, llvm::ArrayRef<Term> s) { return outer(inner(s[0], s[1]), s[2]); }};
}

void addOrdering(const OperationAdder& valu, const std::string& sign, Extreme min, Extreme max) {
  Formula median(
      3, [=](Alu&, llvm::ArrayRef<Term> s) { return max(min(s[0], s[1]), min(max(s[0], s[1]), s[2])); });
  for (OperandType type : {B16, B32}) {
    std::string suffix = sign + std::to_string(widthOf(type));
    Generation threeWay = type == B16 ? gfx9 : gfx6;
    Definition& least = valu("v_min" + suffix, type, min, Commutes).since(firstWith(type));
    Definition& greatest = valu("v_max" + suffix, type, max, Commutes).since(firstWith(type));
    if (suffix == "_i32") {
      least.alsoOnCdna5("v_dual_min_i32");
      greatest.alsoOnCdna5("v_dual_max_i32");
    }
    valu("v_min3" + suffix, type, nested(min, min), Symmetric | MayKeepHalf).since(threeWay);
    valu("v_max3" + suffix, type, nested(max, max), Symmetric | MayKeepHalf).since(threeWay);
    valu("v_med3" + suffix, type, median, Symmetric | MayKeepHalf).since(threeWay);
  }
  valu("v_min" + sign + "64", sign == "_i" ? I64 : B64, min, Commutes).needs("gfx1250-insts");
  valu("v_max" + sign + "64", sign == "_i" ? I64 : B64, max, Commutes).needs("gfx1250-insts");
  valu("v_minmax" + sign + "32", B32, nested(min, max), Commutes).since(gfx11);
  valu("v_maxmin" + sign + "32", B32, nested(max, min), Commutes).since(gfx11);
}

Term threeInputLogic(Alu& alu, Term a, Term b, Term c) { return lookUpBits(alu.ownModifier, {a, b, c}, a); }

void addLogic(const OperationAdder& valu) {
  valu("v_not_b32", B32, bitwiseNot);
  valu("v_and_b32", B32, bitwiseAnd, Commutes).also("v_dual_and_b32").since(gfx11);
  valu("v_or_b32", B32, bitwiseOr, Commutes);
  valu("v_xor_b32", B32, bitwiseXor, Commutes);
  valu("v_xnor_b32", B32, bitwiseXnor, Commutes)
      .since(gfx10)
      .also("v_xnor_b32")
      .until(gfx9)
      .needs("dl-insts");
  valu("v_not_b16", B16, bitwiseNot).since(gfx11);
  valu("v_and_b16", B16, bitwiseAnd, Commutes).since(gfx11);
  valu("v_or_b16", B16, bitwiseOr, Commutes).since(gfx11);
  valu("v_xor_b16", B16, bitwiseXor, Commutes).since(gfx11);
  valu("v_or3_b32", B32, [](Term a, Term b, Term c) { return a | b | c; }, Symmetric).since(gfx9);
  valu("v_xor3_b32", B32, [](Term a, Term b, Term c) { return a ^ b ^ c; }, Symmetric).since(gfx10);
  valu("v_and_or_b32", B32, [](Term a, Term b, Term c) { return (a & b) | c; }, Commutes).since(gfx9);
  valu("v_bfi_b32", B32, [](Term mask, Term set, Term clear) { return (mask & set) | (~mask & clear); });
  valu("v_bitop3_b32", B32, threeInputLogic, Plain, "bitop3").needs("bitop3-insts");
  const auto twoInputLogic = [](Alu& alu, Term a, Term b) { return threeInputLogic(alu, a, b, a.like(0)); };
  valu("v_dual_bitop2_b32", B32, twoInputLogic, Plain, "bitop3").needs("gfx1250-insts");
  valu("v_bitop3_b16", B16, threeInputLogic, MayKeepHalf, "bitop3").needs("bitop3-insts");
}

void addShifts(const OperationAdder& valu) {
  auto addShift = [&](const std::string& name, const std::string& sign, const Formula& shift) {
    OperandType wide = sign == "_i" ? I64 : B64;
    valu(name + sign + "32", B32, shift).until(gfx7);
    valu(name + sign + "64", {B64, wide, B32}, shift).until(gfx7);
    valu(name + "rev" + sign + "16", B16, shift.reversed()).since(gfx8);
    valu(name + "rev" + sign + "64", {B64, B32, wide}, shift.reversed()).since(gfx8);
    return &valu(name + "rev" + sign + "32", B32, shift.reversed());
  };
  addShift("v_lshl", "_b", shiftLeft)->also("v_dual_lshlrev_b32").since(gfx11);
  addShift("v_lshr", "_b", shiftRight)->alsoOnCdna5("v_dual_lshrrev_b32");
  addShift("v_ashr", "_i", shiftRightSigned)->alsoOnCdna5("v_dual_ashrrev_i32");
  valu("v_lshl_or_b32", B32, [](Term a, Term n, Term c) { return shiftLeft(a, n) | c; }).since(gfx9);
  valu("v_alignbit_b32", {B32, B32, B32, B16},
       [](Term a, Term b, Term n) { return trunc(lshr(concat(a, b), n & 31), 32); });
  valu("v_alignbyte_b32", {B32, B32, B32, B16},
       [](Term a, Term b, Term n) { return trunc(lshr(concat(a, b), shl(n & 3, 3)), 32); });
}

void addFields(const OperationAdder& valu) {
  valu("v_bfe_u32", B32,
       [](Term a, Term offset, Term width) { return unsignedField(a, offset, width & 31); });
  valu("v_bfe_i32", B32, [](Term a, Term offset, Term width) { return signedField(a, offset, width & 31); });
  valu("v_bfm_b32", B32, [](Term width, Term offset) { return fieldMask(width, offset, 32); });
  valu("v_perm_b32", B32, permute).since(gfx8);
  valu("v_bfrev_b32", B32, reverseBits);
  valu("v_bcnt_u32_b32", B32, [](Term a, Term b) { return popcount(a) + b; });
  valu("v_mbcnt_lo_u32_b32", B32, [](Term mask, Term b) { return countBelowLane(mask, 0) + b; }, SeesLane);
  valu("v_mbcnt_hi_u32_b32", B32, [](Term mask, Term b) { return countBelowLane(mask, 1) + b; }, SeesLane);
  valu("v_ffbh_u32", B32, firstOneFromTop).renamed(gfx11, "v_clz_i32_u32");
  valu("v_ffbl_b32", B32, firstOneFromBottom).renamed(gfx11, "v_ctz_i32_b32");
  valu("v_ffbh_i32", B32, firstUnlikeSign).renamed(gfx11, "v_cls_i32");
}

void addPixelArithmetic(const OperationAdder& valu) {
  constexpr AluTrait sad = Commutes | Saturates;
  valu("v_lerp_u8", B32, averageBytes, Commutes);
  valu(
      "v_sad_u8", B32,
      [](Alu& alu, Term a, Term b, Term c) { return unsignedSum(alu, distances(a, b, 8), c); }, sad);
  valu(
      "v_sad_hi_u8", B32,
      [](Alu& alu, Term a, Term b, Term c) { return unsignedSum(alu, shl(distances(a, b, 8), 16), c); }, sad);
  valu(
      "v_sad_u16", B32,
      [](Alu& alu, Term a, Term b, Term c) { return unsignedSum(alu, distances(a, b, 16), c); }, sad);
  valu(
      "v_sad_u32", B32, [](Alu& alu, Term a, Term b, Term c) { return unsignedSum(alu, distance(a, b), c); },
      sad);
  valu(
      "v_msad_u8", B32,
      [](Alu& alu, Term a, Term b, Term c) { return unsignedSum(alu, distances(a, b, 8, true), c); },
      Saturates);
  auto plain = [](Alu& alu, Term a, Term b, Term c) { return slidingDistances(a, b, c, false, alu.clamp); };
  auto masked = [](Alu& alu, Term a, Term b, Term c) { return slidingDistances(a, b, c, true, alu.clamp); };
  valu("v_qsad_pk_u16_u8", {B64, B64, B32, B64}, plain, Saturates).since(gfx7);
  valu("v_mqsad_pk_u16_u8", {B64, B64, B32, B64}, masked, Saturates);
  valu("v_mqsad_u32_u8", {B128, B64, B32, B128}, masked, Saturates).since(gfx7);
}

} // namespace

void addVectorInteger(InstructionTable& table) {
  table.beginFamily("Vector integer");
  OperationAdder valu(table, AluUnit::Vector);
  addMoves(table, valu);
  addSums(valu);
  addProducts(valu);
  addOrdering(valu, "_u", umin, umax);
  addOrdering(valu, "_i", smin, smax);
  addLogic(valu);
  addShifts(valu);
  addFields(valu);
  addPixelArithmetic(valu);
}

} // namespace wavecheck
