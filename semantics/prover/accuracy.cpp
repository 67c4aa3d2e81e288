#include "semantics/prover/accuracy.h"

#include "semantics/prover/affine.h"
#include "semantics/prover/float_scale.h"
#include "semantics/term/float_math.h"
#include "semantics/term/operators.h"
#include "semantics/term/scalar.h"
#include "semantics/term/traverse.h"
#include "semantics/term/walk.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>

#include <bit>
#include <numbers>
#include <utility>

namespace wavecheck {
namespace {

using llvm::APInt;

constexpr unsigned mostRanges = 20'000;
constexpr size_t mostExceptions = 8;
constexpr int noQuantum = -10'000;
/// The unknowns that stand for the input, and for the exponential or logarithm of it.
constexpr unsigned inputUnknown = 0, functionUnknown = 1;

bool isLogarithm(MathFunction function) {
  return function == MathFunction::Log || function == MathFunction::Log2 || function == MathFunction::Log10;
}

double log2OfBase(MathFunction function) {
  if (function == MathFunction::Exp || function == MathFunction::Log)
    return std::numbers::log2e;
  return function == MathFunction::Exp10 || function == MathFunction::Log10 ? std::log2(10.0) : 1;
}

/// What a term is for a whole range of inputs.
struct Value {
  enum class Kind : uint8_t { Unknown, Bits, NaN, Number };

  Kind kind = Kind::Unknown;
  Format format = Format::Single; ///< Of a NaN or a Number.
  APInt bits{1, 0};
  Affine number;           ///< It is finite. If it is zero, its sign is not known.
  int quantum = noQuantum; ///< It is a multiple of 2^quantum.
  double timesInput = 0;   ///< If this is not 0, it is exactly that multiple of the input.

  bool is(Kind other) const { return kind == other; }
};
using enum Value::Kind;

Value ofBits(const APInt& bits) { return {.kind = Bits, .bits = bits}; }
Value ofBits(uint64_t bits, Format format) { return ofBits(APInt(widthOf(format), bits)); }
Value ofNumber(const Affine& number, Format format, int quantum = noQuantum) {
  return {.kind = Number, .format = format, .number = number, .quantum = quantum};
}
Value nanOf(Format format) { return {.kind = NaN, .format = format}; }

bool isAnyNaN(const Value& value, Format format) {
  return value.is(Bits) ? isNaNBits(value.bits.getZExtValue(), format)
                        : value.is(NaN) && value.format == format;
}

/// As a Number, if it is a finite one.
Value asNumber(const Value& value, Format format) {
  if (!value.is(Bits))
    return value.is(Number) && value.format == format ? value : Value();
  const uint64_t bits = value.bits.getZExtValue();
  if (magnitudeOf(bits, format) >= infinityBits(format))
    return {};
  const double number = valueOfBits(format, bits);
  const int zeros = std::countr_zero(bits | leastNormalBits(format));
  return ofNumber({.centre = number}, format,
                  number == 0 ? -noQuantum / 4 : spacingAt(std::abs(number), format) + zeros);
}

bool isPowerOfTwo(const Value& value) {
  return value.number.radius() == 0 && std::abs(value.number.centre) == std::ldexp(1.0, value.quantum);
}

struct Interval {
  double low, high;

  double greatest() const { return std::max(-low, high); }
  double least() const { return std::max({low, -high, 0.0}); }
};

Interval hullOf(const Affine& number) {
  const double radius = number.radius();
  const double wide = radius == 0 ? 0 : radius + Affine::slack * number.greatestSize();
  return {number.centre - wide, number.centre + wide};
}

/// Evaluates terms for the inputs whose bits are in a range: all NaNs, a single one, or finite numbers of one
/// sign, without zero.
class RangeEvaluator {
public:
  RangeEvaluator(const Tolerance& tolerance, uint64_t first, uint64_t last, int error, bool roundsUp)
      : tolerance_(tolerance), error_(error), roundsUp_(roundsUp) {
    const Format format = tolerance.inputFormat;
    input_ = ofBits(first, format);
    if (isAnyNaN(input_, format)) {
      input_ = nanOf(format);
    } else if (first != last) {
      const double near = valueOfBits(format, first), far = valueOfBits(format, last);
      inputs_ = {std::min(near, far), std::max(near, far)};
      input_ = ofNumber(Affine::between(near, far, inputUnknown), format, spacingAt(std::abs(near), format));
      input_.timesInput = 1;
    }
  }

