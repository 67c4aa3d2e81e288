#include "semantics/state/float_unit.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace wavecheck {
namespace {

/// f16 shares its fields of MODE with f64.
bool usesSingleFields(Format format) { return format == Format::Single || format == Format::BFloat; }

Float withPattern(Float like, uint64_t bits) { return like.withBits(like.bits.like(int64_t(bits))); }

/// Builds only the arm that a constant condition picks.
Float choose(Term condition, llvm::function_ref<Float()> then, llvm::function_ref<Float()> otherwise) {
  if (condition.isConstant())
    return condition.isOnes() ? then() : otherwise();
  Float first = then();
  return ite(condition, first, otherwise());
}

Float flushUnless(Term keep, Float a) { return keep.isOnes() ? a : ite(keep, a, flush(a)); }

Float firstNaN(llvm::ArrayRef<Float> sources) {
  Float nan = defaultNaN(sources[0]);
  for (Float source : llvm::reverse(sources))
    nan = ite(isNaN(source), source, nan);
  return nan;
}

Float nanWhere(Term condition, Float otherwise) {
  return ite(condition, withPattern(otherwise, canonicalNaNBits(otherwise.format)), otherwise);
}

Float extremeNumber(const FloatUnit& unit, Float (*pick)(Float, Float), Float a, Float b) {
  Float number = pick(orderedInput(unit, a), orderedInput(unit, b));
  if (unit.generation() >= gfx12)
    return withNaN(number, quiet(a).bits);
  Float ofTwoNaNs = unit.generation() == gfx11 ? a : b;
  return choose(
      unit.quietsNaNs(),
      [&] {
        Float nan = ite(isSignalling(a), a, ite(isSignalling(b), b, ofTwoNaNs));
        return withNaN(nanWhere(isSignalling(a) | isSignalling(b), number), quiet(nan).bits);
      },
      [&] { return withNaN(number, ofTwoNaNs.bits); });
}

Float extremeOrNaN(const FloatUnit& unit, Float (*pick)(Float, Float), Float a, Float b) {
  return withNaN(nanWhere(isNaN(a) | isNaN(b), pick(input(unit, a), input(unit, b))),
                 quiet(ite(isNaN(a), a, b)).bits);
}

Float arithmetic(const FloatUnit& unit, Float (*function)(Float, Float, FloatMode), Float a, Float b) {
  Float result =
      rounded(unit, a.format, [&](FloatMode mode) { return function(input(unit, a), input(unit, b), mode); });
  return withFirstNaN(unit, limitOverflow(unit, result, {a, b}), {a, b});
}

} // namespace

FloatUnit::FloatUnit(const Launch& launch, Generation generation) : FloatUnit(launch.floatMode, generation) {
  unsigned bits = generation < gfx12 ? unsigned(launch.dx10Clamp) | unsigned(launch.ieeeMode) << 1 : 0;
  mode_ = concat(graph().constant(24, bits), trunc(mode_, 8));
}

Term FloatUnit::modeField(unsigned low, unsigned width) const {
  const Node& mode = mode_.node();
  uint64_t field = llvm::maskTrailingOnes<uint64_t>(width) << low;
  if (((mode.knownZeros | mode.knownOnes) & field) == field)
    return graph().constant(width, mode.knownOnes >> low);
  return extract(mode_, low, width);
}

Term FloatUnit::rounding(Format format) const { return modeField(usesSingleFields(format) ? 0 : 2, 2); }

Term FloatUnit::keepsInputs(Format format) const {
  return alwaysFlushes_ ? graph().boolean(false) : modeField(usesSingleFields(format) ? 4 : 6, 1);
}

Term FloatUnit::keepsOutputs(Format format) const {
  return alwaysFlushes_ ? graph().boolean(false) : modeField(usesSingleFields(format) ? 5 : 7, 1);
}

Term FloatUnit::clampsNaNs() const { return generation() >= gfx12 ? graph().boolean(true) : modeField(8, 1); }
Term FloatUnit::quietsNaNs() const { return generation() >= gfx12 ? graph().boolean(true) : modeField(9, 1); }
Term FloatUnit::saturatesHalves() const {
  return generation() < gfx9 ? graph().boolean(false) : modeField(23, 1);
}

Float defaultNaN(Float like) {
  return withPattern(like, canonicalNaNBits(like.format) | signMask(like.format));
}
Float largestFinite(Float like) { return withPattern(like, infinityBits(like.format) - 1); }
Float input(const FloatUnit& unit, Float a) { return flushUnless(unit.keepsInputs(a.format), a); }
Float output(const FloatUnit& unit, Float a) { return flushUnless(unit.keepsOutputs(a.format), a); }
Float passedNaN(const FloatUnit& unit, Float a) { return ite(unit.quietsNaNs(), quiet(a), a); }

Float withFirstNaN(const FloatUnit& unit, Float result, llvm::ArrayRef<Float> sources) {
  return withNaN(result, passedNaN(unit, firstNaN(sources)).bits);
}

Float underRounding(Term field, llvm::function_ref<Float(Rounding)> compute) {
  auto oneOf = [&](Rounding even, Rounding odd) {
    return choose(bit(field, 0), [&] { return compute(odd); }, [&] { return compute(even); });
  };
  return choose(
      bit(field, 1), [&] { return oneOf(Rounding::Down, Rounding::TowardZero); },
      [&] { return oneOf(Rounding::NearestEven, Rounding::Up); });
}

