#include "semantics/isa/alu_operation.h"
#include "semantics/isa/families.h"

namespace wavecheck {
namespace {

using enum OperandType;

Float legacyUnfusedMultiplyAdd(Alu& alu, Float a, Float b, Float c) {
  alu.assume("mad-unfused");
  alu.assume("mad-flushes-product");
  return floatSum(alu, legacyProduct(alu, a, b), c);
}

Float lightingProduct(Alu& alu, Float a, Float b, Float c) {
  alu.assume("lighting-zero-product");
  Float lowest = fneg(largestFinite(a));
  return ite(fless(lowest, b) & fless(c.like(0), input(alu, c)), legacyProduct(alu, a, b), lowest);
}

void addArithmetic(const OperationAdder& valu) {
  Formula reversed = Formula(floatDifference).reversed();
  valu("v_add_f16", F16, floatSum, Commutes).since(gfx8);
  valu("v_add_f32", F32, floatSum, Commutes).also("v_dual_add_f32").since(gfx11);
  valu("v_add_f64", F64, floatSum, Commutes).alsoOnCdna5("v_dual_add_f64");
  valu("v_sub_f16", F16, floatDifference).since(gfx8);
  valu("v_sub_f32", F32, floatDifference).also("v_dual_sub_f32").since(gfx11);
  valu("v_subrev_f16", F16, reversed).since(gfx8);
  valu("v_subrev_f32", F32, reversed).also("v_dual_subrev_f32").since(gfx11);
  valu("v_mul_f16", F16, floatProduct, Commutes).since(gfx8);
  valu("v_mul_f32", F32, floatProduct, Commutes).also("v_dual_mul_f32").since(gfx11);
  valu("v_mul_f64", F64, floatProduct, Commutes).alsoOnCdna5("v_dual_mul_f64");
  valu("v_mul_legacy_f32", F32, legacyProduct, Commutes)
      .renamed(gfx11, "v_mul_dx9_zero_f32")
      .also("v_dual_mul_dx9_zero_f32")
      .since(gfx11);
  valu("v_mullit_f32", F32, lightingProduct, Disputed).since(gfx10).also("v_mullit_f32").until(gfx7);
}

void addFused(const OperationAdder& valu) {
  constexpr AluTrait fmac = Commutes | Accumulates;
  valu("v_fma_f16", F16, fusedMultiplyAdd, Commutes | KeepsHalf).since(gfx8);
  valu("v_fma_legacy_f16", F16, fusedMultiplyAdd, Commutes).only(gfx9, gfx9);
  valu("v_fma_f32", F32, fusedMultiplyAdd, Commutes).alsoOnCdna5("v_dual_fma_f32");
  valu("v_fma_f64", F64, fusedMultiplyAdd, Commutes).alsoOnCdna5("v_dual_fma_f64");
  valu("v_fmac_f16", F16, fusedMultiplyAdd, fmac).since(gfx10);
  valu("v_fmac_f32", F32, fusedMultiplyAdd, fmac).needs("dl-insts").also("v_dual_fmac_f32").since(gfx11);
  valu("v_fmac_f64", F64, fusedMultiplyAdd, fmac).needs("fmacf64-inst");
  for (std::string name : {"fmaak", "fmamk"}) {
    valu("v_" + name + "_f16", F16, fusedMultiplyAdd).since(gfx10);
    valu("v_" + name + "_f64", F64, fusedMultiplyAdd).needs("gfx1250-insts");
    valu("v_" + name + "_f32", F32, fusedMultiplyAdd)
        .since(gfx10)
        .also("v_" + name + "_f32")
        .needs("gfx940-insts")
        .also("v_dual_" + name + "_f32")
        .since(gfx11);
  }
  Formula legacy = [](Alu& alu, Float a, Float b, Float c) {
    alu.assume("legacy-fma-adds-zero");
    return legacyFusedMultiplyAdd(alu, a, b, c);
  };
  valu("v_fma_legacy_f32", F32, legacy, Commutes | Disputed)
      .needs("gfx10-3-insts")
      .renamed(gfx11, "v_fma_dx9_zero_f32");
  valu("v_fmac_legacy_f32", F32, legacy, fmac | Disputed)
      .needs("gfx10-3-insts")
      .renamed(gfx11, "v_fmac_dx9_zero_f32")
      .until(gfx11);
}

void addUnfused(const OperationAdder& valu) {
  constexpr AluTrait mad = AlwaysFlushes | Disputed;
  valu("v_mad_f16", F16, multiplyThenAdd, mad | Commutes | KeepsHalf).only(gfx8, gfx9);
  valu("v_mad_legacy_f16", F16, multiplyThenAdd, mad | Commutes).only(gfx9, gfx9);
  valu("v_mac_f16", F16, multiplyThenAdd, mad | Commutes | Accumulates | MayKeepHalf).only(gfx8, gfx9);
  valu("v_madak_f16", F16, multiplyThenAdd, mad | MayKeepHalf).only(gfx8, gfx9);
  valu("v_madmk_f16", F16, multiplyThenAdd, mad | MayKeepHalf).only(gfx8, gfx9);
  valu("v_mad_f32", F32, multiplyThenAdd, mad | Commutes).needs("mad-mac-f32-insts");
  valu("v_mac_f32", F32, multiplyThenAdd, mad | Commutes | Accumulates).needs("mad-mac-f32-insts");
  valu("v_madak_f32", F32, multiplyThenAdd, mad).needs("mad-mac-f32-insts");
  valu("v_madmk_f32", F32, multiplyThenAdd, mad).needs("mad-mac-f32-insts");
  Formula legacy = legacyUnfusedMultiplyAdd;
  valu("v_mad_legacy_f32", F32, legacy, mad | Commutes).needs("mad-mac-f32-insts");
  valu("v_mac_legacy_f32", F32, legacy, mad | Commutes | Accumulates)
      .until(gfx7)
      .also("v_mac_legacy_f32")
      .since(gfx10)
      .needs("mad-mac-f32-insts");
}

Float legacyMaximum(Float a, Float b) {
  constexpr unsigned greaterOrEqual = 3;
  return ite(a.bits.graph().doubt("max-legacy-tie", fless(b, a), fcompare(greaterOrEqual, a, b)), a, b);
}

/// A minimum, maximum or median, which up to GFX8 is taken to keep the denormals that MODE would flush.
Formula ordering(const Formula& formula) {
  return {formula.arity, [compute = formula.compute](Alu& alu, llvm::ArrayRef<Term> sources) {
            const Format format = formatOf(alu.operation().result).value();
            if (alu.generation() < gfx9 && !(alu.keepsInputs(format) & alu.keepsOutputs(format)).isOnes())
              alu.assume("gfx8-min-max-denormals");
            return compute(alu, sources);
          }};
}

void addOrdering(const OperationAdder& valu, OperandType type) {
  std::string f = "_" + suffixOf(type);
  auto addNumberForm = [&](const std::string& name, const Formula& formula, AluTrait traits,
                           Generation first) {
    return &valu("v_" + name + f, type, ordering(formula), traits)
                .since(first)
                .renamed(gfx12, "v_" + name + "_num" + f);
  };
  Definition* min = addNumberForm("min", lesserNumber, Commutes, firstWith(type));
  Definition* max = addNumberForm("max", greaterNumber, Commutes, firstWith(type));
  valu("v_minimum" + f, type, lesserOrNaN, Commutes).since(gfx12);
  valu("v_maximum" + f, type, greaterOrNaN, Commutes).since(gfx12);
  if (type == F64) {
    min->alsoOnCdna5("v_dual_min_num_f64");
    max->alsoOnCdna5("v_dual_max_num_f64");
    return;
  }
  if (type == F32) {
    min->also("v_dual_min_f32").since(gfx11).renamed(gfx12, "v_dual_min_num_f32");
    max->also("v_dual_max_f32").since(gfx11).renamed(gfx12, "v_dual_max_num_f32");
  }
  Generation threeWay = type == F16 ? gfx9 : gfx6;
  addNumberForm("min3", nested<lesserNumber>, Commutes | MayKeepHalf, threeWay);
  addNumberForm("max3", nested<greaterNumber>, Commutes | MayKeepHalf, threeWay);
  addNumberForm("med3", median, Commutes | MayKeepHalf, threeWay);
  addNumberForm("minmax", nested<lesserNumber, greaterNumber>, Commutes, gfx11);
  addNumberForm("maxmin", nested<greaterNumber, lesserNumber>, Commutes, gfx11);
  const TargetFeature threeWayIeee =
      type == F16 ? TargetFeature("minimum3-maximum3-f16") : TargetFeature("minimum3-maximum3-f32");
  valu("v_minimum3" + f, type, nested<lesserOrNaN>, Symmetric).needs(threeWayIeee);
  valu("v_maximum3" + f, type, nested<greaterOrNaN>, Symmetric).needs(threeWayIeee);
  valu("v_minimummaximum" + f, type, nested<lesserOrNaN, greaterOrNaN>, Commutes).since(gfx12);
  valu("v_maximumminimum" + f, type, nested<greaterOrNaN, lesserOrNaN>, Commutes).since(gfx12);
}

void addDecomposition(const OperationAdder& valu, OperandType type) {
  std::string f = "_" + suffixOf(type);
  OperandType integer = type == F16 ? B16 : B32;
  Generation rounds = type == F64 ? gfx7 : firstWith(type);
  valu("v_ceil" + f, type, roundingToIntegral(Rounding::Up)).since(rounds);
  valu("v_floor" + f, type, roundingToIntegral(Rounding::Down)).since(rounds);
  valu("v_trunc" + f, type, roundingToIntegral(Rounding::TowardZero)).since(rounds);
  valu("v_rndne" + f, type, roundingToIntegral(Rounding::NearestEven)).since(rounds);
  valu("v_fract" + f, type, fractionalPart).since(firstWith(type));
  valu("v_frexp_mant" + f, type, significand).since(firstWith(type));
  valu("v_frexp_exp_i" + std::to_string(widthOf(integer)) + f, {integer, type}, [](Alu& alu, Float a) {
    return trunc(binaryExponent(alu, a), widthOf(alu.operation().result));
  }).since(firstWith(type));
  valu("v_ldexp" + f, {type, type, integer}, scaleByPowerOfTwo).since(firstWith(type));
}

template <Float (*Formula)(Float, Float, Float)>
Float cubeCoordinate(Float x, Float y, Float z) {
  const Float chosen = Formula(x, y, z);
  const Term canonical =
      ite(isNaN(chosen), quiet(chosen).bits, ite(isDenormal(chosen), chosen.bits & INT32_MIN, chosen.bits));
  return {chosen.bits.graph().doubt("cube-keeps-bits", chosen.bits, canonical), chosen.format};
}

void addCubeMaps(const OperationAdder& valu) {
  valu("v_cubeid_f32", F32, cubeFace, Disputed);
  valu("v_cubesc_f32", F32, cubeCoordinate<cubeS>, Disputed);
  valu("v_cubetc_f32", F32, cubeCoordinate<cubeT>, Disputed);
  valu("v_cubema_f32", F32, cubeMajorAxis, Disputed);
}

void addDivisionHelpers(const OperationAdder& valu) {
  auto scale = [](Alu& alu, Float source, Float denominator, Float numerator) {
    Flagged scaled = scaleForDivision(alu, source, denominator, numerator);
    alu.flagOut = scaled.flag;
    return scaled.value;
  };
  auto rescale = [](Alu& alu, Float a, Float b, Float c) {
    return multiplyAddAndRescale(alu, a, b, c, alu.flagIn);
  };
  for (OperandType type : {F32, F64}) {
    valu("v_div_scale_" + suffixOf(type), type, scale, WritesFlag | Disputed);
    valu("v_div_fmas_" + suffixOf(type), type, rescale, ReadsFlag | ReadsVcc);
    valu("v_div_fixup_" + suffixOf(type), type, fixUpQuotient);
  }
  valu("v_div_fixup_f16", F16, fixUpQuotient, KeepsHalf).since(gfx8);
  valu("v_div_fixup_legacy_f16", F16, fixUpQuotient).only(gfx9, gfx9);
}

} // namespace

void addVectorFloat(InstructionTable& table) {
  table.beginFamily("Vector float");
  OperationAdder valu(table, AluUnit::Vector);
  addArithmetic(valu);
  addFused(valu);
  addUnfused(valu);
  for (OperandType type : {F16, F32, F64}) {
    addOrdering(valu, type);
    addDecomposition(valu, type);
  }
  valu("v_min_legacy_f32", F32, ordering([](Float a, Float b) { return ite(fless(a, b), a, b); }))
      .until(gfx7);
  valu("v_max_legacy_f32", F32, ordering(legacyMaximum), Disputed).until(gfx7);
  addCubeMaps(valu);
  table.beginFamily("Division helpers");
  addDivisionHelpers(valu);
}

} // namespace wavecheck
