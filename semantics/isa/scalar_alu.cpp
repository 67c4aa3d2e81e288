#include "semantics/isa/alu_operation.h"
#include "semantics/isa/families.h"
#include "semantics/isa/integer_rules.h"

namespace wavecheck {
namespace {

using enum OperandType;

Term magnitude(Term a) { return ite(signBit(a), -a, a); }

Term lesser(Alu& alu, Term less, Term result) {
  alu.flagOut = less;
  return result;
}

Term greater(Alu& alu, Term (*above)(Term, TermOrNumber), Term a, Term b, Term result) {
  Term strictly = above(a, b);
  alu.flagOut = alu.graph().doubt("s-max-tie", strictly, ~above(b, a));
  return result;
}

void addArithmetic(const OperationAdder& salu) {
  constexpr AluTrait chained = ReadsFlag | WritesFlag;
  salu("s_add_u32", B32, unsignedSum, Commutes | WritesFlag).renamed(gfx12, "s_add_co_u32");
  salu("s_sub_u32", B32, unsignedDifference, WritesFlag).renamed(gfx12, "s_sub_co_u32");
  salu("s_add_i32", B32, signedSum, Commutes | WritesFlag).renamed(gfx12, "s_add_co_i32");
  salu("s_sub_i32", B32, signedDifference, WritesFlag).renamed(gfx12, "s_sub_co_i32");
  salu("s_addc_u32", B32, sumWithCarry, Commutes | chained).renamed(gfx12, "s_add_co_ci_u32");
  salu("s_subb_u32", B32, differenceWithBorrow, chained).renamed(gfx12, "s_sub_co_ci_u32");
  salu("s_add_nc_u64", B64, unsignedSum, Commutes).since(gfx12);
  salu("s_sub_nc_u64", B64, unsignedDifference).since(gfx12);
  salu("s_mul_i32", B32, product, Commutes);
  salu("s_mul_u64", B64, product, Commutes).since(gfx12);
  salu("s_mul_hi_u32", B32, unsignedHighProduct, Commutes).since(gfx9);
  salu("s_mul_hi_i32", B32, signedHighProduct, Commutes).since(gfx9);
  salu("s_abs_i32", B32, magnitude, TestsResult);
  salu("s_absdiff_i32", B32, [](Term a, Term b) { return magnitude(a - b); }, Commutes | TestsResult);
  salu(
      "s_min_i32", B32, [](Alu& alu, Term a, Term b) { return lesser(alu, slt(a, b), smin(a, b)); },
      WritesFlag);
  salu(
      "s_min_u32", B32, [](Alu& alu, Term a, Term b) { return lesser(alu, ult(a, b), umin(a, b)); },
      WritesFlag);
  salu(
      "s_max_i32", B32, [](Alu& alu, Term a, Term b) { return greater(alu, sgt, a, b, smax(a, b)); },
      WritesFlag);
  salu(
      "s_max_u32", B32, [](Alu& alu, Term a, Term b) { return greater(alu, ugt, a, b, umax(a, b)); },
      WritesFlag);
  for (int count = 1; count <= 4; ++count) {
    auto shiftAdd = [count](Alu& alu, llvm::ArrayRef<Term> s) {
      Term shifted = shl(s[0], count);
      alu.flagOut = ne(lshr(s[0], 32 - count), 0) | carry(shifted, s[1], alu.graph().boolean(false));
      return shifted + s[1];
    };
    salu("s_lshl" + std::to_string(count) + "_add_u32", B32, {2, shiftAdd}, WritesFlag).since(gfx9);
  }
}

/// The instructions with a 16-bit immediate.
void addImmediateForms(const OperationAdder& salu) {
  salu("s_movk_i32", {B32, B16}, [](Term k) { return sext(k, 32); });
  salu(
      "s_cmovk_i32", {B32, B16, B32},
      [](Alu& alu, Term k, Term old) { return ite(alu.flagIn, sext(k, 32), old); }, Accumulates | ReadsFlag);
  salu(
      "s_addk_i32", {B32, B16, B32},
      [](Alu& alu, Term k, Term old) { return signedSum(alu, old, sext(k, 32)); }, Accumulates | WritesFlag)
      .renamed(gfx12, "s_addk_co_i32");
  salu("s_mulk_i32", {B32, B16, B32}, [](Term k, Term old) { return old * sext(k, 32); }, Accumulates);
}

Term fieldWidth(Term control) { return zext(extract(control, 16, 7), 32); }

void addBitwise(const OperationAdder& salu, OperandType type) {
  std::string bits = std::to_string(widthOf(type));
  std::string b = "_b" + bits;
  OperandType signedType = type == B64 ? I64 : B32;
  salu("s_mov" + b, type, copy);
  salu(
      "s_cmov" + b, type, [](Alu& alu, Term a, Term old) { return ite(alu.flagIn, a, old); },
      Accumulates | ReadsFlag);
  salu("s_cselect" + b, type, [](Alu& alu, Term x, Term y) { return ite(alu.flagIn, x, y); }, ReadsFlag);
  salu("s_not" + b, type, bitwiseNot, TestsResult);
  salu("s_and" + b, type, bitwiseAnd, Commutes | TestsResult);
  salu("s_or" + b, type, bitwiseOr, Commutes | TestsResult);
  salu("s_xor" + b, type, bitwiseXor, Commutes | TestsResult);
  salu("s_xnor" + b, type, bitwiseXnor, Commutes | TestsResult);
  salu("s_nand" + b, type, [](Term x, Term y) { return ~(x & y); }, Commutes | TestsResult);
  salu("s_nor" + b, type, [](Term x, Term y) { return ~(x | y); }, Commutes | TestsResult);
  salu(
      "s_andn2" + b, type, [](Term x, Term y) { return x & ~y; }, TestsResult)
      .renamed(gfx11, "s_and_not1" + b);
  salu(
      "s_orn2" + b, type, [](Term x, Term y) { return x | ~y; }, TestsResult)
      .renamed(gfx11, "s_or_not1" + b);
  salu("s_lshl" + b, {type, type, B32}, shiftLeft, TestsResult);
  salu("s_lshr" + b, {type, type, B32}, shiftRight, TestsResult);
  salu("s_ashr_i" + bits, {type, signedType, B32}, shiftRightSigned, TestsResult);
  salu(
      "s_bfe_u" + bits, {type, type, B32}, [](Term a, Term c) { return unsignedField(a, c, fieldWidth(c)); },
      TestsResult);
  salu(
      "s_bfe_i" + bits, {type, signedType, B32},
      [](Term a, Term c) { return signedField(a, c, fieldWidth(c)); }, TestsResult);
  salu("s_bfm" + b, {type, B32}, [](Alu& alu, Term width, Term offset) {
    return fieldMask(width, offset, widthOf(alu.operation().result));
  });
  salu("s_brev" + b, type, reverseBits);
  salu(
      "s_bitset0" + b, {type, B32, type}, [](Term i, Term old) { return old & ~shiftLeft(old.like(1), i); },
      Accumulates);
  salu(
      "s_bitset1" + b, {type, B32, type}, [](Term i, Term old) { return old | shiftLeft(old.like(1), i); },
      Accumulates);
  salu("s_wqm" + b, type, wholeQuads, TestsResult);
  salu("s_quadmask" + b, type, anyInQuad, TestsResult);
  salu("s_bcnt0_i32" + b, {B32, type}, [](Term a) { return trunc(popcount(~a), 32); }, TestsResult);
  salu("s_bcnt1_i32" + b, {B32, type}, [](Term a) { return trunc(popcount(a), 32); }, TestsResult);
  salu("s_ff0_i32" + b, {B32, type}, [](Term a) { return firstOneFromBottom(~a); }).until(gfx10);
  salu("s_ff1_i32" + b, {B32, type}, firstOneFromBottom).renamed(gfx11, "s_ctz_i32" + b);
  salu("s_flbit_i32" + b, {B32, type}, firstOneFromTop).renamed(gfx11, "s_clz_i32_u" + bits);
  std::string wide = type == B64 ? "_i64" : "";
  salu("s_flbit_i32" + wide, {B32, signedType}, firstUnlikeSign).renamed(gfx11, "s_cls_i32" + wide);
}

Term low(Term a) { return trunc(a, 16); }
Term high(Term a) { return extract(a, 16, 16); }

void addPacking(const OperationAdder& salu) {
  salu("s_sext_i32_i8", B32, [](Term a) { return sext(trunc(a, 8), 32); });
  salu("s_sext_i32_i16", B32, [](Term a) { return sext(low(a), 32); });
  salu("s_pack_ll_b32_b16", B32, [](Term a, Term b) { return concat(low(b), low(a)); }).since(gfx9);
  salu("s_pack_lh_b32_b16", B32, [](Term a, Term b) { return concat(high(b), low(a)); }).since(gfx9);
  salu("s_pack_hh_b32_b16", B32, [](Term a, Term b) { return concat(high(b), high(a)); }).since(gfx9);
  salu("s_pack_hl_b32_b16", B32, [](Term a, Term b) { return concat(low(b), high(a)); }).since(gfx11);
  salu("s_bitreplicate_b64_b32", {B64, B32}, doubleEachBit).since(gfx9);
}

void addFloat(const OperationAdder& salu, OperandType type) {
  std::string f = "_" + suffixOf(type);
  salu("s_add" + f, type, floatSum, Commutes).needs("salu-float");
  salu("s_sub" + f, type, floatDifference).needs("salu-float");
  salu("s_mul" + f, type, floatProduct, Commutes).needs("salu-float");
  salu("s_fmac" + f, type, fusedMultiplyAdd, Commutes | Accumulates).needs("salu-float");
  salu("s_min" + f, type, lesserNumber, Commutes).needs("salu-float").also("s_min_num" + f).since(gfx12);
  salu("s_max" + f, type, greaterNumber, Commutes).needs("salu-float").also("s_max_num" + f).since(gfx12);
  salu("s_minimum" + f, type, lesserOrNaN, Commutes).since(gfx12);
  salu("s_maximum" + f, type, greaterOrNaN, Commutes).since(gfx12);
  salu("s_ceil" + f, type, roundingToIntegral(Rounding::Up)).needs("salu-float");
  salu("s_floor" + f, type, roundingToIntegral(Rounding::Down)).needs("salu-float");
  salu("s_trunc" + f, type, roundingToIntegral(Rounding::TowardZero)).needs("salu-float");
  salu("s_rndne" + f, type, roundingToIntegral(Rounding::NearestEven)).needs("salu-float");
}

using Combine = Term (*)(Term source, Term exec);

/// Combines a source with EXEC into EXEC, and returns either the old or the new EXEC.
Meaning updateExec(OperandType type, Combine combine, bool returnsOld) {
  return [=](Wave& wave, const Instruction& instruction) {
    expectOperands(wave, instruction, 2);
    allowModifiers(instruction, {});
    Register exec{RegisterFile::Exec, 0, widthOf(type) / 32};
    Term old = wave.get(exec);
    Term fresh = combine(wave.read(instruction.operands[1], type), old);
    wave.set(exec, fresh);
    wave.write(instruction.operands[0], returnsOld ? old : fresh);
    wave.setScc(ne(fresh, 0));
  };
}

void addExecUpdates(InstructionTable& table, OperandType type) {
  std::string bits = std::to_string(widthOf(type));
  auto add = [&](const std::string& name, const std::string& since11, Generation first, Combine combine) {
    std::string suffix = "_b" + bits;
    Definition& definition =
        table.add("s_" + name + suffix, updateExec(type, combine, name.ends_with("saveexec")));
    definition.since(type == B32 ? gfx10 : first);
    if (!since11.empty())
      definition.renamed(gfx11, "s_" + since11 + suffix);
  };
  add("and_saveexec", "", gfx6, bitwiseAnd);
  add("or_saveexec", "", gfx6, bitwiseOr);
  add("xor_saveexec", "", gfx6, bitwiseXor);
  add("xnor_saveexec", "", gfx6, bitwiseXnor);
  add("nand_saveexec", "", gfx6, [](Term a, Term exec) { return ~(a & exec); });
  add("nor_saveexec", "", gfx6, [](Term a, Term exec) { return ~(a | exec); });
  add("andn2_saveexec", "and_not1_saveexec", gfx6, [](Term a, Term exec) { return a & ~exec; });
  add("orn2_saveexec", "or_not1_saveexec", gfx6, [](Term a, Term exec) { return a | ~exec; });
  add("andn1_saveexec", "and_not0_saveexec", gfx9, [](Term a, Term exec) { return ~a & exec; });
  add("orn1_saveexec", "or_not0_saveexec", gfx9, [](Term a, Term exec) { return ~a | exec; });
  add("andn1_wrexec", "and_not0_wrexec", gfx9, [](Term a, Term exec) { return ~a & exec; });
  add("andn2_wrexec", "and_not1_wrexec", gfx9, [](Term a, Term exec) { return a & ~exec; });
}

} // namespace

void addScalarAlu(InstructionTable& table) {
  OperationAdder salu(table, AluUnit::Scalar);
  table.beginFamily("Scalar integer");
  addArithmetic(salu);
  addImmediateForms(salu);
  addPacking(salu);
  for (OperandType type : {B32, B64}) {
    addBitwise(salu, type);
    addExecUpdates(table, type);
  }
  table.beginFamily("Scalar float");
  addFloat(salu, F16);
  addFloat(salu, F32);
  salu("s_fmaak_f32", F32, fusedMultiplyAdd, Commutes).needs("salu-float");
  salu("s_fmamk_f32", F32, fusedMultiplyAdd).needs("salu-float");
}

} // namespace wavecheck
