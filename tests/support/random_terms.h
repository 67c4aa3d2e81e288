#pragma once

#include "semantics/term/float_math.h"
#include "semantics/term/floats.h"
#include "semantics/term/graph.h"

#include <functional>
#include <map>
#include <optional>
#include <random>

namespace wavecheck::samples {

constexpr Format allFormats[] = {Format::Half, Format::BFloat, Format::Single, Format::Double};

/// Bit patterns that favour the edges of integers, and of `format` if one is given.
inline llvm::APInt edgyBits(std::mt19937_64& random, unsigned width, std::optional<Format> format = {}) {
  std::vector<uint64_t> words((width + 63) / 64);
  std::ranges::generate(words, std::ref(random));
  llvm::APInt bits(width, words);
  const auto place = unsigned(random() % width);
  if (format && random() % 4 != 0) {
    const int bias = exponentBias(*format);
    const int exponents[] = {0,        0,        1,         1,         bias - 1, bias,        bias,
                             bias + 1, bias / 2, bias + 15, bias + 31, 2 * bias, 2 * bias + 1};
    const uint64_t all = leastNormalBits(*format) - 1;
    const uint64_t fractions[] = {
        0, 0, 1, all, all - 1, quietMask(*format), random() & all, random() & all & all << random() % 12};
    const uint64_t exponent = std::min(exponents[random() % std::size(exponents)], 2 * bias + 1);
    return {width, (random() & signMask(*format)) | exponent << fractionBits(*format) |
                       fractions[random() % std::size(fractions)]};
  }
  switch (random() % 6) {
  case 0: return llvm::APInt::getOneBitSet(width, place) - random() % 2;
  case 1: return ~bits.lshr(place);
  case 2: return bits.lshr(place);
  case 3: return llvm::APInt(64, random() % (width + 2)).zextOrTrunc(width);
  default: return bits;
  }
}

/// One of every operator on variables, at many widths and in every format and mode.
inline std::vector<Term> everyOperator(Graph& graph, llvm::ArrayRef<unsigned> widths) {
  std::vector<Term> terms;
  const auto integer = [&](const char* name, unsigned width) {
    return graph.input(name + std::to_string(width), width, Scope::Lane);
  };
  for (const unsigned width : widths) {
    const Term a = integer("a", width), b = integer("b", width), c = integer("c", 1);
    terms.insert(terms.end(), {~a,
                               a & b,
                               a | b,
                               a ^ b,
                               a + b,
                               a - b,
                               a * b,
                               udiv(a, b),
                               carry(a, b, c),
                               shl(a, b),
                               lshr(a, b),
                               ashr(a, b),
                               concat(a, b),
                               concat(c, a),
                               concat(a, c),
                               zext(a, width + 40),
                               sext(a, width + 1),
                               sext(a, width + 70),
                               extract(a, width / 3, width - width / 3),
                               extract(a, width / 4, width / 2 + 1),
                               ite(c, a, b),
                               eq(a, b),
                               ult(a, b),
                               slt(a, b),
                               popcount(a),
                               leadingZeros(a),
                               trailingZeros(a),
                               reverseBits(a),
                               zext(a, 2 * width) * zext(b, 2 * width)});
  }
  terms.push_back(mix(integer("a", 32), integer("b", 32)));
  for (const Format format : allFormats) {
    const auto real = [&](const char* name) {
      const std::string full = name + std::to_string(unsigned(format));
      return Float{
          graph.input(full, widthOf(format), Scope::Lane, {.kind = Hint::Kind::Float, .format = format}),
          format};
    };
    const Float x = real("x"), y = real("y"), z = real("z");
    std::vector<Float> floats{frem(x, y),
                              fmin(x, y),
                              fmax(x, y),
                              flush(x),
                              withNaN(x, y.bits),
                              roundToIntegral(x, Rounding::NearestAway),
                              approximateMath(MathFunction::Rcp, x),
                              approximateMath(MathFunction::Sqrt, x),
                              exactMath(MathFunction::Pow, x, y)};
    for (const Rounding rounding :
         {Rounding::NearestEven, Rounding::Up, Rounding::Down, Rounding::TowardZero}) {
      floats.push_back(roundToIntegral(x, rounding));
      for (const unsigned width : {32, 64, 160})
        floats.insert(floats.end(), {fromSigned(integer("a", width), format, rounding),
                                     fromUnsigned(integer("a", width), format, rounding)});
      for (const Underflow underflow :
           {Underflow::Keep, Underflow::FlushAfterRounding, Underflow::FlushBeforeRounding}) {
        const FloatMode mode{rounding, underflow};
        floats.insert(floats.end(), {fadd(x, y, mode), fmul(x, y, mode), fdiv(x, y, mode), fma(x, y, z, mode),
                                     fsqrt(x, mode), fscale(x, integer("a", 32), mode)});
        if (widthOf(format) > 16)
          floats.insert(floats.end(), {fmaScaled(x, y, z, 64, mode), fmaScaled(x, y, z, -64, mode)});
        for (const Format to : allFormats)
          floats.push_back(convert(x, to, mode));
      }
    }
    for (const Float each : floats)
      terms.push_back(each.bits);
    terms.insert(terms.end(), {fless(x, y), fequal(x, y), isNaN(x)});
    for (const unsigned width : {32, 64, 128})
      terms.insert(terms.end(), {toSigned(x, width), toUnsigned(x, width)});
  }
  return terms;
}

inline llvm::APInt edgyValue(std::mt19937_64& random, Term variable) {
  const Hint hint = variable.graph().variable(variable).hint;
  llvm::APInt bits = edgyBits(random, variable.width(),
                              hint.kind == Hint::Kind::Float ? std::optional(hint.format) : std::nullopt);
  return hint.kind == Hint::Kind::LaneMask && bits.isZero() ? ~bits : bits;
}

/// Grows a pool of terms by applying random operators to the pool's members, the newest most often. Its few
/// variables and constants make the repeats that rewrites look for.
class TermPool {
public:
  TermPool(Graph& graph, std::mt19937_64& random) : graph_(graph), random_(random) {}

