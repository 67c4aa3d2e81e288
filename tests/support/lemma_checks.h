#pragma once

#include "semantics/prover/lemmas/lemma.h"
#include "semantics/state/rough_division.h"
#include "semantics/state/sampler.h"
#include "semantics/term/float_math.h"
#include "semantics/term/graph.h"
#include "semantics/term/walk.h"

#include <llvm/ADT/StringExtras.h>

#include <cmath>
#include <numeric>
#include <set>

// The enumerations behind docs/internals/lemmas.md. They run the lemmas' own terms. Tests run a sample of
// each, and bench_lemmas all of it.

namespace wavecheck::samples {

/// The fractions for which `hard-reciprocals` says that v_rcp_f32 is correctly rounded.
inline constexpr uint32_t hardFractions[] = {0x000000, 0x2e4c41, 0x302c0b, 0x3c5264, 0x3d6910, 0x3e82fa,
                                             0x4565c8, 0x46980c, 0x47ce0c, 0x4907da, 0x4e168a, 0x54c77b,
                                             0x5901b2, 0x5ee95c, 0x607038, 0x61fc78, 0x652598, 0x66c2b4,
                                             0x6865ac, 0x72b9d6, 0x7e03f8, 0x7fffff};

struct CheckScope {
  /// One in so many blocks of inputs is tried.
  uint64_t stride = 1;
  bool grantsHardReciprocals = true;
};

/// Evaluates a condition on many pairs of operands, with each error of the approximation.
class LemmaCheck {
public:
  explicit LemmaCheck(CheckScope scope) : scope_(scope) {
    steps.approximate = [this](MathFunction function, Float a) {
      return a.format == Format::Double ? ofDouble(function, a) : ofSingle(function, a);
    };
    steps.withPayload = [this](Float a) { return withNaN(a, zext(payload_, a.bits.width())); };
    steps.stage = [this](Term value) { return stages.emplace_back(value); };
  }

  Graph graph{64, Rewriting::Light};
  const Term first = graph.input("first", 64, Scope::Lane), second = graph.input("second", 64, Scope::Lane);
  /// For f32, steps from the nearest float. For f64, a relative error in units of 2^-53.
  const Term error = graph.input("error", 32, Scope::Wave);
  Steps steps;
  /// To be set before a lemma is built.
  bool reliesOnHardReciprocals = false;
  std::vector<Term> stages;
  /// The first operand of each failure, up to a limit.
  std::set<uint64_t> failures;
  uint64_t tried = 0;

  Float single(Term word) const { return {trunc(word, 32), Format::Single}; }
  FloatUnit unit(uint64_t keeps) { return unitKeeping(graph.constant(2, keeps), graph.constant(2, keeps)); }

  static Term holds(const Lemma& lemma) {
    Term all = lemma.condition.like(1);
    for (const auto& [computed, exact] : lemma.results)
      all = all & eq(computed, exact);
    return ~lemma.condition | all;
  }

  using Pair = std::pair<uint64_t, uint64_t>;
  /// Tries `operands(i)` for each i below `count`.
  template <typename Operands>
  void run(Term condition, uint64_t count, llvm::ArrayRef<int> errors, Operands operands) {
    constexpr uint64_t block = 1024;
    Tape tape(graph, bestInstructionSet(), /*independentLanes=*/true);
    const Column a = tape.keep(first), b = tape.keep(second), off = tape.keep(error),
                 nan = tape.keep(payload_);
    const Column fails = tape.keep(~condition);
    tape.finish();
    Evaluator evaluator(tape, block);
    uint32_t* const planes[] = {evaluator.plane(a.planes[0]), evaluator.plane(a.planes[1]),
                                evaluator.plane(b.planes[0]), evaluator.plane(b.planes[1])};
    const uint32_t* const results = evaluator.plane(fails.planes[0]);
    std::generate_n(evaluator.plane(nan.planes[0]), block, Random(1));
    const uint64_t stride = count < 64 * block ? 1 : scope_.stride;
    for (uint64_t start = 0; start < count; start += block * stride) {
      for (uint64_t i = 0; i < block; ++i) {
        const auto [x, y] = operands(std::min(start + i, count - 1));
        planes[0][i] = uint32_t(x);
        planes[1][i] = x >> 32;
        planes[2][i] = uint32_t(y);
        planes[3][i] = y >> 32;
      }
      for (const int each : errors) {
        std::fill_n(evaluator.plane(off.planes[0]), block, uint32_t(each));
        evaluator.run();
        tried += block;
        const bool failed = std::reduce(results, results + block, 0U, std::bit_or()) != 0;
        for (uint64_t i = 0; failed && i < block && failures.size() < 5000; ++i)
          if (results[i] != 0)
            failures.insert(uint64_t{planes[1][i]} << 32 | planes[0][i]);
      }
    }
  }

