#include "semantics/solver/solver.h"
#include "semantics/term/operators.h"
#include "semantics/term/rewrite.h"
#include "semantics/term/simd.h"
#include "semantics/term/walk.h"
#include "tests/support/random_terms.h"

#include <gtest/gtest.h>

#include <llvm/ADT/Sequence.h>

#include <cmath>
#include <numeric>
#include <set>

namespace wavecheck {
namespace {

/// Whether two terms agree on whole waves of edge-heavy inputs.
bool agreeOnWaves(Term a, Term b) {
  Tape tape(a.graph());
  const Column differs = tape.keep(ballot(ne(a, b)));
  std::vector<Column> inputs;
  for (const Term variable : tape.variables())
    inputs.push_back(tape.keep(variable));
  tape.finish();
  constexpr size_t waves = 16;
  Evaluator evaluator(tape, waves);
  std::mt19937_64 random(6);
  for (size_t i = 0; i < inputs.size(); ++i)
    for (size_t entry = 0; entry < evaluator.entries(inputs[i].perLane); ++entry)
      evaluator.write(inputs[i], entry, samples::edgyValue(random, tape.variables()[i]));
  evaluator.run();
  return llvm::all_of(llvm::seq(waves), [&](size_t wave) { return evaluator.read(differs, wave).isZero(); });
}

/// Shapes that random terms seldom take.
std::vector<Term> rareShapes(Graph& graph) {
  const auto lane = [&](const char* name, unsigned width) { return graph.input(name, width, Scope::Lane); };
  const Term a = lane("p", 4), b = lane("q", 4), c = lane("r", 4), d = lane("s", 4), wide = lane("t", 8),
             other = lane("u", 8), flag = lane("f", 1);
  const Term exec = graph.input("exec", 32, Scope::Wave, {.kind = Hint::Kind::LaneMask});
  const Term mask = graph.input("mask", 32, Scope::Wave), uniform = graph.input("uniform", 1, Scope::Wave),
             id = laneId(graph);
  const Term no = graph.boolean(false);
  const auto half = [&](const char* name) {
    return Float{graph.input(name, 16, Scope::Lane, {.kind = Hint::Kind::Float, .format = Format::Half}),
                 Format::Half};
  };
  const Float x = half("h"), y = half("k"), wideX = convert(x, Format::Single),
              wideY = convert(y, Format::Single);
  return {concat(c + d + zext(carry(a, b, no), 4), a + b),
          concat(c - d - zext(ult(a, b), 4), a - b),
          concat(c + 3 + zext(carry(a, a.like(5), no), 4), a + 5),
          concat(ite(flag, a, b), ite(flag, c, d)),
          concat(extract(wide, 4, 4) & extract(other, 4, 4), trunc(wide, 4) & trunc(other, 4)),
          concat(~extract(wide, 4, 4), ~trunc(wide, 4)),
          concat(sext(signBit(a), 3), a),
          concat(sext(extract(wide, 4, 4), 6), trunc(wide, 4)),
          a & (b & ~a),
          a & ~(a & b),
          (a & b) | (a & c),
          (a & b) ^ (a & c),
          ite(eq(a, b), a, b),
          ite(flag, ite(flag, a, b), c),
          eq(a + 1, a + 2),
          ult(a + b, a),
          (a + b) - a,
          a + (b - a),
          eq(ite(flag, a.like(1), 2), 2),
          trunc(ite(flag, a.like(1), 6), 2),
          slt(sext(a, 8), sext(b, 8)),
          zext(a, 8) + concat(b, a.like(0)),
          ite(eq(mask, 0), a, ite(laneBit(mask), b, a)),
          laneBit(ballot(flag)),
          laneBit(mask & exec),
          laneBit(~mask),
          laneBit(mask.like(-1)),
          laneBit(ite(uniform, mask, exec)),
          ballot(uniform),
          ballot(laneBit(mask)),
          ballot(flag & uniform),
          ballot(ite(uniform, flag, ~flag)),
          sext(uniform, 32) & mask,
          ~sext(uniform, 32) & mask,
          ite(uniform, mask, 0) & mask,
          ~ite(uniform, 0, mask) & mask,
          ite(uniform, mask, 0) ^ ite(bit(exec, 0), 0, mask),
          ite(uniform, mask, 0) | ite(bit(exec, 0), mask, 0),
          eq(exec, 0),
          eq(ite(uniform, mask, 0), 0),
          readLane(mask, id),
          readLane(id, mask),
          readLane(ite(eq(id, 3), a, b), mask.like(3)),
          readLane(a + b, mask),
          readLane(readLane(a, wide), other),
          readLane(laneBit(exec), mask),
          readLane(laneBit(mask), trailingZeros(mask)),
          extract(extract(wide, 2, 5), 1, 3),
          convert(fadd(wideX, wideY), Format::Half).bits,
          convert(fmul(fneg(wideX), wideY), Format::Half, {.underflow = Underflow::FlushAfterRounding}).bits,
          convert(fdiv(wideX, wideY), Format::Half).bits,
          convert(fmin(wideX, wideY), Format::Half).bits,
          convert(fmul(fmax(fmin(wideX, wideY), wideX.like(0)), wideY), Format::Half).bits,
          fmax(ite(isSignalling(x), x.like(NAN), x), y).bits,
          fless(wideX, wideY),
          ite(flag, fneg(x), fneg(y)).bits,
          ite(flag, wideX, wideY).bits,
          convert(ite(flag, fneg(wideX), wideY.like(2)), Format::Half).bits,
          withNaN(x, ite(isNaN(x), y.bits, 0)).bits,
          withNaN(x, withNaN(x, y.bits).bits).bits};
}

bool crossesLanes(Term term) {
  return std::ranges::any_of(postOrder(term),
                             [](Term each) { return each.is(Op::Ballot) || each.is(Op::ReadLane); });
}

bool hasWideArithmetic(Term term) {
  return std::ranges::any_of(
      postOrder(term), [](Term each) { return hasTrait(each, OpTraits::Computes) && each.width() > 16; });
}

/// Applies rules one at a time in a graph that rewrites nothing, so that each answers for itself alone.
class RuleChecker {
public:
  Graph graph{32, Rewriting::None};
  std::map<std::string_view, unsigned> fired, proved;