  /// A term of integer operators, at widths that Z3 decides at once.
  Term integer(unsigned width, unsigned depth) {
    std::vector<Term>& pool = pools_[width];
    if (depth == 0 || pick(8) == 0) {
      if (!pool.empty() && pick(2) == 0)
        return pool[pool.size() - 1 - pick(std::min<size_t>(pool.size(), 4))];
      return pick(3) == 0 ? graph_.constant(edgyBits(random_, width))
                          : graph_.input(std::string(1, char('a' + pick(2))) + std::to_string(width), width,
                                         Scope::Lane);
    }
    const Term term = width == 1 && pick(2) == 0 ? comparison(depth - 1) : operation(width, depth - 1);
    return pools_[width].emplace_back(term);
  }

  Float real(Format format, unsigned depth) {
    std::vector<Term>& pool = pools_[1000 + unsigned(format)];
    if (depth == 0 || pick(8) == 0) {
      constexpr double numbers[] = {1, -1, 2, -0.0, 0, 0.25, -3, 1e-7};
      if (!pool.empty() && pick(3) == 0)
        return {pool.back(), format};
      if (pick(3) == 0)
        return floatConstant(graph_, format, numbers[pick(std::size(numbers))]);
      const std::string name = std::string(1, char('x' + pick(2))) + std::to_string(unsigned(format));
      return {graph_.input(name, widthOf(format), Scope::Lane, {.kind = Hint::Kind::Float, .format = format}),
              format};
    }
    const Float result = floatOperation(format, depth - 1);
    pools_[1000 + unsigned(format)].push_back(result.bits);
    return result;
  }

private:
  unsigned pick(size_t count) { return random_() % count; }

  Term comparison(unsigned depth) {
    const unsigned width = 1 + pick(2) * 3 + pick(2) * 4;
    const Term a = integer(width, depth), b = integer(width, depth);
    switch (pick(4)) {
    case 0: return eq(a, b);
    case 1: return ult(a, b);
    case 2: return slt(a, b);
    default: return carry(a, b, integer(1, 0));
    }
  }

  Term operation(unsigned width, unsigned depth) {
    const unsigned part = width > 4 && pick(2) == 0 ? 4 : 1 + pick(width);
    const unsigned kind = pick(20);
    if (kind < 3 && part < width) {
      const Term low = integer(part, depth);
      return kind == 0   ? sext(low, width)
             : kind == 1 ? zext(low, width)
                         : concat(integer(width - part, depth), low);
    }
    if (kind < 6 && width < 8)
      return extract(integer(8, depth), pick(2) * pick(9 - width), width);
    const Term a = integer(width, depth);
    if (kind < 8)
      return ~a;
    const Term b = integer(width, depth);
    if (kind < 10)
      return ite(integer(1, depth), a, b);
    constexpr Op binary[] = {Op::And, Op::And,  Op::And, Op::Or,   Op::Or,  Op::Xor,
                             Op::Xor, Op::Add,  Op::Add, Op::Add,  Op::Sub, Op::Sub,
                             Op::Mul, Op::UDiv, Op::Shl, Op::LShr, Op::AShr};
    return graph_.make(binary[pick(std::size(binary))], width, {a, b});
  }

  Float floatOperation(Format format, unsigned depth) {
    const FloatMode mode{Rounding(pick(2) * pick(4)), Underflow(pick(2) * pick(3))};
    const unsigned kind = pick(20);
    if (kind < 4)
      return convert(real(allFormats[pick(2) == 0 ? 2 * pick(2) : pick(4)], depth), format, mode);
    if (kind == 4)
      return fromSigned(zext(integer(8, 0), 32), format);
    const Float a = real(format, depth);
    switch (kind) {
    case 5: return fneg(a);
    case 6: return pick(2) == 0 ? fabs(a) : a.withBits(a.bits | int64_t(signMask(format)));
    case 7: return flush(a);
    case 8: return pick(2) == 0 ? fsqrt(a, mode) : roundToIntegral(a, mode.rounding);
    case 9: return fscale(a, graph_.constant(32, int(pick(40)) - 20), mode);
    default: break;
    }
    const Float b = real(format, depth);
    switch (kind) {
    case 10: return fadd(a, b, mode);
    case 11: return fmul(a, b, mode);
    case 12: return fdiv(a, b, mode);
    case 13: return fma(a, b, real(format, depth), mode);
    case 14: return pick(2) == 0 ? fmin(a, b) : fmax(a, b);
    case 15: return ite(fless(a, b), a, b);
    case 16: return ite(fequal(a, b), b, fneg(a));
    case 17: return ite(isNaN(a), a, b);
    default: return withNaN(a, b.bits);
    }
  }

  Graph& graph_;
  std::mt19937_64& random_;
  std::map<unsigned, std::vector<Term>> pools_;
};

} // namespace wavecheck::samples