  void run(Term condition, llvm::ArrayRef<Pair> pairs, llvm::ArrayRef<int> errors) {
    run(condition, pairs.size(), errors, [&](uint64_t i) { return pairs[i]; });
  }

private:
  /// A neighbour of the nearest float is taken only if it is within one ulp of the exact value.
  Float ofSingle(MathFunction function, Float a) {
    const Float wide = convert(a, Format::Double), one = wide.like(1);
    const Float exact = function == MathFunction::Rcp    ? fdiv(one, wide)
                        : function == MathFunction::Sqrt ? fsqrt(wide)
                                                         : fdiv(one, fsqrt(wide));
    const Float nearest = convert(exact, Format::Single), moved = nearest.withBits(nearest.bits + error);
    const Float ulp =
        fmul(exact.withBits(exact.bits & int64_t(infinityBits(Format::Double))), one.like(0x1.00001p-23));
    Term allowed = fless(fabs(fsub(convert(moved, Format::Double), exact)), ulp);
    if (function == MathFunction::Rcp && scope_.grantsHardReciprocals && reliesOnHardReciprocals)
      for (const uint32_t fraction : hardFractions)
        allowed = allowed & ne(fractionField(a), fraction);
    return ite(allowed, moved, nearest);
  }

  Float ofDouble(MathFunction function, Float a) const {
    const Float nearest = exactMath(function, a);
    const Float relative = fmul(fromSigned(error, Format::Double), a.like(0x1p-53));
    return ite(isZero(nearest) | isInfinite(nearest), nearest, fma(nearest, relative, nearest));
  }