  void check(Term root, unsigned mostTimes) {
    for (const Term term : postOrder(root)) {
      if (!seen_.insert(term.id()).second)
        continue;
      const auto operand = [&](size_t i) { return i < term.operands().size() ? term[i] : Term(); };
      for (const Rule* rule : rules_)
        if (fired[rule->name] < mostTimes && llvm::is_contained(rule->ops, term.op()))
          if (const Term result = rule->apply(
                  {graph, term.op(), term.width(), term.detail(), operand(0), operand(1), operand(2)}))
            compare(*rule, term, result);
    }
  }

private:
  void compare(const Rule& rule, Term before, Term after) {
    ++fired[rule.name];
    const std::string shown =
        std::string(rule.name) + ":\n" + toString(before) + "\nbecomes\n" + toString(after);
    EXPECT_TRUE(agreeOnWaves(before, after)) << shown;
    const bool isFloat =
        std::ranges::any_of(postOrder(before), [](Term each) { return hasTrait(each, OpTraits::Float); });
    // Z3 sees one lane, and takes seconds over wide floats.
    if (crossesLanes(before) || hasWideArithmetic(before) ||
        (isFloat && (proved[rule.name] >= 3 || postOrder(before).size() > 7)))
      return;
    const Satisfiability status = solve(ne(before, after), {.seconds = 0.5}).status;
    EXPECT_NE(status, Satisfiability::Satisfiable) << shown;
    proved[rule.name] += status == Satisfiability::Unsatisfiable ? 1 : 0;
  }