Float rounded(const FloatUnit& unit, Format format, llvm::function_ref<Float(FloatMode)> compute) {
  return underRounding(unit.rounding(format), [&](Rounding rounding) {
    return choose(
        unit.keepsOutputs(format), [&] { return compute({rounding, Underflow::Keep}); },
        [&] { return compute({rounding, Underflow::FlushAfterRounding}); });
  });
}

Float limitOverflow(const FloatUnit& unit, Float result, llvm::ArrayRef<Float> sources) {
  if (result.format != Format::Half || unit.saturatesHalves().isZero())
    return result;
  Term overflowed = unit.saturatesHalves() & isInfinite(result);
  for (Float source : sources)
    overflowed = overflowed & ~isInfinite(source);
  return ite(overflowed, copySign(largestFinite(result), signBit(result.bits)), result);
}

Float scaleOutput(const FloatUnit& unit, Float result, int scale) {
  Term ignored = unit.generation() >= gfx12 ? unit.graph().boolean(false)
                                            : unit.quietsNaNs() | unit.keepsOutputs(result.format);
  if (ignored.isOnes())
    return result;
  Float scaled = underRounding(unit.rounding(result.format), [&](Rounding rounding) {
    return fmul(result, result.like(scale < 0 ? 0.5 : 1 << scale), {rounding, Underflow::FlushAfterRounding});
  });
  scaled = withNaN(limitOverflow(unit, scaled, result), result.bits);
  return ite(ignored, result, ite(eq(exponentField(result), 0), result.like(0), scaled));
}

Float clampOutput(const FloatUnit& unit, Float result) {
  Float clamped = fmin(fmax(result, result.like(0)), result.like(1));
  return ite(~unit.clampsNaNs() & isNaN(result), result, clamped);
}

Float widenMixedSource(const FloatUnit& unit, Float half) {
  Float likely = input(unit, half);
  Float source = likely.bits == half.bits
                     ? half
                     : half.withBits(unit.graph().doubt("mixed-half-denormals", likely.bits, half.bits));
  return withNaN(convert(source, Format::Single), convertedNaN(half, Format::Single));
}

Float floatSum(const FloatUnit& unit, Float a, Float b) { return arithmetic(unit, fadd, a, b); }
Float floatDifference(const FloatUnit& unit, Float a, Float b) { return arithmetic(unit, fsub, a, b); }
Float floatProduct(const FloatUnit& unit, Float a, Float b) { return arithmetic(unit, fmul, a, b); }

Term multiplyAddNaN(const FloatUnit& unit, Float a, Float b, Float c) {
  // Zero times infinity outranks a NaN addend.
  Float addend = ite(isNaN(fmul(input(unit, a), input(unit, b))), defaultNaN(c), c);
  return passedNaN(unit, firstNaN({a, b, addend})).bits;
}

Float fusedMultiplyAdd(const FloatUnit& unit, Float a, Float b, Float c) {
  Float result = rounded(unit, a.format, [&](FloatMode mode) {
    return fma(input(unit, a), input(unit, b), input(unit, c), mode);
  });
  return withNaN(limitOverflow(unit, result, {a, b, c}), multiplyAddNaN(unit, a, b, c));
}

Float unfusedMultiplyAdd(const FloatUnit& unit, Float a, Float b, Float c) {
  Float result = rounded(unit, a.format, [&](FloatMode mode) {
    Float flushed = fmul(input(unit, a), input(unit, b), mode);
    Float kept = fmul(input(unit, a), input(unit, b), {mode.rounding, Underflow::Keep});
    return fadd(a.withBits(unit.graph().doubt("mad-flushes-product", flushed.bits, kept.bits)),
                input(unit, c), mode);
  });
  return withFirstNaN(unit, limitOverflow(unit, result, {a, b, c}), {a, b, c});
}

Float orderedInput(const FloatUnit& unit, Float a) { return unit.generation() < gfx9 ? a : input(unit, a); }
Float lesserNumber(const FloatUnit& unit, Float a, Float b) { return extremeNumber(unit, fmin, a, b); }
Float greaterNumber(const FloatUnit& unit, Float a, Float b) { return extremeNumber(unit, fmax, a, b); }
Float lesserOrNaN(const FloatUnit& unit, Float a, Float b) { return extremeOrNaN(unit, fmin, a, b); }
Float greaterOrNaN(const FloatUnit& unit, Float a, Float b) { return extremeOrNaN(unit, fmax, a, b); }

Term convertedNaN(Float a, Format to) {
  unsigned from = fractionBits(a.format);
  unsigned kept = std::min(from, fractionBits(to));
  Term nan = a.bits.graph().constant(widthOf(to), infinityBits(to));
  nan = insert(nan, fractionBits(to) - kept, extract(a.bits, from - kept, kept));
  return insert(nan, widthOf(to) - 1, signBit(a.bits));
}

Float convertFloat(const FloatUnit& unit, Float a, Format to) {
  Float nan{convertedNaN(a, to), to};
  // GFX6 and GFX7 have no f16 arithmetic, and their conversions do not use its fields of MODE.
  bool ownFields = unit.generation() >= gfx8 || (a.format != Format::Half && to != Format::Half);
  if (widthOf(to) > widthOf(a.format))
    return withNaN(convert(ownFields ? input(unit, a) : a, to), passedNaN(unit, nan).bits);
  auto narrow = [&](FloatMode mode) { return convert(input(unit, a), to, mode); };
  Float result = ownFields ? rounded(unit, to, narrow)
                           : underRounding(unit.rounding(a.format), [&](Rounding r) { return narrow({r}); });
  return withNaN(limitOverflow(unit, result, a), quiet(nan).bits);
}

} // namespace wavecheck
