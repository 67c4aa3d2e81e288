#include "semantics/term/scalar.h"
#include "semantics/term/simd.h"
#include "semantics/term/walk.h"
#include "tests/support/random_terms.h"

#include <gtest/gtest.h>

#include <llvm/ADT/StringExtras.h>

#include <cmath>

namespace wavecheck {
namespace {

using llvm::APInt;

uint64_t valueOf(Term term) { return term.value().getZExtValue(); }

TEST(Operators, SimdFormsAgreeWithScalarOnes) {
  constexpr size_t entries = 700;
  Graph graph(64, Rewriting::None);
  const std::vector<Term> terms = samples::everyOperator(graph, {1, 7, 16, 31, 32, 33, 48, 64, 65, 128, 160});
  std::vector<std::vector<APInt>> expected;
  std::vector<InstructionSet> sets = availableInstructionSets();
  sets.insert(sets.begin(), InstructionSet::Scalar);
  for (const InstructionSet set : sets) {
    Tape tape(graph, set, /*independentLanes=*/true);
    std::vector<Column> columns, inputs;
    for (const Term term : terms)
      columns.push_back(tape.keep(term));
    for (const Term variable : tape.variables())
      inputs.push_back(tape.keep(variable));
    tape.finish();
    Evaluator evaluator(tape, entries);
    std::mt19937_64 random(1);
    for (size_t i = 0; i < inputs.size(); ++i)
      for (size_t entry = 0; entry < entries; ++entry)
        evaluator.write(inputs[i], entry, samples::edgyValue(random, tape.variables()[i]));
    evaluator.run();
    expected.resize(terms.size());
    for (size_t i = 0; i < terms.size(); ++i)
      for (size_t entry = 0; entry < entries; ++entry) {
        const APInt value = evaluator.read(columns[i], entry);
        if (set == InstructionSet::Scalar) {
          expected[i].push_back(value);
        } else if (value != expected[i][entry]) {
          std::string operands;
          for (const Term variable : variablesOf(terms[i]))
            operands +=
                " " +
                llvm::toString(
                    evaluator.read(inputs[llvm::find(tape.variables(), variable) - tape.variables().begin()],
                                   entry),
                    16, false);
          ADD_FAILURE() << "set " << int(set) << ": " << toString(terms[i]) << " on" << operands << " gives "
                        << llvm::toString(value, 16, false);
          break;
        }
      }
  }
}

TEST(Operators, TininessIsJudgedAsAsked) {
  Graph graph;
  const auto product = [&](uint32_t a, uint32_t b, Underflow underflow) {
    return valueOf(fmul({graph.constant(32, a)}, {graph.constant(32, b)}, {.underflow = underflow}).bits);
  };
  // Denormal rounding reaches the least normal number, and rounding with an unbounded exponent does not.
  EXPECT_EQ(product(0x00800000, 0x3f7fffff, Underflow::Keep), 0x00800000U);
  EXPECT_EQ(product(0x00800000, 0x3f7fffff, Underflow::FlushAfterRounding), 0U);
  // (1 + 2^-23)(1 - 2^-23) is tiny only before rounding.
  EXPECT_EQ(product(0x00800001, 0x3f7ffffe, Underflow::FlushAfterRounding), 0x00800000U);
  EXPECT_EQ(product(0x80800001, 0x3f7ffffe, Underflow::FlushBeforeRounding), 0x80000000U);
}

TEST(Operators, HalfFmaRoundsOnce) {
  Graph graph;
  const auto half = [&](uint16_t bits) { return Float{graph.constant(16, bits), Format::Half}; };
  EXPECT_EQ(valueOf(fma(half(0xd31c), half(0xe100), half(0x953b)).bits), 0x7871U);
}

TEST(Operators, DerivedIntegerFunctionsMatchApint) {
  Graph graph;
  std::mt19937_64 random(2);
  for (unsigned round = 0; round < 2000; ++round) {
    const unsigned width = 1 + random() % 100;
    const APInt a = samples::edgyBits(random, width), b = samples::edgyBits(random, width);
    const Term x = graph.constant(a), y = graph.constant(b);
    ASSERT_EQ(saddSat(x, y).value(), a.sadd_sat(b));
    ASSERT_EQ(ssubSat(x, y).value(), a.ssub_sat(b));
    ASSERT_EQ(uaddSat(x, y).value(), a.uadd_sat(b));
    ASSERT_EQ(usubSat(x, y).value(), a.usub_sat(b));
    ASSERT_EQ(smin(x, y).value(), llvm::APIntOps::smin(a, b));
    ASSERT_EQ(umax(x, y).value(), llvm::APIntOps::umax(a, b));
    ASSERT_EQ(popcount(x).value(), a.popcount());
    ASSERT_EQ(leadingZeros(x).value(), a.countl_zero());
    ASSERT_EQ(trailingZeros(x).value(), a.countr_zero());
    ASSERT_EQ(reverseBits(x).value(), a.reverseBits());
    ASSERT_TRUE(b.isZero() || (sdiv(x, y).value() == a.sdiv(b) && srem(x, y).value() == a.srem(b) &&
                               urem(x, y).value() == a.urem(b)));
  }
}

TEST(Operators, DerivedFloatFunctionsMatchTheCLibrary) {
  Graph graph;
  std::mt19937_64 random(3);
  for (unsigned round = 0; round < 2000; ++round) {
    const Float x{graph.constant(samples::edgyBits(random, 32, Format::Single))};
    const auto value = std::bit_cast<float>(uint32_t(valueOf(x.bits)));
    ASSERT_EQ(isDenormal(x).isOnes(), std::fpclassify(value) == FP_SUBNORMAL);
    ASSERT_EQ(isInClass(x, graph.constant(10, 0x100)).isOnes(), std::isnormal(value) && value > 0);
    ASSERT_EQ(isInClass(x, graph.constant(10, 0x024)).isOnes(),
              std::signbit(value) && (std::isinf(value) || value == 0));
    if (!std::isfinite(value) || value == 0)
      continue;
    int exponent = 0;
    ASSERT_EQ(frexpFraction(x).bits, x.like(std::frexp(value, &exponent)).bits);
    ASSERT_EQ(frexpExponent(x).value().getSExtValue(), exponent);
    ASSERT_EQ(stepBy(x, graph.constant(2, 1)).bits, x.like(std::nextafter(value, INFINITY)).bits);
    ASSERT_EQ(stepBy(x, graph.constant(2, 3)).bits, x.like(std::nextafter(value, -INFINITY)).bits);
  }
}

TEST(Operators, LaneOperatorsCrossLanes) {
  for (const unsigned lanes : {32U, 64U})
    for (const InstructionSet set : availableInstructionSets()) {
      Graph graph(lanes, Rewriting::None);
      const Term id = laneId(graph), mask = graph.input("mask", lanes, Scope::Wave);
      Tape tape(graph, set);
      const Column input = tape.keep(mask), odd = tape.keep(ballot(bit(id, 0) & laneBit(mask))),
                   first = tape.keep(readFirstLane(id * 3, mask)), next = tape.keep(readLane(id * 3, id + 1));
      tape.finish();
      Evaluator evaluator(tape, 2);
      evaluator.write(input, 1, APInt::getHighBitsSet(lanes, 4));
      evaluator.run();
      EXPECT_EQ(evaluator.read(odd, 1), APInt(lanes, 0xa).shl(lanes - 4));
      EXPECT_EQ(evaluator.read(first, 0), 0U);
      EXPECT_EQ(evaluator.read(first, 1), 3 * (lanes - 4));
      EXPECT_EQ(evaluator.read(next, lanes + 5), 18U);
      EXPECT_EQ(evaluator.read(next, 2 * lanes - 1), 0U);
    }
}

} // namespace
} // namespace wavecheck
