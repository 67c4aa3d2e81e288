#include "semantics/isa/float_rules.h"

namespace wavecheck {
namespace {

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

Float extremeNumber(Alu& alu, Float (*pick)(Float, Float), Float a, Float b) {
  Float number = pick(orderedInput(alu, a), orderedInput(alu, b));
  if (alu.generation() >= gfx12)
    return withNaN(number, quiet(a).bits);
  Float ofTwoNaNs = alu.generation() == gfx11 ? a : b;
  return choose(
      alu.quietsNaNs(),
      [&] {
        Float nan = ite(isSignalling(a), a, ite(isSignalling(b), b, ofTwoNaNs));
        return withNaN(nanWhere(isSignalling(a) | isSignalling(b), number), quiet(nan).bits);
      },
      [&] { return withNaN(number, ofTwoNaNs.bits); });
}

Float extremeOrNaN(Alu& alu, Float (*pick)(Float, Float), Float a, Float b) {
  return withNaN(nanWhere(isNaN(a) | isNaN(b), pick(input(alu, a), input(alu, b))),
                 quiet(ite(isNaN(a), a, b)).bits);
}

Float arithmetic(Alu& alu, Float (*function)(Float, Float, FloatMode), Float a, Float b) {
  Float result =
      rounded(alu, a.format, [&](FloatMode mode) { return function(input(alu, a), input(alu, b), mode); });
  return withFirstNaN(alu, limitOverflow(alu, result, {a, b}), {a, b});
}

} // namespace

Float defaultNaN(Float like) {
  return withPattern(like, canonicalNaNBits(like.format) | signMask(like.format));
}
Float largestFinite(Float like) { return withPattern(like, infinityBits(like.format) - 1); }
Float input(const Alu& alu, Float a) { return flushUnless(alu.keepsInputs(a.format), a); }
Float output(const Alu& alu, Float a) { return flushUnless(alu.keepsOutputs(a.format), a); }
Float passedNaN(const Alu& alu, Float a) { return ite(alu.quietsNaNs(), quiet(a), a); }

Float withFirstNaN(const Alu& alu, Float result, llvm::ArrayRef<Float> sources) {
  return withNaN(result, passedNaN(alu, firstNaN(sources)).bits);
}

Float underRounding(Term field, llvm::function_ref<Float(Rounding)> compute) {
  auto oneOf = [&](Rounding even, Rounding odd) {
    return choose(bit(field, 0), [&] { return compute(odd); }, [&] { return compute(even); });
  };
  return choose(
      bit(field, 1), [&] { return oneOf(Rounding::Down, Rounding::TowardZero); },
      [&] { return oneOf(Rounding::NearestEven, Rounding::Up); });
}

Float rounded(const Alu& alu, Format format, llvm::function_ref<Float(FloatMode)> compute) {
  return underRounding(alu.rounding(format), [&](Rounding rounding) {
    return choose(
        alu.keepsOutputs(format), [&] { return compute({rounding, Underflow::Keep}); },
        [&] { return compute({rounding, Underflow::FlushAfterRounding}); });
  });
}

Float limitOverflow(const Alu& alu, Float result, llvm::ArrayRef<Float> sources) {
  if (result.format != Format::Half || alu.saturatesHalves().isZero())
    return result;
  Term overflowed = alu.saturatesHalves() & isInfinite(result);
  for (Float source : sources)
    overflowed = overflowed & ~isInfinite(source);
  return ite(overflowed, copySign(largestFinite(result), signBit(result.bits)), result);
}

Float scaleOutput(const Alu& alu, Float result, int scale) {
  Term ignored = alu.generation() >= gfx12 ? alu.graph().boolean(false)
                                           : alu.quietsNaNs() | alu.keepsOutputs(result.format);
  if (ignored.isOnes())
    return result;
  Float scaled = underRounding(alu.rounding(result.format), [&](Rounding rounding) {
    return fmul(result, result.like(scale < 0 ? 0.5 : 1 << scale), {rounding, Underflow::FlushAfterRounding});
  });
  scaled = withNaN(limitOverflow(alu, scaled, result), result.bits);
  return ite(ignored, result, ite(eq(exponentField(result), 0), result.like(0), scaled));
}

Float clampOutput(const Alu& alu, Float result) {
  Float clamped = fmin(fmax(result, result.like(0)), result.like(1));
  return ite(~alu.clampsNaNs() & isNaN(result), result, clamped);
}

Float widenMixedSource(const Alu& alu, Float half) {
  Float likely = input(alu, half);
  Float source = likely.bits == half.bits
                     ? half
                     : half.withBits(alu.graph().doubt("mixed-half-denormals", likely.bits, half.bits));
  return withNaN(convert(source, Format::Single), convertedNaN(half, Format::Single));
}

Float floatSum(Alu& alu, Float a, Float b) { return arithmetic(alu, fadd, a, b); }
Float floatDifference(Alu& alu, Float a, Float b) { return arithmetic(alu, fsub, a, b); }
Float floatProduct(Alu& alu, Float a, Float b) { return arithmetic(alu, fmul, a, b); }

Term multiplyAddNaN(const Alu& alu, Float a, Float b, Float c) {
  // Zero times infinity outranks a NaN addend.
  Float addend = ite(isNaN(fmul(input(alu, a), input(alu, b))), defaultNaN(c), c);
  return passedNaN(alu, firstNaN({a, b, addend})).bits;
}

Float fusedMultiplyAdd(Alu& alu, Float a, Float b, Float c) {
  Float result = rounded(
      alu, a.format, [&](FloatMode mode) { return fma(input(alu, a), input(alu, b), input(alu, c), mode); });
  return withNaN(limitOverflow(alu, result, {a, b, c}), multiplyAddNaN(alu, a, b, c));
}

Float unfusedMultiplyAdd(Alu& alu, Float a, Float b, Float c) {
  Float result = rounded(alu, a.format, [&](FloatMode mode) {
    Float flushed = fmul(input(alu, a), input(alu, b), mode);
    Float kept = fmul(input(alu, a), input(alu, b), {mode.rounding, Underflow::Keep});
    return fadd(a.withBits(alu.graph().doubt("mad-flushes-product", flushed.bits, kept.bits)), input(alu, c),
                mode);
  });
  return withFirstNaN(alu, limitOverflow(alu, result, {a, b, c}), {a, b, c});
}

Float orderedInput(const Alu& alu, Float a) { return alu.generation() < gfx9 ? a : input(alu, a); }
Float lesserNumber(Alu& alu, Float a, Float b) { return extremeNumber(alu, fmin, a, b); }
Float greaterNumber(Alu& alu, Float a, Float b) { return extremeNumber(alu, fmax, a, b); }
Float lesserOrNaN(Alu& alu, Float a, Float b) { return extremeOrNaN(alu, fmin, a, b); }
Float greaterOrNaN(Alu& alu, Float a, Float b) { return extremeOrNaN(alu, fmax, a, b); }

Formula roundingToIntegral(Rounding direction) {
  return {1, [direction](Alu& alu, llvm::ArrayRef<Term> sources) {
            Float a{sources[0], formatOf(alu.operation().result).value()};
            return withNaN(roundToIntegral(input(alu, a), direction), passedNaN(alu, a).bits).bits;
          }};
}

Term convertedNaN(Float a, Format to) {
  unsigned from = fractionBits(a.format);
  unsigned kept = std::min(from, fractionBits(to));
  Term nan = a.bits.graph().constant(widthOf(to), infinityBits(to));
  nan = insert(nan, fractionBits(to) - kept, extract(a.bits, from - kept, kept));
  return insert(nan, widthOf(to) - 1, signBit(a.bits));
}

Float convertFloat(const Alu& alu, Float a, Format to) {
  Float nan{convertedNaN(a, to), to};
  // GFX6 and GFX7 have no f16 arithmetic, and their conversions do not use its fields of MODE.
  bool ownFields = alu.generation() >= gfx8 || (a.format != Format::Half && to != Format::Half);
  if (widthOf(to) > widthOf(a.format))
    return withNaN(convert(ownFields ? input(alu, a) : a, to), passedNaN(alu, nan).bits);
  auto narrow = [&](FloatMode mode) { return convert(input(alu, a), to, mode); };
  Float result = ownFields ? rounded(alu, to, narrow)
                           : underRounding(alu.rounding(a.format), [&](Rounding r) { return narrow({r}); });
  return withNaN(limitOverflow(alu, result, a), quiet(nan).bits);
}

} // namespace wavecheck
