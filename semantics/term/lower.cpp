#include "semantics/term/graph.h"
#include "semantics/term/operators.h"
#include "semantics/term/scalar.h"
#include "semantics/term/scalar_float.h"
#include "semantics/term/tape_code.h"

namespace wavecheck {
namespace {

using K = WordKernel;
using Fill = PlaneInfo::Fill;

unsigned wordsIn(unsigned width) { return (width + 31) / 32; }
unsigned topBits(unsigned width) { return (width - 1) % 32 + 1; }
uint32_t maskOf(unsigned bits) { return ~0U >> (32 - bits); }

/// Turns one term into operations on 32-bit planes.
class Lowering {
public:
  Lowering(TapeCode& code, Term term)
      : code_(code), term_(term), width_(term.width()), perLane_(code.perLane(term)) {}

  Planes run() {
    switch (term_.op()) {
    case Op::Const:
      return words(
          [&](unsigned i) { return constant(term_.value().extractBitsAsZExtValue(bitsOf(i), 32 * i)); });
    case Op::Var: return variable();
    case Op::LaneId: return code_.independentLanes ? variable() : Planes{code_.addPlane(Fill::LaneId, true)};
    case Op::LaneBit:
    case Op::Ballot:
    case Op::ReadLane: return code_.independentLanes ? independentLaneOperator() : laneOperator();
    default: break;
    }
    for (size_t i = 0; i < term_.operands().size(); ++i)
      in_[i] = operand(term_[i]);
    if (term_.is(Op::InitialByte) || term_.is(Op::Matrix) || code_.set == InstructionSet::Scalar)
      return scalar();
    return hasTrait(term_, OpTraits::Float) ? floatOperator() : integerOperator();
  }

private:
  unsigned bitsOf(unsigned word) const { return std::min(32U, width_ - 32 * word); }

  Planes words(llvm::function_ref<Plane(unsigned)> word) const {
    Planes planes;
    for (unsigned i = 0; i < wordsIn(width_); ++i)
      planes.push_back(word(i));
    return planes;
  }

  Planes variable() {
    code_.variables.push_back(term_);
    return words([&](unsigned) { return code_.addPlane(Fill::Variable, perLane_); });
  }

  Plane constant(uint32_t value) {
    const auto [found, isNew] = code_.constants.try_emplace(value | uint64_t{perLane_} << 32);
    if (isNew) {
      found->second = code_.addPlane(Fill::Constant, perLane_);
      code_.planes.back().constant = value;
    }
    return found->second;
  }

  bool isZero(Plane plane) const {
    return code_.planes[plane].fill == Fill::Constant && code_.planes[plane].constant == 0;
  }

  Planes emit(Kernel kernel, llvm::ArrayRef<Plane> inputs, uint32_t parameter, unsigned outputs,
              bool overLanes) {
    TapeEntry operation{.kernel = kernel,
                        .parameter = parameter,
                        .inputs = uint8_t(inputs.size()),
                        .outputs = uint8_t(outputs),
                        .perLane = overLanes};
    for (size_t i = 0; i < inputs.size(); ++i)
      code_.touch(operation.in[i] = inputs[i]);
    for (unsigned i = 0; i < outputs; ++i)
      operation.out[i] = code_.addPlane(Fill::Computed, perLane_);
    code_.operations.push_back(operation);
    return {operation.out, operation.out + outputs};
  }

  Plane apply(K kernel, llvm::ArrayRef<Plane> inputs, uint32_t parameter = 0) {
    return emit(wordKernel(code_.set, kernel), inputs, parameter, 1, perLane_)[0];
  }
  Planes applyWide(K kernel, llvm::ArrayRef<Plane> inputs) {
    return emit(wordKernel(code_.set, kernel), inputs, 0, 2, perLane_);
  }
  Planes acrossLanes(K kernel, llvm::ArrayRef<Plane> inputs, unsigned outputs = 1) {
    return emit(wordKernel(code_.set, kernel), inputs, code_.lanes, outputs, true);
  }

  /// An operand's planes, in this term's scope.
  Planes operand(Term term) {
    Planes planes = code_.lowered[term];
    if (!perLane_ || term.perLane())
      return planes;
    for (Plane& plane : planes) {
      if (code_.planes[plane].fill == Fill::Constant) {
        plane = constant(code_.planes[plane].constant);
        continue;
      }
      const auto [found, isNew] = code_.broadcasts.try_emplace(plane);
      if (isNew)
        found->second = acrossLanes(K::Broadcast, plane)[0];
      plane = found->second;
    }
    return planes;
  }

