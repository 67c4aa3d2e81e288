#include "semantics/prover/accuracy.h"
#include "semantics/prover/axioms.h"
#include "semantics/prover/cases.h"
#include "semantics/prover/chains.h"
#include "semantics/prover/clauses.h"
#include "semantics/prover/enumerate.h"
#include "semantics/prover/search.h"
#include "semantics/term/operators.h"
#include "semantics/term/scalar.h"
#include "semantics/term/simd.h"
#include "tests/support/random_terms.h"

#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

namespace wavecheck {
namespace {

constexpr auto impossible = Satisfiability::Unsatisfiable;
constexpr auto possible = Satisfiability::Satisfiable;

Term input(Graph& graph, const std::string& name, unsigned width) {
  return graph.input(name, width, Scope::Lane);
}

/// Expects each condition to hold in every lane of some waves of edge-heavy inputs.
void expectAlways(llvm::ArrayRef<Term> conditions, size_t waves) {
  Tape tape(conditions[0].graph());
  std::vector<Column> fails, inputs;
  for (const Term condition : conditions)
    fails.push_back(tape.keep(ballot(~condition)));
  for (const Term variable : tape.variables())
    inputs.push_back(tape.keep(variable));
  tape.finish();
  Evaluator evaluator(tape, waves);
  std::mt19937_64 random(1);
  for (size_t i = 0; i < inputs.size(); ++i)
    for (size_t entry = 0; entry < evaluator.entries(inputs[i].perLane); ++entry)
      evaluator.write(inputs[i], entry, samples::edgyValue(random, tape.variables()[i]));
  evaluator.run();
  for (size_t i = 0; i < conditions.size(); ++i)
    for (size_t wave = 0; wave < waves; ++wave)
      ASSERT_TRUE(evaluator.read(fails[i], wave).isZero()) << toString(conditions[i]);
}

/// Every formula has a hidden model, or is a pigeonhole principle, which takes many restarts to refute.
TEST(Clauses, FindHiddenModelsAndRefutePigeonholes) {
  std::mt19937_64 random(2);
  int64_t steps = INT64_MAX;
  for (unsigned round = 0; round < 40; ++round) {
    constexpr unsigned variables = 150;
    ClauseSolver solver;
    std::vector<Literal> hidden;
    hidden.reserve(variables);
    for (unsigned i = 0; i < variables; ++i)
      hidden.push_back(solver.addVariable(false) ^ (random() & 1));
    std::vector<std::vector<Literal>> clauses;
    while (clauses.size() < 700) {
      const unsigned flips = 1 + random() % 6;
      std::vector<Literal>& clause = clauses.emplace_back();
      for (unsigned i = 0; i < 3; ++i)
        clause.push_back(hidden[random() % variables] ^ (flips >> i & 1));
      solver.addClause(clause);
      if (clauses.size() % 350 != 0)
        continue;
      ASSERT_EQ(solver.solve(steps), possible);
      for (const std::vector<Literal>& each : clauses)
        ASSERT_TRUE(std::ranges::any_of(each, [&](Literal literal) { return solver.valueOf(literal); }));
    }
  }
  constexpr unsigned holes = 7;
  ClauseSolver solver;
  for (unsigned pigeon = 0; pigeon <= holes; ++pigeon) {
    std::vector<Literal> places;
    for (unsigned hole = 0; hole < holes; ++hole) {
      places.push_back(solver.addVariable(false));
      for (unsigned other = 0; other < pigeon; ++other)
        solver.addClause({places.back() ^ 1, 2 * (other * holes + hole) + 1});
    }
    solver.addClause(places);
    int64_t few = 1000;
    EXPECT_EQ(solver.solve(few), pigeon < holes ? possible : Satisfiability::Unknown);
  }
  EXPECT_EQ(solver.solve(steps), impossible);
}

TEST(Search, AgreesWithEnumeration) {
  std::mt19937_64 random(3);
  unsigned impossibles = 0;
  for (unsigned round = 0; round < 1500; ++round) {
    Graph graph(64, Rewriting::None);
    samples::TermPool pool(graph, random);
    const Term condition = pool.integer(1, 4), fact = pool.integer(1, 3);
    Enumeration enumeration(condition & fact, isOpaque);
    if (enumeration.seconds() > 0.002)
      continue;
    const Satisfiability truth = enumeration.run(Deadline(10)).status;
    const SearchResult found = search(condition, fact, 10'000'000);
    ASSERT_TRUE(found.needsArithmetic || found.answer.status == truth) << toString(condition & fact);
    impossibles += found.answer.status == impossible ? 1 : 0;
  }
  EXPECT_GT(impossibles, 100U);
}

TEST(Search, TakesEqualOperandsForEqualResultsInThisLaneAlone) {
  Graph graph(64, Rewriting::Full);
  const Term p = input(graph, "p", 64), q = input(graph, "q", 64), lane = graph.constant(32, 0);
  const auto status = [&](Term a, Term b, Term fact) {
    return search(ne(a, b), fact, 10'000'000).answer.status;
  };
  const auto byteAt = [&](Term address) { return graph.make(Op::InitialByte, 8, {address}); };
  EXPECT_EQ(status(byteAt(p * p), byteAt(q * q), eq(p, q)), impossible);
  EXPECT_EQ(status(byteAt(p), byteAt(q), ule(p - q, 1)), possible);
  EXPECT_NE(status(readLane(p, lane), readLane(q, lane), eq(p, q)), impossible);
  EXPECT_NE(status(ballot(eq(p, 0)), ballot(eq(q, 0)), eq(p, q)), impossible);
}

TEST(Axioms, HoldForEveryOperator) {
  Graph graph(32, Rewriting::Full);
  std::vector<Term> terms = samples::everyOperator(graph, {7}), axioms;
  const Term exec = graph.input("exec", 32, Scope::Wave, {.kind = Hint::Kind::LaneMask});
  terms.insert(terms.end(), {exec, laneBit(exec), ballot(input(graph, "f", 1)),
                             readLane(input(graph, "v", 8), input(graph, "i", 5))});
  for (const Term term : terms) {
    llvm::append_range(axioms, axiomsOf(term));
    if (!hasTrait(term, OpTraits::Rounds) || term.is(Op::FRem))
      continue;
    // A twin with the same magnitudes, and each sign and order.
    std::vector<Term> operands;
    for (const Term operand : term.operands())
      operands.push_back(operand ^
                         shl(zext(input(graph, "s" + std::to_string(operands.size()), 1), operand.width()),
                             operand.width() - 1));
    if (hasTrait(term, OpTraits::Commutes)) {
      const Term swaps = input(graph, "swaps", 1), first = ite(swaps, operands[1], operands[0]);
      operands[1] = ite(swaps, operands[0], operands[1]);
      operands[0] = first;
    }
    llvm::append_range(axioms, axiomsOf(term, graph.make(term.op(), term.width(), operands, term.detail())));
  }
  EXPECT_GT(axioms.size(), 4000U);
  expectAlways(axioms, 24);
}

TEST(Chains, KeepTheirValueInAnyOrder) {
  std::mt19937_64 random(4);
  Graph graph(32, Rewriting::Full);
  constexpr Term (*links[])(Term, TermOrNumber) = {umin, umax, smin,
                                                   smax, operator+, operator^, operator&, operator| };
  std::vector<Term> same;
  for (unsigned round = 0; round < 300; ++round) {
    std::vector<Term> terms{input(graph, "a", 16), zext(input(graph, "b", 8), 16),
                            sext(input(graph, "c", 8), 16), graph.constant(samples::edgyBits(random, 16))};
    for (unsigned step = 0; step < 7; ++step) {
      const Float a{terms.back(), Format::Half}, b{terms[random() % terms.size()], Format::Half};
      const unsigned kind = (round + random() % 4 / 3) % 10;
      terms.push_back(kind < 8 ? links[kind](a.bits, b.bits) : kind == 8 ? fmin(a, b).bits : fmax(a, b).bits);
    }
    same.push_back(eq(terms.back(), sortingChains(graph, true)(terms.back())));
  }
  expectAlways(same, 16);
}

TEST(Lanes, SeeWhatTheyWouldRead) {
  Graph graph(32, Rewriting::Light);
  const Term x = input(graph, "x", 32), id = laneId(graph);
  const Term own = ite(laneBit(graph.input("m", 32, Scope::Wave)), x + id, ballot(bit(x, 0)));
  const Term value = own ^ readLane(own, id - 3) ^ readLane(readLane(x, id + 1), x);
  std::vector<Term> same;
  for (const unsigned lane : {0, 2, 31})
    same.push_back(eq(seenFromLane(graph, lane)(value), readLane(value, id.like(lane))));
  expectAlways(same, 16);
}

/// The expansion of llvm.exp or llvm.log, with these for the two parts of its constant.
Float expansion(MathFunction function, Float x, double high, double low) {
  const Float factor = function == MathFunction::Log ? approximateMath(MathFunction::Log2, x) : x;
  const Float product = fmul(factor, x.like(high));
  const Float error = fma(factor, x.like(low), fma(factor, x.like(high), fneg(product)));
  if (function == MathFunction::Log)
    return ite(fless(fabs(factor), x.like(INFINITY)), fadd(product, error), factor);
  const Float whole = roundToIntegral(product, Rounding::NearestEven);
  const Float power =
      fscale(approximateMath(MathFunction::Exp2, fadd(fsub(product, whole), error)), toSigned(whole, 32));
  return ite(fless(x, x.like(-17)), x.like(0), ite(fless(x.like(11.09), x), x.like(INFINITY), power));
}

/// With halves, enumeration gives the truth.
TEST(Accuracy, IsShownOnlyOfFormulasThatHaveIt) {
  unsigned shown = 0, refused = 0;
  for (const MathFunction function : {MathFunction::Exp, MathFunction::Log})
    for (unsigned steps = 1; steps <= 4; ++steps)
      for (int offset = -4; offset <= 4; offset += 4) {
        Graph graph(64, Rewriting::None);
        const Float x{input(graph, "x", 16), Format::Half}, exact = exactMath(function, x);
        const bool isLog = function == MathFunction::Log;
        const double constant = isLog ? std::numbers::ln2 : std::numbers::log2e;
        const double high = valueOfBits(Format::Half, roundedBits(Format::Half, constant));
        const Float formula = expansion(function, x, high, constant - high + offset * (isLog ? 3e-4 : 5e-5));
        const std::optional<Exceptions> exceptions =
            measureAccuracy(formula.bits, {exact.bits, Format::Half, steps, isLog});
        ++(exceptions ? shown : refused);
        if (!exceptions)
          continue;
        Term fails = ~(isNaN(formula) & isNaN(exact));
        for (int step = -int(steps); step <= int(steps); ++step)
          fails = fails & ne(formula.bits, stepBy(exact, graph.constant(8, step)).bits);
        if (exceptions->flushes)
          fails = fails & ~(eq(formula.bits, 0) & ule(exact.bits, 0x400));
        for (const Exceptions::Range& range : exceptions->ranges)
          fails =
              ite(ule(x.bits - range.first, range.last - range.first), ne(exact.bits, range.exact), fails);
        ASSERT_EQ(Enumeration(fails, isOpaque).run(Deadline(10)).status, impossible)
            << toString(formula.bits);
      }
  EXPECT_GT(shown, 3U);
  EXPECT_GT(refused, 3U);
}

} // namespace
} // namespace wavecheck