  CheckScope scope_;
  const Term payload_ = graph.input("payload", 32, Scope::Lane);
};

inline constexpr int oneUlp[] = {-1, 0, 1};
/// Up to 2^29 ulp, which is at most 2^-23 of the value.
inline constexpr int roughErrors[] = {0, 1 << 30, -(1 << 30), 987'654'321, -123'456'789, 3 << 24, -12'345};

inline uint64_t hashed(uint64_t index) { return Random(index * 0x9e3779b97f4a7c15)(); }

/// A number of any size, often with a long run of zeros or ones.
inline uint64_t edgy(uint64_t seed, unsigned width) {
  Random random(hashed(seed));
  const uint64_t bits = random.oneIn(2) ? random() : (uint64_t{1} << random.below(64)) + random.below(5) - 2;
  return (random.oneIn(4) ? ~bits : bits) >> (64 - width + random.below(2) * random.below(width));
}

/// The inverse z is at most 2^32 / y, and at most two below it. So no step wraps, and the quotient is at
/// most two too small. A range of y with one float needs only its ends tried.
inline void checkWords(LemmaCheck& check, uint64_t keeps) {
  check.reliesOnHardReciprocals = true;
  const Term y = trunc(check.first, 32), x = trunc(check.second, 32);
  const Lemma lemma = divisionOfWords(check.steps, check.unit(keeps), x, y);
  const auto shortfall = [&](Term inverse) {
    return check.first.like(int64_t{1} << 32) - zext(y, 64) * zext(inverse, 64);
  };
  const auto isClose = [&](Term inverse) { return ule(shortfall(inverse), zext(y, 64) * 2); };
  const Term estimate = check.stages[0], refined = check.stages[2];
  check.run(ule(shortfall(estimate), int64_t{1} << 32) & isClose(refined), 1 << 24, oneUlp,
            [](uint64_t i) { return LemmaCheck::Pair(i + 1, 0); });
  // From 2^24 up, the estimate is close already, and a step of Newton's can only bring it closer.
  check.run(isClose(estimate), (uint64_t{16} << 23) + 2, oneUlp, [](uint64_t i) {
    const uint64_t index = i / 2, step = uint64_t{2} << (index >> 23),
                   middle = ((1 << 23) + index % (1 << 23)) * step;
    const uint64_t reach = step / 2 - index % 2, below = index % (1 << 23) == 0 ? step / 4 : reach;
    return LemmaCheck::Pair(std::min<uint64_t>(i % 2 == 0 ? middle - below : middle + reach, UINT32_MAX), 0);
  });
  check.run(LemmaCheck::holds(lemma), 1 << 22, oneUlp,
            [](uint64_t i) { return LemmaCheck::Pair(edgy(2 * i, 32), edgy(2 * i + 1, 32)); });
}

/// For each significand of the divisor's float f, and any y within an ulp and a little of it, the estimate is
/// below 2^64 / y by less than 2^-20 of it.
inline void checkPairs(LemmaCheck& check, uint64_t keeps, MultiplyAdd form) {
  const Lemma lemma = divisionOfPairs(check.steps, check.unit(keeps), form, false, check.second, check.first);
  const Term estimate = check.stages[0];
  const Term slack = check.first.like((1 << 26) + 1), divisor = shl(check.first, 26);
  const auto scaled = [&](Term y) { return zext(y, 128) * zext(estimate, 128); };
  const Term one = shl(zext(slack.like(1), 128), 90);
  check.run(ule(scaled(divisor + slack), one) & uge(scaled(divisor - slack), one - lshr(one, 20)), 1 << 23,
            oneUlp, [](uint64_t i) { return LemmaCheck::Pair((1 << 23) + i, 0); });
  check.run(LemmaCheck::holds(lemma), 1 << 21, oneUlp,
            [](uint64_t i) { return LemmaCheck::Pair(edgy(2 * i, 64), edgy(2 * i + 1, 64)); });
}

/// A bound settles this one. The sample is of large dividends on both sides of a multiple of the divisor.
inline void checkAsFloats(LemmaCheck& check, uint64_t keeps, MultiplyAdd form, bool withSign) {
  const Term holds = LemmaCheck::holds(divisionAsFloats(check.steps, check.unit(keeps), form, withSign,
                                                        trunc(check.second, 32), trunc(check.first, 32)));
  check.run(holds, 1 << 24, oneUlp, [&](uint64_t i) {
    const uint64_t y = edgy(i, 24) + 1, most = (1 << 22) - edgy(~i, 22);
    const uint64_t x = y > most ? most : most / y * y - i % 2, signs = withSign ? hashed(i) : 0;
    return LemmaCheck::Pair(signs & 1 ? -y : y, signs & 2 ? -x : x);
  });
}

/// A float with that exponent field, and a fraction that is often at an edge.
inline uint64_t floatWith(Format format, uint64_t exponent, uint64_t seed) {
  const unsigned bits = fractionBits(format);
  return (hashed(seed) & signMask(format)) | exponent << bits | edgy(seed, bits);
}

/// Pairs whose quotient lies at or beside the middle of two denormals.
inline LemmaCheck::Pair nearDenormalTie(Format format, uint64_t seed) {
  Random random(hashed(seed));
  const unsigned bits = 1 + random.below(fractionBits(format));
  const double d = double(random() >> (64 - (fractionBits(format) + 1 - bits)) | 1),
               odd = double(random() >> (64 - bits) | 1);
  const int power = int(random.below(100)) + 1, least = 1 - exponentBias(format) - int(fractionBits(format));
  return {roundedBits(format, std::ldexp(d, power)),
          roundedBits(format, std::ldexp(d * odd, power + least - 1)) + random.below(3) - 1};
}

/// The last step can round wrongly only where the refined reciprocal r of the significand D has
/// |1 - D r| D near 1 or above. Those few divisors are tried with every numerator.
inline void checkSingles(LemmaCheck& check, bool keepsOutputs) {
  check.reliesOnHardReciprocals = true;
  const Float d = check.single(check.first), n = check.single(check.second);
  const Float estimate = flushedApproximation(check.steps, MathFunction::Rcp, d);
  const Float wide = convert(d, Format::Double);
  const Float refined = convert(refinedReciprocal(estimate, d), Format::Double);
  const Float error = fabs(fma(fneg(wide), refined, wide.like(1)));
  constexpr uint64_t one = 0x3f800000, fractions = 1 << 23, mostDoubtful = 16;
  check.run(fless(fmul(error, wide), wide.like(0x1p-23 - 0x1p-39)), fractions - mostDoubtful, oneUlp,
            [](uint64_t i) { return LemmaCheck::Pair(one + i, 0); });

  const Term holds =
      LemmaCheck::holds(divisionOfSingles(check.steps, check.graph.boolean(keepsOutputs), n, d));
  for (uint64_t fraction = fractions - mostDoubtful; fraction < fractions; ++fraction)
    check.run(holds, fractions, oneUlp,
              [&](uint64_t i) { return LemmaCheck::Pair(one + fraction, one + i); });
  check.run(holds, 1 << 24, oneUlp, [](uint64_t i) {
    return LemmaCheck::Pair(floatWith(Format::Single, i & 255, 2 * i),
                            floatWith(Format::Single, i >> 8 & 255, 2 * i + 1));
  });
  check.run(holds, 1 << 22, oneUlp, [](uint64_t i) { return nearDenormalTie(Format::Single, i); });
}

/// Every positive numerator, with each divisor whose exponent field is 0, 1, 30 or 31. Any other pair is one
/// of those times a power of two, or has other signs, and both pass through each step. A sample of them is
/// tried.
inline void checkHalves(LemmaCheck& check, uint64_t singles, uint64_t halves, MultiplyAdd form, bool all) {
  const FloatUnit unit = unitKeeping(check.graph.constant(2, singles), check.graph.constant(2, halves));
  const auto half = [](Term word) { return Float{trunc(word, 16), Format::Half}; };
  const Term holds =
      LemmaCheck::holds(divisionOfHalves(check.steps, unit, form, half(check.second), half(check.first)));
  if (all)
    check.run(holds, 1 << 27, oneUlp,
              [](uint64_t i) { return LemmaCheck::Pair(((i >> 15) - 2048) & 0x7fff, i & 0x7fff); });
  check.run(holds, 1 << 23, oneUlp,
            [](uint64_t i) { return LemmaCheck::Pair(hashed(i) & 0xffff, hashed(i) >> 48); });
}

inline uint64_t inverseOfOdd(uint64_t odd) {
  return llvm::APInt(64, odd).multiplicativeInverse().getZExtValue();
}

/// `hard-doubles` covers the 512 largest significands. Each is tried, from a correctly rounded estimate, with
/// the numerators that bring the quotient within 2^-50 ulp of a midpoint, and with each power of two.
inline void checkDoubles(LemmaCheck& check, bool comparesWords) {
  constexpr uint64_t top = uint64_t{1} << 53, one = uint64_t{1022} << 52;
  const Float d{check.first, Format::Double};
  const Term holds =
      LemmaCheck::holds(divisionOfDoubles(check.steps, comparesWords, {check.second, Format::Double}, d));
  const auto hardPairs = [&](uint64_t divisor, std::vector<LemmaCheck::Pair>& pairs) {
    // numerator 2^shift = divisor midpoint + k, for an odd midpoint of 54 bits.
    const int twos = std::countr_zero(divisor);
    for (const int shift : {53, 54})
      for (int64_t k = -16; k <= 16 && twos <= 4; ++k) {
        const uint64_t modulus = uint64_t{1} << (shift - twos);
        for (uint64_t middle = -(k >> twos) * inverseOfOdd(divisor >> twos) % modulus; middle < 2 * top;
             middle += modulus)
          if (const auto numerator = uint64_t((__int128{divisor} * middle + k) >> shift);
              k % (1 << twos) == 0 && middle >= top && numerator >> 52 == 1)
            pairs.emplace_back(one + divisor, one + numerator);
      }
  };
  std::vector<LemmaCheck::Pair> assumed, others;
  for (uint64_t below = 1; below <= 512; ++below) {
    hardPairs(top - below, assumed);
    for (uint64_t gap = 1015; gap < 1080; ++gap)
      assumed.emplace_back((uint64_t{2000} << 52) - below, (1999 - gap) << 52);
  }
  check.run(holds, assumed, {0});
  // The rest is argued by bounds, and sampled here.
  for (uint64_t i = 0; i < 1024; ++i) {
    hardPairs(top - 513 - i, others);
    hardPairs(top / 2 | hashed(i) >> 12, others);
  }
  const Term isAssumed = eq(extract(check.first, 9, 43), -1) | (isDenormal(d) & ne(check.error, 0));
  check.run(holds, others, roughErrors);
  check.run(holds | isAssumed, 1 << 22, roughErrors, [](uint64_t i) {
    return LemmaCheck::Pair(floatWith(Format::Double, hashed(i) % 2048, 2 * i),
                            floatWith(Format::Double, i % 2048, 2 * i + 1));
  });
  check.run(holds | isAssumed, 1 << 18, roughErrors,
            [](uint64_t i) { return nearDenormalTie(Format::Double, i); });
}

/// Every positive operand whose exponent field is below 66 or above 253. Between those nothing underflows, so
/// a factor of four passes through each step. The negative ones give a NaN at once. A sample of them is
/// tried.
inline void checkRootOfSingle(LemmaCheck& check, uint64_t keeps, bool byNeighbours) {
  const Float x = check.single(check.first);
  const Term holds = LemmaCheck::holds(byNeighbours ? rootByNeighbours(check.steps, x)
                                                    : rootOfSingle(check.steps, check.unit(keeps), x));
  check.run(holds, uint64_t{68} << 23, oneUlp,
            [](uint64_t i) { return LemmaCheck::Pair((i - (2 << 23)) & INT32_MAX, 0); });
  check.run(holds, 1 << 15, oneUlp,
            [](uint64_t i) { return LemmaCheck::Pair(floatWith(Format::Single, i & 255, i), 0); });
}

/// The operands from 1 to 4 whose root may lie within 2^-45 ulp of a midpoint: `hard-doubles` covers them.
inline std::vector<LemmaCheck::Pair> hardRadicands() {
  std::vector<LemmaCheck::Pair> operands;
  // significand 2^shift = midpoint^2 - k, for an odd midpoint of 54 bits.
  for (int64_t k = 1 - 2048; k < 2048; k += 8) {
    uint64_t root = 1;
    for (unsigned bit = 3; bit < 56; ++bit)
      root |= ((root * root - k) >> bit & 1) << (bit - 1);
    for (const unsigned shift : {54, 55})
      for (const uint64_t each : {root, -root}) {
        const uint64_t middle = each % (uint64_t{1} << 53) | uint64_t{1} << 53;
        const __int128 square = __int128{middle} * middle - k;
        if (square % (__int128{1} << shift) == 0 && square >> shift >> 52 == 1)
          operands.emplace_back((uint64_t{1022 + shift - 54} << 52) + uint64_t(square >> shift), 0);
      }
  }
  return operands;
}

inline void checkRootOfDouble(LemmaCheck& check, uint64_t keeps, bool knownFinite,
                              llvm::ArrayRef<int> onHardCases) {
  const Float x{check.first, Format::Double};
  const Term holds = LemmaCheck::holds(rootOfDouble(check.steps, check.unit(keeps), knownFinite, x));
  check.run(holds, hardRadicands(), onHardCases);
  const auto anyOperand = [](uint64_t i) { return floatWith(Format::Double, i % 2048, i); };
  check.run(holds, 1 << 18, {0}, [&](uint64_t i) { return LemmaCheck::Pair(anyOperand(i), 0); });
  check.run(holds, 1 << 18, roughErrors, [](uint64_t i) { return LemmaCheck::Pair(hashed(i), 0); });
}

/// Bounds settle the formulas that !fpmath and `contract` allow. This samples them with each pair of
/// exponents.
inline void checkRoughFormulas(LemmaCheck& check, uint64_t keeps) {
  using enum MathFunction;
  const FloatUnit unit = check.unit(keeps);
  const RoughDivision rough(unit, [&](MathFunction function, Float a) {
    return a.format == Format::Single ? flushedApproximation(check.steps, function, a)
                                      : check.steps.approximate(function, input(unit, a));
  });
  const auto isWithin = [&](Float computed, Float exact, int steps, Term isExact) {
    Term found = isNaN(computed) & isNaN(exact);
    for (int step = -steps; step <= steps; ++step) {
      const Float moved = stepBy(exact, ite(isExact, 0, check.error.like(step)));
      found = found | eq(computed.bits, moved.bits) | eq(computed.bits, output(unit, moved).bits);
    }
    return found;
  };
  const auto isSpecial = [](Float a) { return isZero(a) | isInfinite(a); };
  const Float b = check.single(check.first), a = check.single(check.second), x = input(unit, b);
  const Float inverseRoot = exactMath(Rsq, x);
  check.run(isWithin(rough.quotient(a, b), fdiv(input(unit, a), x), 3, isSpecial(a) | isSpecial(b)) &
                isWithin(rough.reciprocal(b), fdiv(b.like(1), x), 1, isSpecial(b)) &
                isWithin(rough.root(b), fsqrt(x), 1, isSpecial(b)) &
                isWithin(rough.unlessDenormal(Sqrt, b), fsqrt(x), 1, isSpecial(b)) &
                isWithin(rough.inverseRoot(b.like(-1), b), fneg(inverseRoot), 1, isSpecial(inverseRoot)),
            1 << 22, oneUlp, [](uint64_t i) {
              return LemmaCheck::Pair(floatWith(Format::Single, i & 255, 2 * i),
                                      floatWith(Format::Single, hashed(i) & 255, 2 * i + 1));
            });
  const Float wide{check.first, Format::Double}, exact = exactMath(Rsq, input(unit, wide));
  check.run(isWithin(rough.inverseRootOfDouble(wide.like(1), wide, true), exact, 1, isSpecial(exact)),
            1 << 18, roughErrors,
            [](uint64_t i) { return LemmaCheck::Pair(floatWith(Format::Double, hashed(i) % 2048, i), 0); });
}

struct NamedCheck {
  std::string name;
  std::function<void(LemmaCheck&)> run;
};

/// A check for each form of each lemma. Forms that differ only in flushes that never happen share the long
/// part of one.
inline std::vector<NamedCheck> lemmaChecks() {
  using enum MultiplyAdd;
  std::vector<NamedCheck> checks;
  const auto add = [&](const std::string& name, auto check, auto... arguments) {
    checks.push_back({(name + ... + ("/" + std::to_string(int(arguments)))),
                      [=](LemmaCheck& on) { check(on, arguments...); }});
  };
  for (const uint64_t keeps : {3, 0}) {
    add("words", checkWords, keeps);
    for (const MultiplyAdd form : {Fused, Flushing, Separate}) {
      add("pairs", checkPairs, keeps, form);
      if (keeps == 3 || form != Separate)
        add("as-floats", checkAsFloats, keeps, form, (form == Fused) == (keeps == 3));
      if (form != Separate) {
        add("halves", checkHalves, uint64_t{3}, keeps, form, true);
        add("halves", checkHalves, uint64_t{0}, keeps, form, false);
      }
    }
    add("singles", checkSingles, keeps == 3);
    add("doubles", checkDoubles, keeps == 3);
  }
  // A dynamic mode may flush only inputs or only results. A division's operands come flushed or not.
  for (const uint64_t keeps : {0, 1, 2, 3}) {
    add("root-of-single", checkRootOfSingle, keeps, false);
    for (const bool knownFinite : {false, true})
      add(
          "root-of-double",
          [](LemmaCheck& on, uint64_t mode, bool finite) { checkRootOfDouble(on, mode, finite, {0}); }, keeps,
          knownFinite);
    add("rough", checkRoughFormulas, keeps);
  }
  add("root-by-neighbours", checkRootOfSingle, uint64_t{3}, true);
  return checks;
}

inline std::string describeFailures(const LemmaCheck& check) {
  std::string text;
  for (const uint64_t operand : check.failures)
    text += text.size() < 200 ? " 0x" + llvm::utohexstr(operand) : "";
  return text;
}

} // namespace wavecheck::samples