  /// Up to 32 bits of a value that is `width` bits wide.
  Plane field(const Planes& value, unsigned width, unsigned low, unsigned bits) {
    const unsigned word = low / 32, from = low % 32;
    if (from == 0 && (bits == 32 || low + bits == width))
      return value[word];
    return apply(K::Field, {value[word], value[from + bits > 32 ? word + 1 : word]}, from | bits << 8);
  }

  Planes masked(Planes value) {
    if (width_ % 32 != 0)
      value.back() = apply(K::Field, {value.back(), value.back()}, topBits(width_) << 8);
    return value;
  }

  Planes concatenate(const Planes& high, unsigned highWidth, const Planes& low, unsigned lowWidth) {
    return words([&](unsigned i) {
      const unsigned start = 32 * i, end = start + bitsOf(i);
      if (end <= lowWidth)
        return low[i];
      if (start >= lowWidth)
        return isZero(high[0]) && term_[0].isZero() ? high[0]
                                                    : field(high, highWidth, start - lowWidth, end - start);
      return isZero(high[0]) ? low[i] : apply(K::Deposit, {low[i], high[0]}, lowWidth - start);
    });
  }

  Planes signExtend(const Planes& value, unsigned from) {
    const Plane sign = field(value, from, from - 1, 1);
    return words([&](unsigned i) {
      if (32 * (i + 1) <= from)
        return value[i];
      if (32 * i >= from)
        return apply(K::Spread, sign, maskOf(bitsOf(i)));
      return apply(K::Or, {value[i], apply(K::Spread, sign, maskOf(bitsOf(i)) & ~maskOf(from % 32))});
    });
  }

  /// The words of a + b + carry, and then the carry out of the last.
  Planes sum(const Planes& a, const Planes& b, Plane carry) {
    Planes result;
    for (size_t i = 0; i < a.size(); ++i) {
      const Planes step = applyWide(K::AddWithCarry, {a[i], b[i], carry});
      result.push_back(step[0]);
      carry = step[1];
    }
    result.push_back(carry);
    return result;
  }

  Planes wideSum(const Planes& a, const Planes& b, uint32_t carry) {
    Planes result = sum(a, b, constant(carry));
    result.pop_back();
    return masked(result);
  }

  Planes inverted(const Planes& value) {
    return words([&](unsigned i) { return apply(K::XorParameter, value[i], maskOf(bitsOf(i))); });
  }

  Planes wideProduct(const Planes& a, const Planes& b) {
    Planes result(a.size(), constant(0));
    for (size_t i = 0; i < a.size(); ++i) {
      Plane carry = constant(0);
      for (size_t j = 0; i + j < a.size() && !isZero(a[i]); ++j) {
        if (isZero(b[j]) && (isZero(carry) || isZero(result[i + j]))) {
          result[i + j] = isZero(carry) ? result[i + j] : carry;
          carry = constant(0);
          continue;
        }
        const Planes step = applyWide(K::MulAdd, {a[i], b[j], result[i + j], carry});
        result[i + j] = step[0];
        carry = step[1];
      }
    }
    return masked(result);
  }

  Planes compare(K kernel, Planes a, Planes b, bool isSigned) {
    if (isSigned) {
      const uint32_t sign = 1U << (topBits(term_[0].width()) - 1);
      a.back() = apply(K::XorParameter, a.back(), sign);
      b.back() = apply(K::XorParameter, b.back(), sign);
    }
    Plane result = constant(kernel == K::Equal ? 1 : 0);
    for (size_t i = 0; i < a.size(); ++i)
      result = apply(kernel, {a[i], b[i], result});
    return {result};
  }

  Planes doubleWord(K kernel, const Planes& a, const Planes& b) {
    return width_ > 64 ? scalar() : masked(applyWide(kernel, {a[0], a[1], b[0], b[1]}));
  }

  /// A negative number shifts as the complement of its complement.
  Planes wideArithmeticShift(const Planes& a, const Planes& b) {
    if (width_ > 64)
      return scalar();
    const Plane sign = field(a, width_, width_ - 1, 1);
    const Planes fill = words([&](unsigned i) { return apply(K::Spread, sign, maskOf(bitsOf(i))); });
    return bitwise(K::Xor, doubleWord(K::LShr64, bitwise(K::Xor, a, fill), b), fill);
  }