  /// Whether anything so far depends on which error the approximate instruction makes.
  bool usedError() const { return usedError_; }
  /// The same for which of two whole numbers something is rounded to.
  bool usedDirection() const { return usedDirection_; }

  Value operator()(Term term) {
    if (term.isConstant() || term.is(Op::Var))
      return term.isConstant() ? ofBits(term.value()) : input_;
    if (const auto found = places_.find(term.id()); found != places_.end())
      return values_[found->second];
    Value value = compute(term);
    places_[term.id()] = values_.size();
    return values_.emplace_back(std::move(value));
  }

  Interval rangeOf(const Value& value) const {
    if (value.timesInput == 0)
      return hullOf(value.number);
    const double a = value.timesInput * inputs_.low, b = value.timesInput * inputs_.high;
    return {std::min(a, b), std::max(a, b)};
  }

private:
  Value compute(Term term) {
    if (term.is(Op::Ite)) {
      const Value condition = (*this)(term[0]);
      return condition.is(Bits) ? (*this)(term[condition.bits.isOne() ? 1 : 2]) : Value();
    }
    const FloatDetail detail = FloatDetail::unpack(term.detail());
    if (term.is(Op::WithNaN)) {
      const Value value = (*this)(term[0]);
      if (isAnyNaN(value, detail.format))
        return nanOf(detail.format);
      return value.is(Bits) ? value : asNumber(value, detail.format);
    }
    llvm::SmallVector<Value, 3> in;
    llvm::SmallVector<APInt, 3> bits;
    for (const Term operand : term.operands())
      if (in.emplace_back((*this)(operand)).is(Bits))
        bits.push_back(in.back().bits);
    if (bits.size() == in.size()) {
      const APInt result = applyOperator(term.op(), term.width(), term.detail(), bits);
      return isApproximation(term) ? withError(term, bits[0].getZExtValue(), result.getZExtValue())
                                   : ofBits(result);
    }
    if (!hasTrait(term, OpTraits::Float))
      return hasTrait(term, OpTraits::Logic) && in.size() == 2 && in[1].is(Bits)
                 ? masked(term.op(), in[0], in[1].bits)
                 : Value();
    if (hasTrait(term, OpTraits::FromInteger) || term.is(Op::FMin) || term.is(Op::FMax))
      return {};
    const Format format = term.is(Op::FConvert) ? detail.from : detail.format;
    const auto floats = llvm::MutableArrayRef(in).drop_back(term.is(Op::FScale));
    if (std::ranges::any_of(floats, [&](const Value& value) { return isAnyNaN(value, format); }))
      return term.width() == 1 || hasTrait(term, OpTraits::ToInteger)
                 ? ofBits(APInt(term.width(), term.is(Op::IsNaN)))
                 : nanOf(detail.format);
    if (term.is(Op::FLess) || term.is(Op::FEqual))
      return compare(term.op(), in[0], in[1], format);
    for (Value& value : floats)
      if (value = asNumber(value, format); !value.is(Number))
        return {};
    return ofNumbers(term, in);
  }

  Value withError(Term term, uint64_t operand, uint64_t nearest) {
    const FloatDetail detail = FloatDetail::unpack(term.detail());
    // The guides give this as an example of both V_LOG_F32 and V_LOG_F16.
    const bool isLogOfOne = detail.function == MathFunction::Log2 && nearest == 0;
    if (isZeroOrInfinite(operand, detail.format) || isLogOfOne || isNaNBits(nearest, detail.format))
      return ofBits(nearest, detail.format);
    return stepped(nearest, detail.format);
  }

