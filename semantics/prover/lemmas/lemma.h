#pragma once

#include "semantics/state/float_unit.h"

#include <functional>
#include <vector>

// Sequences of instructions that refine an approximation, and what each is known to compute.
// docs/internals/lemmas.md has the arguments, and tests/support/lemma_checks.h the enumerations.

namespace wavecheck {

/// What a proof may take to be true of the approximate instructions. Each is a bit of a set.
enum Reliance : uint8_t { OnBounds = 1, OnHardSingles = 2, OnHardDoubles = 4, OnExactHalves = 8 };

/// Where `condition` holds, each computed term equals its exact one.
struct Lemma {
  struct Result {
    Term computed, exact;
  };
  std::vector<Result> results;
  Term condition;
  unsigned reliance = OnBounds;
};

/// What a lemma's terms are built with. A lemma is true for any approximation that its reliance allows, and
/// for any payloads of NaNs.
struct Steps {
  struct Division {
    Term quotient, remainder;
  };

  std::function<Float(MathFunction, Float)> approximate;
  /// Marks a value that the code is likely to compute too, and gives it back.
  std::function<Term(Term)> stage = std::identity();
  /// The same, for one that rewriting may have merged with what follows it.
  std::function<Term(Term)> minorStage = std::identity();
  /// The same, for one that the code is known to bypass at times.
  std::function<Term(Term)> sideStage = std::identity();
  /// Gives a number back, with any payload if it is a NaN.
  std::function<Float(Float)> withPayload = std::identity();
  std::function<Division(Term, Term)> divide = [](Term x, Term y) {
    return Division{udiv(x, y), urem(x, y)};
  };
};

/// A unit in IEEE mode that rounds to nearest. Each two-bit field says whether denormal inputs and outputs
/// are kept.
FloatUnit unitKeeping(Term singles, Term others);
/// `a` without what only picks among NaNs.
Float numberOf(Float a);

enum class MultiplyAdd : uint8_t { Fused, Flushing, Separate };
Float multiplyAdd(const FloatUnit& unit, MultiplyAdd form, Float a, Float b, Float c);
/// v_rcp_f32 and its kin, which always flush.
Float flushedApproximation(const Steps& steps, MathFunction function, Float a);
/// One of Newton's steps towards 1 / d.
Float refinedReciprocal(Float reciprocal, Float d);

// The results of these two are the quotient and the remainder.
Lemma divisionOfWords(const Steps& steps, const FloatUnit& unit, Term x, Term y);
/// With `skipsZero`, a high word of `y` that is zero is not added.
Lemma divisionOfPairs(const Steps& steps, const FloatUnit& unit, MultiplyAdd form, bool skipsZero, Term x,
                      Term y);
/// The quotient of two words that are small enough to be divided as floats.
Lemma divisionAsFloats(const Steps& steps, const FloatUnit& unit, MultiplyAdd form, bool withSign, Term x,
                       Term y);

// The operands of these three have been flushed already, if the mode says so.
Lemma divisionOfHalves(const Steps& steps, const FloatUnit& unit, MultiplyAdd form, Float n, Float d);
Lemma divisionOfSingles(const Steps& steps, Term keepsOutputs, Float n, Float d);
/// With `comparesWords`, v_div_scale's flag is worked out from its results, as on GFX6.
Lemma divisionOfDoubles(const Steps& steps, bool comparesWords, Float n, Float d);

/// Tries the floats on both sides of v_sqrt_f32's result. Denormals must be kept.
Lemma rootByNeighbours(const Steps& steps, Float x);
Lemma rootOfSingle(const Steps& steps, const FloatUnit& unit, Float x);
/// With `knownFinite`, only a zero is passed through.
Lemma rootOfDouble(const Steps& steps, const FloatUnit& unit, bool knownFinite, Float x);

} // namespace wavecheck