  Planes bitwise(K kernel, const Planes& a, const Planes& b) {
    return words([&](unsigned i) { return apply(kernel, {a[i], b[i]}); });
  }

  Planes integerOperator() {
    const Planes &a = in_[0], &b = in_[1], &c = in_[2];
    const bool narrow = width_ <= 32;
    const unsigned from = term_[0].width();
    const auto word = [&](K kernel, uint32_t parameter) {
      return Planes{apply(kernel, {a[0], b.empty() ? a[0] : b[0]}, parameter)};
    };
    switch (term_.op()) {
    case Op::Not: return inverted(a);
    case Op::And: return bitwise(K::And, a, b);
    case Op::Or: return bitwise(K::Or, a, b);
    case Op::Xor: return bitwise(K::Xor, a, b);
    case Op::Add: return narrow ? word(K::Add, maskOf(width_)) : wideSum(a, b, 0);
    case Op::Sub: return narrow ? word(K::Sub, maskOf(width_)) : wideSum(a, inverted(b), 1);
    case Op::Mul: return narrow ? word(K::Mul, maskOf(width_)) : wideProduct(a, b);
    case Op::UDiv: return narrow ? word(K::Div, maskOf(width_)) : doubleWord(K::Div64, a, b);
    case Op::Carry: return {field(sum(a, b, c[0]), from + 1, from, 1)};
    case Op::Shl: return narrow ? word(K::Shl, width_) : doubleWord(K::Shl64, a, b);
    case Op::LShr: return narrow ? word(K::LShr, width_) : doubleWord(K::LShr64, a, b);
    case Op::AShr: return narrow ? word(K::AShr, width_) : wideArithmeticShift(a, b);
    case Op::Concat: return concatenate(a, from, b, term_[1].width());
    case Op::Extract:
      return words([&](unsigned i) { return field(a, from, term_.detail() + 32 * i, bitsOf(i)); });
    case Op::SExt: return signExtend(a, from);
    case Op::Ite:
      return words([&](unsigned i) { return b[i] == c[i] ? b[i] : apply(K::Select, {a[0], b[i], c[i]}); });
    case Op::Eq: return compare(K::Equal, a, b, false);
    case Op::Ult: return compare(K::Less, a, b, false);
    case Op::Slt: return compare(K::Less, a, b, true);
    case Op::Mix: {
      const Plane product = apply(K::Mul, {word(K::Xor, 0)[0], constant(mixFactor)}, maskOf(32));
      return {apply(K::Xor, {product, field({product}, 32, mixShift, 32 - mixShift)})};
    }
    case Op::Popcount: return word(K::Popcount, width_);
    case Op::LeadingZeros: return word(K::LeadingZeros, width_);
    case Op::TrailingZeros: return word(K::TrailingZeros, width_);
    default: return word(K::Reverse, width_);
    }
  }

  Planes floatOperator() {
    const FloatDetail detail = FloatDetail::unpack(term_.detail());
    const bool toInteger = term_.is(Op::ToSigned) || term_.is(Op::ToUnsigned);
    const Kernel kernel = floatKernel(code_.set, term_.op(), detail, toInteger ? width_ : term_[0].width());
    if (!kernel)
      return term_.is(Op::Fma) && detail.mode.rounding == Rounding::NearestEven ? scaledDoubleFma(detail)
                                                                                : scalar();
    llvm::SmallVector<Plane, 6> inputs;
    for (const Planes& planes : in_)
      inputs.append(
          {planes.empty() ? in_[0][0] : planes.front(), planes.empty() ? in_[0].back() : planes.back()});
    const Planes result = emit(kernel, inputs, term_.detail(), wordsIn(width_), perLane_);
    return detail.mode.underflow == Underflow::Keep ? result : flushed(result, detail.format);
  }