  Value stepped(uint64_t nearest, Format format) {
    usedError_ = true;
    return ofBits(withRank(rankOf(nearest, format) + error_, format), format);
  }

  /// A change of sign, or the clearing of a fraction's low bits.
  Value masked(Op op, Value value, const APInt& mask) {
    const bool negates = op == Op::Xor && mask.isSignMask(),
               clears = op == Op::And && mask.isMaxSignedValue();
    if (value.is(NaN) && (negates || clears))
      return value;
    const Interval range = rangeOf(value);
    if (!value.is(Number) || (!negates && range.least() == 0))
      return {};
    if (negates || (clears && range.high < 0)) {
      value.number = -value.number;
      value.timesInput = -value.timesInput;
    }
    if (negates || clears)
      return value;
    const int dropped = int(mask.countr_zero());
    if (op != Op::And || !mask.isNegatedPowerOf2() || dropped > int(fractionBits(value.format)))
      return {};
    const double most = std::ldexp(ulpAt(range.greatest(), value.format), dropped);
    return ofNumber(value.number + Affine::between(0, range.high < 0 ? most : -most, nextUnknown_++),
                    value.format, spacingAt(range.least(), value.format) + dropped);
  }

  Value compare(Op op, const Value& a, const Value& b, Format format) const {
    const auto extent = [&](const Value& value) {
      if (!value.is(Bits))
        return value.is(Number) && value.format == format ? rangeOf(value) : Interval{NAN, NAN};
      const double number = valueOfBits(format, value.bits.getZExtValue());
      return Interval{number, number};
    };
    const Interval x = extent(a), y = extent(b);
    if (x.high < y.low)
      return ofBits(APInt(1, op == Op::FLess));
    return x.low > y.high || (op == Op::FLess && x.low >= y.high) ? ofBits(APInt(1, 0)) : Value();
  }

  static Value product(const Value& a, const Value& b) {
    Value result = ofNumber(a.number * b.number, a.format, std::max(a.quantum + b.quantum, noQuantum));
    if (b.number.radius() == 0)
      result.timesInput = a.timesInput * b.number.centre;
    else if (a.number.radius() == 0)
      result.timesInput = b.timesInput * a.number.centre;
    return result;
  }

  static Value sum(const Value& a, const Value& b) {
    return ofNumber(a.number + b.number, a.format, std::min(a.quantum, b.quantum));
  }

  Value ofNumbers(Term term, llvm::ArrayRef<Value> in) {
    const FloatDetail detail = FloatDetail::unpack(term.detail());
    const Interval range = rangeOf(in[0]);
    if (detail.mode.rounding != Rounding::NearestEven || detail.scale != 0)
      return {};
    switch (term.op()) {
    case Op::IsNaN: return ofBits(APInt(1, 0));
    case Op::Flush: return flushed(in[0]);
    case Op::FConvert: return rounded(in[0], detail);
    case Op::FAdd: return rounded(sum(in[0], in[1]), detail);
    case Op::FMul: return rounded(product(in[0], in[1]), detail, std::ranges::any_of(in, isPowerOfTwo));
    case Op::Fma: return rounded(sum(product(in[0], in[1]), in[2]), detail);
    case Op::FScale: {
      if (!in[1].is(Bits) || in[1].bits.abs().ugt(500))
        return {};
      const auto power = int(in[1].bits.getSExtValue());
      return rounded(product(in[0], ofNumber({std::ldexp(1.0, power)}, detail.format, power)), detail, true);
    }
    case Op::FRoundToIntegral: {
      const double whole = std::nearbyint(roundsUp_ ? range.high : range.low);
      if (std::nearbyint(range.low) != std::nearbyint(range.high) &&
          (range.high - range.low > 0.25 || std::exchange(usedDirection_, true)))
        return {};
      return whole == 0 ? asNumber(ofBits(0, detail.format), detail.format)
                        : ofBits(roundedBits(detail.format, whole), detail.format);
    }
    case Op::ToSigned:
      return range.greatest() < 1e9 && std::trunc(range.low) == std::trunc(range.high)
                 ? ofBits(APInt(term.width(), int64_t(range.low), /*isSigned=*/true))
                 : Value();
    case Op::Math: {
      const Value result =
          isLogarithm(detail.function) ? logarithm(in[0], detail) : exponential(in[0], detail);
      return detail.approximate ? approximated(result, detail.format) : result;
    }
    default: return {};
    }
  }

