#include "semantics/isa/alu_operation.h"
#include "semantics/isa/families.h"
#include "semantics/isa/integer_rules.h"

namespace wavecheck {
namespace {

using enum OperandType;

Format resultFormat(const Alu& alu) { return formatOf(alu.operation().result).value(); }
unsigned resultWidth(const Alu& alu) { return widthOf(alu.operation().result); }

Float toFloat(Alu& alu, Float a) { return convertFloat(alu, a, resultFormat(alu)); }
Term toSnorm(Float a) { return normalised(a, true); }
Term toUnorm(Float a) { return normalised(a, false); }
Term truncateSigned(Alu& alu, Float a) { return toSigned(a, resultWidth(alu)); }
Term truncateUnsigned(Alu& alu, Float a) { return toUnsigned(a, resultWidth(alu)); }

template <Float (*Convert)(Term, Format, Rounding)>
Float fromInteger(Alu& alu, Term a) {
  Format to = resultFormat(alu);
  return limitOverflow(alu, underRounding(alu.rounding(to), [&](Rounding r) { return Convert(a, to, r); }),
                       {});
}

/// Unlike other conversions, this one saturates a NaN by its sign.
Term floorToSigned(Float original, Float a) {
  Term limit = ite(signBit(original.bits), a.bits.like(INT32_MIN), INT32_MAX);
  return ite(isNaN(original), limit, toSigned(roundToIntegral(a, Rounding::Down), 32));
}

Term nearestSigned(Alu& alu, Float a) {
  Float roundedSum = fadd(a, a.like(0.5));
  Float sumBelow = fadd(a, a.like(0.5), {Rounding::Down});
  return floorToSigned(a, a.withBits(alu.graph().doubt("cvt-nearest-sum", roundedSum.bits, sumBelow.bits)));
}

Term nearestHalf(Alu& alu, Float a) { return convertFloat(alu, a, Format::Half).bits; }

Term nearestBFloat(Alu& alu, Float a) {
  return withNaN(convert(input(alu, a), Format::BFloat), extract(quiet(a).bits, 16, 16)).bits;
}

/// v_pack_b32_f16 is no move: it treats each half as arithmetic would.
Term canonicalHalf(Alu& alu, Float a) {
  return withNaN(output(alu, input(alu, a)), passedNaN(alu, a).bits).bits;
}

/// Converts two sources alike, and puts the first in the low half.
Formula pair(const Formula& each) {
  return {2, [convertOne = each.compute](Alu& alu, llvm::ArrayRef<Term> s) {
            return concat(convertOne(alu, s[1]), convertOne(alu, s[0]));
          }};
}

template <Term (*Saturate)(Term, unsigned)>
Term shiftAndPack(Term a, Term b, Term count) {
  return concat(Saturate(shiftRightSigned(b, count), 8), Saturate(shiftRightSigned(a, count), 8));
}

Term saturateToBytes(Term a) {
  return concat(saturateSignedToUnsigned(extract(a, 16, 16), 8), saturateSignedToUnsigned(trunc(a, 16), 8));
}

void addSingleConversions(const OperationAdder& valu) {
  auto name = [](const std::string& to, const std::string& from) { return "v_cvt_" + to + "_" + from; };
  valu("v_cvt_f16_f32", {F16, F32}, toFloat);
  valu("v_cvt_f32_f16", {F32, F16}, toFloat);
  valu("v_cvt_f32_f64", {F32, F64}, toFloat);
  valu("v_cvt_f64_f32", {F64, F32}, toFloat);
  valu("v_cvt_f32_bf16", {F32, BF16}, [](Term a) { return concat(a, a.like(0)); }).needs("bf16-cvt-insts");
  for (OperandType type : {F16, F32, F64}) {
    OperandType integer = type == F16 ? B16 : B32;
    std::string i = "i" + std::to_string(widthOf(integer));
    std::string u = "u" + std::to_string(widthOf(integer));
    std::string f = suffixOf(type);
    valu(name(f, i), {type, integer}, fromInteger<fromSigned>).since(firstWith(type));
    valu(name(f, u), {type, integer}, fromInteger<fromUnsigned>).since(firstWith(type));
    valu(name(i, f), {integer, type}, truncateSigned).since(firstWith(type));
    valu(name(u, f), {integer, type}, truncateUnsigned).since(firstWith(type));
  }
  for (unsigned byte = 0; byte < 4; ++byte) {
    auto convertByte = [byte](Alu&, llvm::ArrayRef<Term> s) {
      return fromUnsigned(zext(extract(s[0], 8 * byte, 8), 32), Format::Single).bits;
    };
    valu("v_cvt_f32_ubyte" + std::to_string(byte), {F32, B32}, {1, convertByte});
  }
  valu("v_cvt_off_f32_i4", {F32, B32}, [](Term a) {
    Float sixteenths = fromSigned(sext(trunc(a, 4), 32), Format::Single);
    return fmul(sixteenths, sixteenths.like(0.0625));
  });
  valu("v_cvt_flr_i32_f32", {B32, F32}, [](Alu& alu, Float a) {
    return floorToSigned(a, input(alu, a));
  }).renamed(gfx11, "v_cvt_floor_i32_f32");
  valu("v_cvt_rpi_i32_f32", {B32, F32}, nearestSigned, Disputed).renamed(gfx11, "v_cvt_nearest_i32_f32");
  valu("v_cvt_norm_i16_f16", {B16, F16}, toSnorm).since(gfx9);
  valu("v_cvt_norm_u16_f16", {B16, F16}, toUnorm).since(gfx9);
  valu("v_cvt_i32_i16", {B32, B16}, [](Term a) { return sext(a, 32); }).since(gfx11);
  valu("v_cvt_u32_u16", {B32, B16}, [](Term a) { return zext(a, 32); }).since(gfx11);
}

void addPackingConversions(const OperationAdder& valu) {
  valu("v_pack_b32_f16", {PackedF16, F16}, pair(canonicalHalf)).since(gfx9);
  valu("v_cvt_pkrtz_f16_f32", {PackedF16, F32}, pair(halfTowardZero)).renamed(gfx11, "v_cvt_pk_rtz_f16_f32");
  valu("v_cvt_pk_f16_f32", {PackedF16, F32}, pair(nearestHalf)).needs("cvt-pk-f16-f32-inst");
  valu("v_cvt_pk_bf16_f32", {PackedBF16, F32}, pair(nearestBFloat)).needs("bf16-cvt-insts");
  for (OperandType type : {F16, F32}) {
    std::string f = suffixOf(type);
    Generation first = type == F16 ? gfx9 : gfx6;
    valu("v_cvt_pknorm_i16_" + f, {B32, type}, pair(toSnorm))
        .since(first)
        .renamed(gfx11, "v_cvt_pk_norm_i16_" + f);
    valu("v_cvt_pknorm_u16_" + f, {B32, type}, pair(toUnorm))
        .since(first)
        .renamed(gfx11, "v_cvt_pk_norm_u16_" + f);
  }
  valu("v_cvt_pk_i16_f32", {B32, F32}, pair([](Float a) { return toSigned(a, 16); })).since(gfx11);
  valu("v_cvt_pk_u16_f32", {B32, F32}, pair([](Float a) { return toUnsigned(a, 16); })).since(gfx11);
  valu("v_cvt_pk_i16_i32", B32, pair([](Term a) { return saturateSigned(a, 16); }));
  valu("v_cvt_pk_u16_u32", B32, pair([](Term a) { return saturateUnsigned(a, 16); }));
  valu("v_cvt_pk_u8_f32", {B32, F32, B32}, insertByte);
  valu("v_sat_pk_u8_i16", B32, [](Term a) { return zext(saturateToBytes(a), 32); }).only(gfx9, gfx10);
  valu("v_sat_pk_u8_i16", {B16, B32}, saturateToBytes).since(gfx11);
  valu("v_ashr_pk_i8_i32", {B16, B32}, shiftAndPack<saturateSigned>, MayKeepHalf).needs("ashr-pk-insts");
  valu("v_ashr_pk_u8_i32", {B16, B32}, shiftAndPack<saturateSignedToUnsigned>, MayKeepHalf)
      .needs("ashr-pk-insts");
}

void addScalarConversions(const OperationAdder& salu) {
  salu("s_cvt_f16_f32", {F16, F32}, toFloat).needs("salu-float");
  salu("s_cvt_f32_f16", {F32, F16}, toFloat).needs("salu-float");
  salu("s_cvt_hi_f32_f16", {F32, B32}, [](Alu& alu, Term a) {
    return toFloat(alu, {extract(a, 16, 16), Format::Half});
  }).needs("salu-float");
  salu("s_cvt_f32_i32", {F32, B32}, fromInteger<fromSigned>).needs("salu-float");
  salu("s_cvt_f32_u32", {F32, B32}, fromInteger<fromUnsigned>).needs("salu-float");
  salu("s_cvt_i32_f32", {B32, F32}, truncateSigned).needs("salu-float");
  salu("s_cvt_u32_f32", {B32, F32}, truncateUnsigned).needs("salu-float");
  salu("s_cvt_pk_rtz_f16_f32", {PackedF16, F32}, pair(halfTowardZero)).needs("salu-float");
}

} // namespace

void addConversions(InstructionTable& table) {
  table.beginFamily("Conversions");
  addSingleConversions({table, AluUnit::Vector});
  addPackingConversions({table, AluUnit::Vector});
  addScalarConversions({table, AluUnit::Scalar});
}

} // namespace wavecheck
