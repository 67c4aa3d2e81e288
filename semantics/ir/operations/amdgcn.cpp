#include "codegen/target/cdna5.h"
#include "semantics/ir/float_rules.h"
#include "semantics/ir/operation.h"
#include "semantics/state/cdna5_formulas.h"
#include "semantics/state/float_formulas.h"
#include "semantics/state/integer_formulas.h"
#include "support/errors.h"

// Intrinsics that mean what one arithmetic instruction does, but for IR's freedom in the choice of a NaN.

namespace wavecheck::ir {
namespace {

FloatUnit unitOf(const Site& s) { return floatUnitOf(s.context); }

/// The first `count` operands are the floats.
Term finish(Site& s, Float result, size_t count) {
  std::vector<Float> operands;
  operands.reserve(count);
  for (size_t index = 0; index < count; ++index)
    operands.push_back(s.raw(index));
  return withAnyNaN(result, operands).bits;
}

template <Float (*Formula)(const FloatUnit&, Float)>
Term unary(Site& s) {
  return finish(s, Formula(unitOf(s), s.raw(0)), 1);
}

template <Float (*Formula)(const FloatUnit&, Float, Float, Float)>
Term ternary(Site& s) {
  return finish(s, Formula(unitOf(s), s.raw(0), s.raw(1), s.raw(2)), 3);
}

template <Float (*Formula)(Float, Float, Float)>
Term cube(Site& s) {
  return finish(s, Formula(s.raw(0), s.raw(1), s.raw(2)), 3);
}

Float approximated(const Site& s, MathFunction function, Float a) {
  if (a.format == Format::BFloat && !isCdna5(s.context.target))
    throw Unsupported("approximate function of bfloat");
  if (a.format == Format::BFloat)
    return approximate(bfloatUnit(s.context.graph), function, a);
  const bool flushes = a.format == Format::Single && function <= MathFunction::Log2;
  return approximate(flushes ? unitOf(s).alwaysFlushing() : unitOf(s), function, a);
}

Term tangent(Site& s) {
  return finish(
      s, hyperbolicTangent(s.format() == Format::BFloat ? bfloatUnit(s.context.graph) : unitOf(s), s.raw(0)),
      1);
}

/// The variant's low bit says whether it is signed, and the next whether it takes the greater.
Term boundedSum(Site& s) {
  const unsigned kind = s.operation.variant;
  return addAndBound(s[0], s[1], s[2], {(kind & 1) != 0, (kind & 2) != 0}, s.operation.immediate(3) != 0);
}

Term stochasticPair(Site& s) {
  s.context.effects.assume("stochastic-rounding");
  return packStochastically(s[0], s[1], s[2], Format(s.operation.variant));
}

void addCdna5Arithmetic(OperationTable& table) {
  const std::string prefix = "llvm.amdgcn.";
  table.each(prefix + "tanh", tangent);
  for (unsigned kind = 0; kind < 4; ++kind) {
    const char *bound = (kind & 2) != 0 ? "add.max." : "add.min.", *sign = (kind & 1) != 0 ? "i" : "u";
    table.each(prefix + bound + sign + "32", boundedSum, kind);
    table.each(prefix + "pk." + bound + sign + "16", boundedSum, kind);
  }
  table.each(prefix + "sat.pk4.i4.i8", [](Site& s) { return saturateToNibbles(s[0], true); });
  table.each(prefix + "sat.pk4.u4.u8", [](Site& s) { return saturateToNibbles(s[0], false); });
  for (const char* name : {"perm.pk16.b4.u4", "perm.pk16.b6.u4", "perm.pk16.b8.u4"})
    table.packed(prefix + name, [](Site& s) { return lookUpNibbles(s[0], s[1], s[2]); });
  table.packed(prefix + "cvt.sr.pk.f16.f32", stochasticPair, unsigned(Format::Half));
  table.packed(prefix + "cvt.sr.pk.bf16.f32", stochasticPair, unsigned(Format::BFloat));
}

Term approximation(Site& s) {
  const auto function = MathFunction(s.operation.variant);
  Float result = approximated(s, function, s.raw(0));
  // The sign of the zero at a whole or half turn is not documented.
  if (function == MathFunction::SinTurns || function == MathFunction::CosTurns)
    result = ite(isZero(s.raw(0)), result, withLooseZero(result, {.noSignedZeros = true}));
  const Origin* root = s.element(0).origin;
  if (function == MathFunction::Rcp && s.flags.contract && root && root->kind == Origin::Kind::Root)
    result = either(result, approximated(s, MathFunction::Rsq, root->a));
  if (function == MathFunction::Sqrt && s.flags.contract)
    s.origin = s.context.remember({Origin::Kind::Root, s.raw(0)});
  return unlessRewritten(s.context, s.raw(0).withBits(finish(s, result, 1)), s.flags.approximate).bits;
}

/// An infinite result becomes the largest finite one, or zero.
template <bool BecomesZero>
Term finiteApproximation(Site& s) {
  const Float result = approximated(s, MathFunction(s.operation.variant), s.raw(0));
  const Float finite = copySign(BecomesZero ? result.like(0) : largestFinite(result), signBit(result.bits));
  const Term bits = finish(s, ite(isInfinite(result), finite, result), 1);
  // Where there is no instruction, the backend clamps with min and max, which drop a NaN.
  if (BecomesZero || s.context.target.generation < gfx8)
    return bits;
  return ite(isNaN(result), either(largestFinite(result), result.withBits(bits)).bits, bits);
}

/// The divisor is scaled so that its reciprocal is not flushed.
Term fastDivision(Site& s) {
  const FloatUnit unit = unitOf(s);
  const Float divisor = s.raw(1);
  const Float scale = ite(fless(divisor.like(0x1p96), fabs(divisor)), divisor.like(0x1p-32), divisor.like(1));
  const Float reciprocal = approximated(s, MathFunction::Rcp, floatProduct(unit, divisor, scale));
  return finish(s, floatProduct(unit, scale, floatProduct(unit, s.raw(0), reciprocal)), 2);
}

Term divisionScale(Site& s) {
  const Flagged scaled =
      scaleForDivision(unitOf(s), s.raw(s.operation.immediate(2) != 0 ? 0 : 1), s.raw(1), s.raw(0));
  s.second = scaled.flag;
  return finish(s, scaled.value, 2);
}

/// A signalling NaN may count as a quiet one.
Term floatMedian(Site& s) {
  const auto calmed = [&](size_t index) {
    return either(s.raw(index), ite(isSignalling(s.raw(index)), quiet(s.raw(index)), s.raw(index)));
  };
  const std::array operands{calmed(0), calmed(1), calmed(2)};
  return finish(s, median(unitOf(s), operands[0], operands[1], operands[2]), 3);
}

Term floatDot(Site& s) {
  const auto format = Format(s.operation.variant);
  const Flagged dot =
      floatDotProduct(s[0], s[1], format, {s[2], s.type.width == 16 ? format : Format::Single});
  s.context.effects.unmodelledIf(s.context.guard & dot.flag, "a float dot product that is not exact");
  const bool clamps = s.operation.operands.size() > 3 && s.operation.immediate(3) != 0;
  return withAnyNaN(clamps ? clampOutput(unitOf(s), dot.value) : dot.value, {}).bits;
}

template <bool WithSign>
Term integerDot(Site& s) {
  return dotProduct(s[0], s[1], s[2],
                    {s.operation.variant, WithSign, WithSign, WithSign, s.operation.immediate(3) != 0});
}

Term mixedSignDot(Site& s) {
  const auto isSet = [&](size_t operand) { return s.operation.immediate(operand) != 0; };
  return dotProduct(s[1], s[3], s[4], {s.operation.variant, isSet(0), isSet(2), true, isSet(5)});
}

template <Term (*Field)(Term, Term, Term)>
Term bitField(Site& s) {
  if (s.type.width != 32)
    throw Unsupported("bit field intrinsic of other than 32 bits");
  return Field(s[0], s[1], s.context.graph.doubt("bfe-width-wraps", s[2] & 31, s[2] & 127));
}

template <Term (*Extend)(Term, unsigned)>
Term product24(Site& s) {
  const unsigned width = s.type.width + s.operation.variant;
  const Term product = Extend(trunc(s[0], 24), width) * Extend(trunc(s[1], 24), width);
  return extract(product, s.operation.variant, s.type.width);
}

Term packTowardZero(Site& s) {
  const auto half = [&](size_t index) {
    return withAnyNaN({halfTowardZero(unitOf(s), s.raw(index)), Format::Half}, s.raw(index)).bits;
  };
  const Term low = half(0);
  return concat(half(1), low);
}

Term packNormalised(Site& s) {
  return concat(normalised(s.raw(1), s.operation.variant != 0),
                normalised(s.raw(0), s.operation.variant != 0));
}

template <Term (*Saturate)(Term, unsigned)>
Term packSaturated(Site& s) {
  return concat(trunc(Saturate(s[1], 16), 16), trunc(Saturate(s[0], 16), 16));
}

Term nibbleToOffset(Site& s) {
  const Float whole = fromSigned(trunc(s[0], 4), Format::Single);
  return fmul(whole, whole.like(1.0 / 16)).bits;
}

Term slidingSums(Site& s) { return slidingDistances(s[0], s[1], s[2], s.operation.variant != 0, false); }

void addFloatIntrinsics(OperationTable& table) {
  using enum MathFunction;
  for (const auto& [name, function] : {std::pair("rcp", Rcp),
                                       {"rsq", Rsq},
                                       {"sqrt", Sqrt},
                                       {"exp2", Exp2},
                                       {"log", Log2},
                                       {"sin", SinTurns},
                                       {"cos", CosTurns}})
    table.each(std::string("llvm.amdgcn.") + name, approximation, unsigned(function));
  table.each("llvm.amdgcn.rcp.legacy", finiteApproximation<true>, unsigned(Rcp));
  table.each("llvm.amdgcn.rsq.legacy", finiteApproximation<true>, unsigned(Rsq));
  table.each("llvm.amdgcn.rsq.clamp", finiteApproximation<false>, unsigned(Rsq));
  table.each("llvm.amdgcn.log.clamp", finiteApproximation<false>, unsigned(Log2));
  table.each("llvm.amdgcn.trig.preop", [](Site& s) { return reductionFactor(s.raw(0), s[1]).bits; });
  table.each("llvm.amdgcn.fdiv.fast", fastDivision);
  table.eachPair("llvm.amdgcn.div.scale", divisionScale);
  table.each("llvm.amdgcn.div.fmas", [](Site& s) {
    return finish(s, multiplyAddAndRescale(unitOf(s), s.raw(0), s.raw(1), s.raw(2), s[3]), 3);
  });
  table.each("llvm.amdgcn.div.fixup", ternary<fixUpQuotient>);
  table.each("llvm.amdgcn.fmul.legacy",
             [](Site& s) { return finish(s, legacyProduct(unitOf(s), s.raw(0), s.raw(1)), 2); });
  table.each("llvm.amdgcn.fma.legacy", [](Site& s) {
    return finish(s, legacyFusedMultiplyAdd(unitOf(s), s.raw(0), s.raw(1), s.raw(2)), 3);
  });
  table.each("llvm.amdgcn.fmad.ftz", [](Site& s) {
    return finish(s, unfusedMultiplyAdd(unitOf(s).alwaysFlushing(), s.raw(0), s.raw(1), s.raw(2)), 3);
  });
  table.each("llvm.amdgcn.fmed3", floatMedian);
  table.each("llvm.amdgcn.fract", unary<fractionalPart>);
  table.each("llvm.amdgcn.frexp.mant", unary<significand>);
  table.each("llvm.amdgcn.frexp.exp",
             [](Site& s) { return sext(binaryExponent(unitOf(s), s.raw(0)), s.type.width); });
  table.each("llvm.amdgcn.class", [](Site& s) { return isInClass(s.raw(0), s[1]); });
  table.each("llvm.amdgcn.cubeid", cube<cubeFace>);
  table.each("llvm.amdgcn.cubesc", cube<cubeS>);
  table.each("llvm.amdgcn.cubetc", cube<cubeT>);
  table.each("llvm.amdgcn.cubema", ternary<cubeMajorAxis>);
  for (const char* name : {"fdot2", "fdot2.f16.f16"})
    table.packed(std::string("llvm.amdgcn.") + name, floatDot, unsigned(Format::Half));
  for (const char* name : {"fdot2.f32.bf16", "fdot2c.f32.bf16", "fdot2.bf16.bf16"})
    table.packed(std::string("llvm.amdgcn.") + name, floatDot, unsigned(Format::BFloat));
}

void addConversions(OperationTable& table) {
  table.packed("llvm.amdgcn.cvt.pkrtz", packTowardZero);
  table.packed("llvm.amdgcn.cvt.pknorm.u16", packNormalised, 0);
  table.packed("llvm.amdgcn.cvt.pknorm.i16", packNormalised, 1);
  table.packed("llvm.amdgcn.cvt.pk.u16", packSaturated<saturateUnsigned>);
  table.packed("llvm.amdgcn.cvt.pk.i16", packSaturated<saturateSigned>);
  table.each("llvm.amdgcn.cvt.pk.u8.f32",
             [](Site& s) { return insertByte(unitOf(s), s.raw(0), s[1], s[2]); });
  table.each("llvm.amdgcn.cvt.off.f32.i4", nibbleToOffset);
}

void addIntegerIntrinsics(OperationTable& table) {
  table.each("llvm.amdgcn.ubfe", bitField<unsignedField>);
  table.each("llvm.amdgcn.sbfe", bitField<signedField>);
  table.each("llvm.amdgcn.sffbh", [](Site& s) { return zext(firstUnlikeSign(s[0]), s.type.width); });
  table.each("llvm.amdgcn.mul.u24", product24<zext>);
  table.each("llvm.amdgcn.mul.i24", product24<sext>);
  table.each("llvm.amdgcn.mulhi.u24", product24<zext>, 32);
  table.each("llvm.amdgcn.mulhi.i24", product24<sext>, 32);
  table.each("llvm.amdgcn.perm", [](Site& s) { return permute(s[0], s[1], s[2]); });
  table.each("llvm.amdgcn.alignbyte",
             [](Site& s) { return trunc(lshr(concat(s[0], s[1]), shl(s[2] & 3, 3)), 32); });
  addCdna5Arithmetic(table);
  table.each("llvm.amdgcn.bitop3",
             [](Site& s) { return lookUpBits(s.operation.immediate(3) & 0xff, {s[0], s[1], s[2]}, s[0]); });
  table.each("llvm.amdgcn.lerp", [](Site& s) { return averageBytes(s[0], s[1], s[2]); });
  table.each("llvm.amdgcn.sad.u8", [](Site& s) { return distances(s[0], s[1], 8) + s[2]; });
  table.each("llvm.amdgcn.sad.u16", [](Site& s) { return distances(s[0], s[1], 16) + s[2]; });
  table.each("llvm.amdgcn.sad.hi.u8", [](Site& s) { return shl(distances(s[0], s[1], 8), 16) + s[2]; });
  table.each("llvm.amdgcn.msad.u8", [](Site& s) { return distances(s[0], s[1], 8, true) + s[2]; });
  table.packed("llvm.amdgcn.qsad.pk.u16.u8", slidingSums, 0);
  table.packed("llvm.amdgcn.mqsad.pk.u16.u8", slidingSums, 1);
  table.packed("llvm.amdgcn.mqsad.u32.u8", slidingSums, 1);
  for (const unsigned count : {2, 4, 8}) {
    table.packed("llvm.amdgcn.udot" + std::to_string(count), integerDot<false>, 32 / count);
    table.packed("llvm.amdgcn.sdot" + std::to_string(count), integerDot<true>, 32 / count);
  }
  table.each("llvm.amdgcn.sudot4", mixedSignDot, 8);
  table.each("llvm.amdgcn.sudot8", mixedSignDot, 4);
}

} // namespace

void addAmdgcnArithmetic(OperationTable& table) {
  table.family("AMDGPU arithmetic");
  addFloatIntrinsics(table);
  addConversions(table);
  addIntegerIntrinsics(table);
}

} // namespace wavecheck::ir