  Value blurred(Value value, double error) {
    value.number.blur(error, nextUnknown_++);
    value.timesInput = 0;
    return value;
  }

  Value flushed(const Value& value) {
    const Interval range = rangeOf(value);
    const double normal = leastNormal(value.format);
    if (range.least() >= normal)
      return value;
    if (range.least() > 0 && range.greatest() <= normal - ulpAt(0, value.format))
      return ofBits(range.high < 0 ? signMask(value.format) : 0, value.format);
    return blurred(value, normal);
  }

  /// With `isScaled`, the value is a float of that format times a power of two.
  Value rounded(Value value, const FloatDetail& detail, bool isScaled = false) {
    const Format format = value.format = detail.format;
    const Interval range = rangeOf(value);
    if (range.least() >= overflowAt(format))
      return ofBits(infinityBits(format) | (range.high < 0 ? signMask(format) : 0), format);
    if (range.greatest() >= overflowAt(format))
      return {};
    if (detail.mode.underflow != Underflow::Keep)
      if (value = flushed(value); !value.is(Number))
        return value;
    if (value.quantum >= spacingAt(range.greatest(), format) ||
        (isScaled && range.least() >= leastNormal(format)))
      return value;
    value.quantum = std::max(value.quantum, spacingAt(range.least(), format));
    return blurred(value, ulpAt(range.greatest(), format) / 2);
  }

  /// The nearest float is up to half a step away, and the instruction's result one more.
  Value approximated(const Value& exact, Format format) {
    if (!exact.is(Number))
      return exact.is(Bits) ? stepped(exact.bits.getZExtValue(), format) : exact;
    const double greatest = rangeOf(exact).greatest(), beyond = greatest + 2 * ulpAt(greatest, format);
    if (beyond >= overflowAt(format))
      return {};
    Value result = blurred(exact, 1.501 * ulpAt(beyond, format));
    result.quantum = spacingAt(rangeOf(result).least(), format);
    return result;
  }

  // The next two do not round. Their result is Bits where all of it would round to one float.

  Value logarithm(const Value& operand, const FloatDetail& detail) const {
    const Interval range = rangeOf(operand);
    if (range.high < 0 || operand.timesInput == 0)
      return range.high < 0 ? nanOf(detail.format) : Value();
    const Affine ofInput =
        Affine::between(std::log2(inputs_.least()), std::log2(inputs_.greatest()), functionUnknown);
    return ofNumber((ofInput + Affine{std::log2(std::abs(operand.timesInput))}) *
                        Affine{1 / log2OfBase(detail.function)},
                    detail.format);
  }