  /// Scaling after rounding is the same, unless the result is near either end of the range.
  Planes scaledDoubleFma(const FloatDetail& detail) {
    const FloatDetail plain{.format = Format::Double};
    const auto run = [&](Op op, llvm::ArrayRef<Plane> inputs, unsigned outputs) {
      return emit(floatKernel(code_.set, op, plain, 0), inputs, plain.pack(), outputs, perLane_);
    };
    const Planes sum = run(Op::Fma, {in_[0][0], in_[0][1], in_[1][0], in_[1][1], in_[2][0], in_[2][1]}, 2);
    const Planes scaled =
        run(Op::FMul, {sum[0], sum[1], constant(0), constant((1023 + detail.scale) << 20)}, 2);
    const unsigned margin = std::abs(detail.scale) + 2;
    const Plane offset = apply(K::Sub, {field(sum, 64, 52, 11), constant(margin)}, maskOf(32));
    const Plane middling = apply(K::Less, {offset, constant(2047 - 2 * margin), constant(0)});
    const Plane sure = apply(K::Or, {middling, run(Op::IsNaN, sum, 1)[0]});
    return scalar(apply(K::XorParameter, sure, 1), scaled);
  }

  /// Only a result that rounded to the least normal number needs the exact one to tell whether it is tiny.
  Planes flushed(const Planes& kept, Format format) {
    const uint64_t leastNormal = leastNormalBits(format);
    const bool wide = format == Format::Double;
    const Plane magnitude = field(kept, width_, wide ? 32 : 0, topBits(width_) - 1);
    const Plane restIsZero = wide ? apply(K::Equal, {kept[0], constant(0), constant(1)}) : constant(1);
    const Plane unsure =
        apply(K::Equal, {magnitude, constant(wide ? leastNormal >> 32 : leastNormal), restIsZero});
    const Kernel flush = floatKernel(code_.set, Op::Flush, {.format = format}, 0);
    return scalar(unsure, emit(flush, {kept.front(), kept.back()}, 0, kept.size(), perLane_));
  }

  Planes scalar(std::optional<Plane> only = {}, const Planes& otherwise = {}) {
    ScalarStep step{.term = term_, .only = only, .otherwise = otherwise};
    for (size_t i = 0; i < term_.operands().size(); ++i) {
      step.operands.push_back({{in_[i].begin(), in_[i].end()}, term_[i].width(), perLane_});
      for (const Plane plane : in_[i])
        code_.touch(plane);
    }
    for (const Plane plane : otherwise)
      code_.touch(plane);
    if (only)
      code_.touch(*only);
    Planes result = words([&](unsigned) { return code_.addPlane(Fill::Computed, perLane_); });
    step.result = {{result.begin(), result.end()}, width_, perLane_};
    code_.operations.push_back({.parameter = uint32_t(code_.scalarSteps.size()), .perLane = perLane_});
    code_.scalarSteps.push_back(std::move(step));
    return result;
  }

  Planes bitAtLane(const Planes& mask) {
    const Plane lane = code_.lowered[laneId(term_.graph())][0];
    const Planes shifted = applyWide(K::LShr64, {mask.front(), mask.back(), lane, constant(0)});
    return {field(shifted, 64, 0, 1)};
  }

  Planes independentLaneOperator() {
    Planes a = code_.lowered[term_[0]];
    if (term_.is(Op::LaneBit))
      return bitAtLane(a);
    return term_.is(Op::Ballot) ? signExtend(a, 1) : a;
  }

  Planes laneOperator() {
    Planes a = code_.lowered[term_[0]];
    if (term_.is(Op::LaneBit))
      return term_[0].perLane() ? bitAtLane(a) : acrossLanes(K::LaneBit, a);
    if (term_.is(Op::Ballot))
      return term_[0].perLane() ? acrossLanes(K::Ballot, a, wordsIn(width_)) : signExtend(a, 1);
    if (!term_[0].perLane())
      return operand(term_[0]);
    const Plane lane = code_.lowered[term_[1]][0];
    return words([&](unsigned i) {
      return acrossLanes(term_[1].perLane() ? K::Shuffle : K::ReadLane, {a[i], lane})[0];
    });
  }

  TapeCode& code_;
  Term term_;
  unsigned width_;
  bool perLane_;
  Planes in_[3];
};

} // namespace

Planes lowerTerm(TapeCode& code, Term term) {
  if (const Term lane = term.is(Op::LaneBit) ? laneId(term.graph()) : Term();
      lane && code.lowered[lane].empty()) {
    const Planes planes = Lowering(code, lane).run();
    code.lowered[lane] = planes;
  }
  return Lowering(code, term).run();
}

} // namespace wavecheck
