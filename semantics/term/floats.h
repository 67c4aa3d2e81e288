#pragma once

#include "semantics/term/float_format.h"
#include "semantics/term/term.h"

namespace wavecheck {

/// Bits, read as a float.
struct Float {
  Term bits;
  Format format = Format::Single;

  /// `number`, rounded to this format.
  Float like(double number) const;
  Float withBits(Term other) const { return {other, format}; }
};

Float floatConstant(Graph& graph, Format format, double number);

// Exact on every bit pattern.
Float fneg(Float a);
Float fabs(Float a);
Float copySign(Float magnitude, Term sign);
Float ite(Term condition, Float then, Float otherwise);
/// A denormal becomes the zero of its sign.
Float flush(Float a);
/// Sets the quiet bit, whatever `a` is.
Float quiet(Float a);
Term exponentField(Float a);
Term fractionField(Float a);
Term isNaN(Float a);
Term isSignalling(Float a);
Term isInfinite(Float a);
Term isZero(Float a);
Term isDenormal(Float a);
/// The class test of llvm.is.fpclass and v_cmp_class, whose ten-bit masks agree.
Term isInClass(Float a, Term mask);
/// What frexp gives for a finite, non-zero `a`: a fraction in [0.5, 1) and a 32-bit exponent.
Float frexpFraction(Float a);
Term frexpExponent(Float a);

// IEEE 754 operations. None flushes its operands or looks at their NaN payloads, and a NaN result is
// always the positive quiet NaN: `withNaN` then says which NaN really comes out.
Float fadd(Float a, Float b, FloatMode mode = {});
Float fsub(Float a, Float b, FloatMode mode = {});
Float fmul(Float a, Float b, FloatMode mode = {});
Float fdiv(Float a, Float b, FloatMode mode = {});
Float fma(Float a, Float b, Float c, FloatMode mode = {});
Float fsqrt(Float a, FloatMode mode = {});
/// C's fmod.
Float frem(Float a, Float b);
/// a * 2^exponent, for a signed exponent of any width.
Float fscale(Float a, Term exponent, FloatMode mode = {});
/// (a * b + c) * 2^exponent with a single rounding, for f32 and f64 and an exponent within ±256.
Float fmaScaled(Float a, Float b, Float c, int exponent, FloatMode mode = {});
Float roundToIntegral(Float a, Rounding direction);
Float convert(Float a, Format to, FloatMode mode = {});
Float fromSigned(Term a, Format to, Rounding rounding = Rounding::NearestEven);
Float fromUnsigned(Term a, Format to, Rounding rounding = Rounding::NearestEven);
/// These truncate and saturate, and give 0 for a NaN.
Term toSigned(Float a, unsigned width);
Term toUnsigned(Float a, unsigned width);
/// minimumNumber and maximumNumber: -0 is below +0, and any NaN yields to a number.
Float fmin(Float a, Float b);
Float fmax(Float a, Float b);

/// An ordered or unordered comparison. Bits 0 to 3 of `predicate` accept equal, greater, less and
/// unordered, which is the numbering of LLVM's fcmp.
Term fcompare(unsigned predicate, Float a, Float b);
Term fless(Float a, Float b);
Term fequal(Float a, Float b);

/// A mathematical function, rounded to nearest. `b` is Pow's exponent.
Float exactMath(MathFunction function, Float a, Float b = {});
/// The hardware's approximation of a function. Testing takes it as correctly rounded; a proof holds for
/// any function within `approximationUlps`. Flushing and NaN selection are the caller's to add.
Float approximateMath(MathFunction function, Float a);
/// The documented error bound in units in the last place, or 0 if there is none that a proof can use.
unsigned approximationUlps(MathFunction function, Format format);
/// The float that lies a signed number of `steps` above `a`, stopping at the infinities. A NaN stays.
Float stepBy(Float a, Term steps);

/// `result`, unless that is a NaN: then `nan`. Bits that are no NaN are made one, by filling the exponent
/// and, if the fraction is zero, setting its lowest bit.
Float withNaN(Float result, Term nan);
/// `result`, where a NaN is the source's choice of any quiet NaN, or of any NaN at all if one of
/// `operands` is signalling.
Float withAnyNaN(Float result, llvm::ArrayRef<Float> operands);

} // namespace wavecheck