  /// As a multiple of the function that is to be computed, so that the two can be subtracted.
  Value exponential(const Value& operand, const FloatDetail& detail) {
    const Format format = detail.format;
    const Affine power = operand.number * Affine{log2OfBase(detail.function)};
    if (hullOf(power).low > exponentBias(format) + 1)
      return ofBits(infinityBits(format), format);
    if (hullOf(power).high < spacingAt(0, format) - 1.001)
      return ofBits(0, format);
    const FloatDetail goal = FloatDetail::unpack(tolerance_.exact.detail());
    const Value argument = asNumber((*this)(tolerance_.exact[0]), goal.format);
    if (isLogarithm(goal.function) || !argument.is(Number))
      return {};
    const Affine goalPower = argument.number * Affine{log2OfBase(goal.function)};
    const Interval wanted = hullOf(goalPower), excess = hullOf(power + -goalPower);
    if (wanted.greatest() > 400 || excess.greatest() > 400)
      return {};
    return ofNumber(Affine::between(std::exp2(wanted.low), std::exp2(wanted.high), functionUnknown) *
                        Affine::between(std::exp2(excess.low), std::exp2(excess.high), Affine::unknowns),
                    format);
  }

  const Tolerance& tolerance_;
  int error_;
  bool roundsUp_;
  bool usedError_ = false;
  bool usedDirection_ = false;
  Value input_;
  Interval inputs_{};
  unsigned nextUnknown_ = functionUnknown + 1;
  llvm::SmallDenseMap<unsigned, size_t, 64> places_;
  llvm::SmallVector<Value, 32> values_;
};

class AccuracyProof {
public:
  AccuracyProof(Term formula, const Tolerance& tolerance)
      : formula_(formula), tolerance_(tolerance),
        format_(FloatDetail::unpack(tolerance.exact.detail()).format) {}

  std::optional<Exceptions> run() {
    const Format format = tolerance_.inputFormat;
    // Most wrong formulas fail at once on some ordinary number.
    for (const double sample : {0.7, 3.3, -2.6})
      if (const uint64_t bits = roundedBits(format, sample); !holds(bits, bits))
        return {};
    const uint64_t infinity = infinityBits(format);
    for (const uint64_t sign : {uint64_t{0}, signMask(format)})
      if (!covers(sign, sign) || !covers(sign + 1, sign + infinity - 1) ||
          !covers(sign + infinity, sign + infinity) ||
          !covers(sign + infinity + 1, sign + signMask(format) - 1))
        return {};
    return exceptions_;
  }

private:
  bool covers(uint64_t first, uint64_t last) {
    if (++ranges_ > mostRanges)
      return false;
    if (holds(first, last))
      return true;
    const Format format = tolerance_.inputFormat;
    // A short range is more likely to hold a threshold than to be wrong.
    const bool isLong = last - first >= leastNormalBits(format) / 2;
    if ((first ^ last) < leastNormalBits(format) && (isLong || first == last) && isExcepted(first, last))
      return true;
    if (first == last || isNaNBits(first, format))
      return false;
    const uint64_t middle = last & -std::bit_floor(first ^ last);
    return covers(first, middle - 1) && covers(middle, last);
  }

  /// Flags such as `ninf` leave the formula free there, which it is for the caller to show.
  bool isExcepted(uint64_t first, uint64_t last) {
    const Value exact = RangeEvaluator(tolerance_, first, last, 0, false)(tolerance_.exact);
    if (!exact.is(Bits) && !exact.is(NaN))
      return false;
    const uint64_t bits = exact.is(NaN) ? canonicalNaNBits(format_) : exact.bits.getZExtValue();
    if (magnitudeOf(bits, format_) < infinityBits(format_) &&
        magnitudeOf(first, tolerance_.inputFormat) < infinityBits(tolerance_.inputFormat))
      return false;
    std::vector<Exceptions::Range>& ranges = exceptions_.ranges;
    if (!ranges.empty() && ranges.back().last + 1 == first && ranges.back().exact == bits)
      ranges.back().last = last;
    else if (ranges.size() < mostExceptions)
      ranges.push_back({first, last, bits});
    else
      return false;
    return true;
  }

