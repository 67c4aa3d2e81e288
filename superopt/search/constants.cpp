#include "superopt/search/constants.h"

#include <llvm/Support/MathExtras.h>

#include <numeric>
#include <random>
#include <set>
#include <span>

namespace wavecheck::superopt {
namespace {

using enum OperandType;

constexpr size_t mostOwnConstants = 6;

class ConstantList {
public:
  explicit ConstantList(OperandType type) : type_(type) {}

  void add(uint32_t bits, int weight) {
    if (widthOf(type_) == 16)
      bits &= 0xffff;
    if (type_ == PackedB16 || type_ == PackedF16)
      push((bits & 0xffff) * 0x10001, weight);
    if (type_ == F32 ? bits == 0 || (bits & 0x7f800000) != 0
                     : (type_ != PackedB16 && type_ != PackedF16) || bits >> 16 != 0)
      push(bits, weight);
  }

  std::vector<LikelyConstant> constants;

private:
  void push(uint32_t bits, int weight) {
    if (llvm::none_of(constants, [&](LikelyConstant known) { return known.bits == bits; }))
      constants.push_back({bits, weight});
  }

  OperandType type_;
};

/// The bounds of a clamp and the masks of bitwise operations show in the result.
std::vector<uint32_t> observedIn(const Aim& aim) {
  auto asSigned = [](uint32_t word) { return int32_t(word); };
  return {std::ranges::min(aim.wanted),
          std::ranges::max(aim.wanted),
          std::ranges::min(aim.wanted, {}, asSigned),
          std::ranges::max(aim.wanted, {}, asSigned),
          std::reduce(aim.wanted.begin(), aim.wanted.end(), 0U, std::bit_or()),
          std::reduce(aim.wanted.begin(), aim.wanted.end(), ~0U, std::bit_and())};
}

/// Evaluates a row of candidate constants at once, one test after another.
class ConstantSolver {
public:
  ConstantSolver(Runner& runner, const Equation& equation)
      : runner_(runner), equation_(equation), form_(equation.form), aim_(equation.aim),
        candidates_(runner.input(form_, equation.unknown)), width_(widthOf(form_.sources[equation.unknown])) {
  }

  /// Where each byte of the result depends only on that byte of the constant and those below, the bytes can
  /// be settled in turn. That covers logic, sums, products, v_perm_b32, and counts, which fit in one byte.
  std::optional<uint32_t> byteByByte(size_t tests) {
    uint32_t settled = 0;
    for (unsigned low = 0; low < width_; low += 8) {
      // Extending the sign comes first, since small numbers need no literal.
      uint32_t first = low > 0 && (settled >> (low - 1)) != 0 ? 0xff : 0;
      for (uint32_t byte = 0; byte < rowLength; ++byte)
        candidates_[byte] = settled | (byte ^ first) << low;
      if (!compare(tests, llvm::maskTrailingOnes<uint32_t>(low + 8)))
        return std::nullopt;
      size_t best =
          std::ranges::max_element(wrong_, {}, [](uint32_t bits) { return llvm::countr_zero(bits); }) -
          wrong_.begin();
      settled = candidates_[best];
      if (wrong_[best] == 0)
        return settled;
    }
    return std::nullopt;
  }

  /// A bound or a selected constant is the result in some test, or a source's value in some test.
  std::optional<uint32_t> amongSeen() {
    for (size_t source = 0; source < form_.sources.size(); ++source) {
      if (form_.sources[source] == Mask || (form_.result == Mask) == (source == equation_.unknown))
        continue;
      std::ranges::copy(source == equation_.unknown ? aim_.wanted : equation_.row(source), candidates_);
      if (std::optional<uint32_t> found = exactCandidate())
        return found;
    }
    return std::nullopt;
  }

  /// A class mask is the union of the classes that never give a wrong answer of true.
  std::optional<uint32_t> asUnionOfBits() {
    constexpr unsigned classes = 10;
    std::ranges::copy(equation_.row(0), runner_.input(form_, 0));
    uint32_t mask = 0;
    for (unsigned index = 0; index < classes; ++index) {
      std::fill_n(candidates_, rowLength, 1U << index);
      const uint32_t* result = runner_.run(form_);
      if (std::ranges::equal(aim_.wanted, std::span(result, rowLength), std::greater_equal()))
        mask |= 1U << index;
    }
    std::fill_n(candidates_, rowLength, mask);
    return aim_.accepts(runner_.run(form_)) ? std::optional(mask) : std::nullopt;
  }

  /// Float arithmetic is monotonic in each source, so ever finer grids close in on the constant.
  std::optional<uint32_t> byNarrowing() {
    constexpr size_t guidingTests = 3;
    unsigned unused = 32 - widthOf(form_.result);
    auto position = [&](uint32_t bits) {
      return (bits << unused >> 31) != 0 ? -int64_t(bits << unused << 1) : int64_t(bits << unused << 1);
    };
    uint32_t centre = 0;
    for (int step = int(width_) - 8;; step = std::max(step - 6, 0)) {
      for (uint32_t index = 0; index < rowLength; ++index)
        candidates_[index] = centre + ((index - uint32_t(rowLength / 2)) << step);
      if (step == 0)
        return exactCandidate();
      std::array<int64_t, rowLength> distance{};
      for (size_t test = 0; test < guidingTests; ++test) {
        const uint32_t* result = runTest(test);
        for (size_t index = 0; index < rowLength; ++index)
          distance[index] += std::abs(position(result[index]) - position(aim_.wanted[test]));
      }
      centre = candidates_[std::ranges::min_element(distance) - distance.begin()];
    }
  }

private:
  const uint32_t* runTest(size_t test) {
    for (size_t source = 0; source < form_.sources.size(); ++source) {
      if (source == equation_.unknown)
        continue;
      if (test >= quickTests && !rows_[source])
        rows_[source] = equation_.row(source);
      std::fill_n(runner_.input(form_, source), rowLength,
                  test < quickTests ? equation_.quick(source, test) : (*rows_[source])[test]);
    }
    return runner_.run(form_);
  }