  std::vector<const Rule*> rules_ = allRules();
  std::set<unsigned> seen_;
};

TEST(Rewrites, EachOneIsChecked) {
  RuleChecker checker;
  for (const Term term : rareShapes(checker.graph))
    checker.check(term, UINT_MAX);
  std::mt19937_64 random(7);
  for (unsigned round = 0; round < 2000; ++round) {
    samples::TermPool pool(checker.graph, random);
    checker.check(pool.integer(round % 3 == 0 ? 1 : 8, 2 + round % 3), 10);
    checker.check(pool.real(samples::allFormats[round % 2 * (round / 2 % 4)], 1 + round % 3).bits, 25);
  }
  // These need all lanes, or conversions to f32, and are checked by evaluation alone.
  const std::set<std::string_view> onlyEvaluated{"ballot-of-logic",     "read-uniform",
                                                 "read-written-lane",   "read-through-operator",
                                                 "half-through-single", "compare-narrow"};
  for (const Rule* rule : allRules()) {
    EXPECT_GT(checker.fired[rule->name], 0U) << rule->name;
    EXPECT_TRUE(checker.proved[rule->name] > 0 || onlyEvaluated.contains(rule->name)) << rule->name;
  }
}

/// Rounding to f32 and on to f16, against rounding to f64 and on, for every second operand and a share of the
/// first ones: all, if WAVECHECK_EXHAUSTIVE is set. f64 holds the sums and products exactly, and errs too
/// little in a quotient to reach a tie.
TEST(Rewrites, HalfThroughSingleRoundsAsOnce) {
  Graph graph(64, Rewriting::None);
  const Term first = graph.input("first", 16, Scope::Wave), second = graph.input("second", 16, Scope::Wave);
  Term differs = graph.boolean(false);
  for (const auto operation : {fadd, fmul, fdiv}) {
    const auto through = [&](Format wide) {
      return convert(
                 operation(convert({first, Format::Half}, wide), convert({second, Format::Half}, wide), {}),
                 Format::Half)
          .bits;
    };
    differs = differs | ne(through(Format::Single), through(Format::Double));
  }
  Tape tape(graph, bestInstructionSet(), /*independentLanes=*/true);
  const Column a = tape.keep(first), b = tape.keep(second), result = tape.keep(differs);
  tape.finish();
  constexpr uint32_t all = 1 << 16;
  Evaluator evaluator(tape, all);
  std::iota(evaluator.plane(b.planes[0]), evaluator.plane(b.planes[0]) + all, 0);
  const std::vector<uint32_t> zeros(all);
  const bool exhaustive = getenv("WAVECHECK_EXHAUSTIVE") != nullptr;
  for (uint32_t x = 0; x < all / 2; x += exhaustive ? 1 : 31) {
    std::fill_n(evaluator.plane(a.planes[0]), all, x);
    evaluator.run();
    ASSERT_EQ(memcmp(evaluator.plane(result.planes[0]), zeros.data(), 4 * zeros.size()), 0) << x;
  }
}

TEST(Rewrites, TogetherTheyKeepTheValue) {
  std::mt19937_64 random(8);
  for (unsigned round = 0; round < 1500; ++round) {
    Graph plain(32, Rewriting::None), rewriting(32, round % 4 == 0 ? Rewriting::Light : Rewriting::Full);
    samples::TermPool pool(plain, random);
    const Term before =
        round % 3 == 0 ? pool.real(samples::allFormats[round / 3 % 4], 4).bits : pool.integer(8, 5);
    const Term after = Substitution(plain)(Substitution(rewriting)(before));
    ASSERT_TRUE(agreeOnWaves(before, after)) << toString(before) << "\nbecomes\n" << toString(after);
  }
}

TEST(Rewrites, GivenAndImpliesAreSound) {
  std::mt19937_64 random(9);
  Graph graph(32, Rewriting::None);
  unsigned implications = 0;
  for (unsigned round = 0; round < 3000; ++round) {
    samples::TermPool pool(graph, random);
    const Term condition = pool.integer(1, 3), other = pool.integer(1, 2);
    if (condition.isConstant() || other.isConstant() || !implies(condition, other))
      continue;
    ++implications;
    const Term value = ite(other, pool.integer(4, 1), pool.integer(4, 1));
    ASSERT_EQ(solve(condition & (~other | ne(given(condition, value), value))).status,
              Satisfiability::Unsatisfiable)
        << toString(condition);
  }
  EXPECT_GT(implications, 20U);
}

TEST(Rewrites, SplitWordsAndCarriesRejoin) {
  Graph graph;
  const Term a = graph.input("a", 64, Scope::Lane), b = graph.input("b", 64, Scope::Lane);
  const auto high = [](Term x) { return extract(x, 32, 32); };
  const auto add = [&](Term x, Term y) {
    return concat(high(x) + high(y) + zext(carry(trunc(x, 32), trunc(y, 32), graph.boolean(false)), 32),
                  trunc(x, 32) + trunc(y, 32));
  };
  EXPECT_EQ(add(a, b), a + b);
  EXPECT_EQ(add(add(a, a.like(-8)), a.like(24)), a + 16);
}

} // namespace
} // namespace wavecheck