  bool holds(uint64_t first, uint64_t last) {
    bool usedError = false, usedDirection = false;
    for (const bool roundsUp : {false, true})
      for (const int error : {0, 1, -1}) {
        if ((roundsUp && !usedDirection) || (error != 0 && !usedError))
          continue;
        RangeEvaluator evaluate(tolerance_, first, last, error, roundsUp);
        if (!isNear(evaluate))
          return false;
        usedError |= evaluate.usedError();
        usedDirection |= evaluate.usedDirection();
      }
    return true;
  }

  bool isNear(RangeEvaluator& evaluate) {
    const Value exact = evaluate(tolerance_.exact);
    if (exact.is(Unknown))
      return false;
    const Value result = evaluate(formula_), operand = evaluate(tolerance_.exact[0]);
    if (isAnyNaN(exact, format_) || isAnyNaN(result, format_))
      return isAnyNaN(exact, format_) && isAnyNaN(result, format_);
    const Value& decisive = tolerance_.exactBySpecialResult ? exact : operand;
    if (decisive.is(Bits) ? isZeroOrInfinite(decisive.bits.getZExtValue(), format_)
                          : !isOrdinary(evaluate.rangeOf(decisive), &decisive == &exact))
      return exact.is(Bits) && result.is(Bits) && exact.bits == result.bits;
    if (exact.is(Bits) && result.is(Bits) &&
        std::abs(rankOf(exact.bits.getZExtValue(), format_) - rankOf(result.bits.getZExtValue(), format_)) <=
            tolerance_.steps)
      return true;
    const Value wanted = asNumber(exact, format_), got = asNumber(result, format_);
    if (!wanted.is(Number) || !got.is(Number))
      return false;
    const Interval range = hullOf(wanted.number);
    const double error = hullOf(got.number + -wanted.number).greatest(), least = range.least() - error;
    // The rounded function is half a step from the real one, and the two zeros are a step apart.
    if (error / ulpAt(least, format_) + 0.501 + (least > 0 ? 0 : 1) < tolerance_.steps + 1)
      return true;
    const bool flushes =
        result.is(Bits) && result.bits.isZero() && range.low > 0 && range.high < leastNormal(format_);
    exceptions_.flushes |= flushes;
    return flushes;
  }

  /// Whether numbers in that range are neither zero nor infinite, even once they are rounded.
  bool isOrdinary(const Interval& range, bool toBeRounded) const {
    return range.least() > (toBeRounded ? ulpAt(0, format_) : 0) && range.greatest() < overflowAt(format_);
  }

  Term formula_;
  const Tolerance& tolerance_;
  Format format_;
  Exceptions exceptions_;
  unsigned ranges_ = 0;
};

} // namespace

bool hasErrorAnalysis(MathFunction function) {
  return isLogarithm(function) || function == MathFunction::Exp || function == MathFunction::Exp2 ||
         function == MathFunction::Exp10;
}

std::optional<Exceptions> measureAccuracy(Term formula, const Tolerance& tolerance) {
  const auto functionsIn = [](Term root) {
    std::vector<Term> terms = postOrder(root);
    std::erase_if(terms, [](Term term) { return !term.is(Op::Math); });
    return terms;
  };
  // One error is varied at a time, and one unknown stands for the function.
  const std::vector<Term> inFormula = functionsIn(formula);
  if (inFormula.size() != 1 || functionsIn(tolerance.exact) != std::vector{tolerance.exact} ||
      std::ranges::count(postOrder(tolerance.exact), Op::FRoundToIntegral, &Term::op) != 0 ||
      !isApproximation(inFormula[0]) || isApproximation(tolerance.exact))
    return {};
  const FloatDetail made = FloatDetail::unpack(inFormula[0].detail());
  const MathFunction wanted = FloatDetail::unpack(tolerance.exact.detail()).function;
  if (!hasErrorAnalysis(wanted) ||
      made.function != (isLogarithm(wanted) ? MathFunction::Log2 : MathFunction::Exp2) ||
      approximationUlps(made.function, made.format) != 1)
    return {};
  return AccuracyProof(formula, tolerance).run();
}

} // namespace wavecheck