  /// Notes each candidate's wrong bits. False as soon as none is right in `bits`.
  bool compare(size_t tests, uint32_t bits) {
    wrong_.fill(0);
    for (size_t test = 0; test < tests; ++test) {
      const uint32_t* result = runTest(test);
      uint32_t wanted = aim_.wanted[test];
      uint32_t care = aim_.care[test];
      uint32_t anyRight = 0;
      for (size_t index = 0; index < rowLength; ++index) {
        wrong_[index] |= (result[index] ^ wanted) & care;
        anyRight |= uint32_t((wrong_[index] & bits) == 0);
      }
      if (anyRight == 0)
        return false;
    }
    return true;
  }

  std::optional<uint32_t> exactCandidate() {
    if (!compare(rowLength, allBits))
      return std::nullopt;
    return candidates_[llvm::find(wrong_, 0) - wrong_.begin()];
  }

  Runner& runner_;
  const Equation& equation_;
  const Form& form_;
  const Aim& aim_;
  uint32_t* candidates_;
  unsigned width_;
  Row wrong_;
  std::array<std::optional<Row>, 3> rows_;
};

} // namespace

std::vector<LikelyConstant> likelyConstants(const Slice& slice, const Samples& samples, OperandType type) {
  ConstantList list(type);
  llvm::ArrayRef<uint32_t> own = llvm::ArrayRef(slice.constants()).take_back(mostOwnConstants);
  bool isFloat = formatOf(type) || type == PackedF16;
  uint32_t one = type == F32 ? 0x3f800000 : isFloat ? 0x3c00 : 1;
  list.add(0, 1);
  list.add(one, 1);
  for (uint32_t constant : own)
    list.add(constant, 1);
  if (isFloat) {
    uint32_t doubling = type == F32 ? 0x00800000 : 0x400;
    uint32_t sign = type == F32 ? 0x80000000 : 0x8000;
    for (uint32_t constant : {one + doubling, one - doubling, one ^ sign, sign})
      list.add(constant, 2);
    for (uint32_t constant : own)
      list.add(constant ^ sign, 2);
    return list.constants;
  }
  list.add(allBits, 1);
  for (uint32_t constant : {8, 16, 24, 31})
    list.add(constant, 2);
  for (uint32_t constant : observedIn(samples.aims()[0]))
    list.add(constant, 2);
  for (uint32_t constant : own) {
    bool isCount = constant < 32;
    for (uint32_t near : {constant + 1, constant - 1, isCount ? 32 - constant : -constant,
                          isCount ? 1U << constant : ~constant,
                          isCount ? (1U << constant) - 1 : uint32_t(llvm::popcount(constant)),
                          uint32_t(llvm::countr_zero(constant))})
      list.add(near, 3);
  }
  return list.constants;
}

ConstantScreen screenFor(Runner& runner, const Form& form, size_t unknown) {
  constexpr size_t tests = 32, few = 40;
  if (formatOf(form.sources[unknown]) || form.sources[unknown] == Mask || form.result == Mask)
    return {};
  std::mt19937 random(1);
  std::vector<Row> results(tests);
  std::iota(runner.input(form, unknown), runner.input(form, unknown) + rowLength, 0U);
  for (size_t test = 0; test < tests; ++test) {
    // The first tests have all mixtures of zeros and ones, which show each bound and each selected source.
    for (size_t source = 0; source < form.sources.size(); ++source)
      if (source != unknown)
        std::fill_n(runner.input(form, source), rowLength,
                    test < 8 ? -uint32_t(test >> source & 1)
                             : uint32_t(random()) >> (test % 4 == 0 ? 24 : 0));
    std::copy_n(runner.run(form), rowLength, results[test].begin());
  }
  auto screenOn = [&](uint32_t bits) {
    ConstantScreen screen{.bits = bits};
    std::set<std::array<uint8_t, tests>> seen;
    for (uint32_t constant = 0; constant < rowLength; ++constant) {
      std::array<uint8_t, tests> behaviour;
      for (size_t test = 0; test < tests; ++test)
        behaviour[test] = results[test][constant] & bits;
      if (seen.insert(behaviour).second)
        screen.constants.push_back(constant);
    }
    return screen;
  };
  ConstantScreen whole = screenOn(0xff);
  if (whole.constants.size() <= few)
    return whole;
  ConstantScreen low = screenOn(0x7);
  return low.constants.size() <= few ? low : whole;
}

std::optional<uint32_t> solveForConstant(Runner& runner, const Equation& equation, bool thorough) {
  ConstantSolver solver(runner, equation);
  const Form& form = equation.form;
  bool isFloat = formatOf(form.sources[equation.unknown]).has_value();
  std::optional<uint32_t> found;
  if (!isFloat && form.result != Mask && solver.byteByByte(quickTests))
    found = solver.byteByByte(rowLength);
  if (found || !thorough)
    return found;
  if (form.result == Mask && !isFloat && formatOf(form.sources[0]))
    return solver.asUnionOfBits();
  found = solver.amongSeen();
  return !found && isFloat && formatOf(form.result) ? solver.byNarrowing() : found;
}

} // namespace wavecheck::superopt
