#include "semantics/prover/algebra.h"
#include "semantics/prover/audit.h"
#include "semantics/prover/diagram.h"
#include "semantics/prover/enumerate.h"
#include "semantics/prover/magnitudes.h"
#include "semantics/prover/proof_cache.h"
#include "semantics/prover/prover.h"
#include "semantics/prover/soft_float.h"
#include "semantics/term/operators.h"
#include "semantics/term/scalar.h"
#include "semantics/term/simd.h"
#include "semantics/term/walk.h"
#include "tests/support/random_terms.h"

#include <gtest/gtest.h>

#include <llvm/Support/FileSystem.h>

namespace wavecheck {
namespace {

constexpr auto impossible = Satisfiability::Unsatisfiable;
constexpr auto possible = Satisfiability::Satisfiable;

Term input(Graph& graph, const char* name, unsigned width) { return graph.input(name, width, Scope::Lane); }
Term high(Term word) { return extract(word, word.width() / 2, word.width() / 2); }
Term low(Term word) { return trunc(word, word.width() / 2); }
Term wideProduct(Term a, Term b) { return zext(a, 2 * a.width()) * zext(b, 2 * b.width()); }

TEST(Diagrams, EachOperatorsCircuitAgreesWithItsScalarForm) {
  Graph graph(64, Rewriting::None);
  std::mt19937_64 random(1);
  std::vector<Term> terms = samples::everyOperator(graph, {1, 7, 32, 65});
  terms.insert(terms.end(), {input(graph, "m", 16) * 10, input(graph, "m", 16) * -6});
  for (const Term term : terms)
    for (unsigned sample = 0; sample < 12 && !hasTrait(term, OpTraits::Rounds); ++sample) {
      // Interning keeps the operators that `make` would fold.
      const Term unfolded = Substitution(graph, [&](Term original, llvm::ArrayRef<Term> operands) {
        if (original.is(Op::Var))
          return graph.constant(samples::edgyValue(random, original));
        return operands.empty() ? original
                                : graph.intern(original.op(), original.width(), operands, original.detail());
      })(term);
      const Term same = eq(unfolded, graph.constant(ScalarEvaluator(Model())(unfolded)));
      ASSERT_EQ(decideByDiagram(same, isOpaque, 100'000).status, possible) << toString(unfolded);
    }
}

TEST(Diagrams, AgreeWithEnumeration) {
  std::mt19937_64 random(2);
  unsigned impossibles = 0;
  for (unsigned round = 0; round < 1500; ++round) {
    Graph graph(64, Rewriting::None);
    samples::TermPool pool(graph, random);
    const Term condition = pool.integer(1, 4) & pool.integer(1, 3);
    Enumeration enumeration(condition, isOpaque);
    if (enumeration.seconds() > 0.002)
      continue;
    const Answer truth = enumeration.run(Deadline(10)),
                 answer = decideByDiagram(condition, isOpaque, 100'000);
    ASSERT_TRUE(truth.status == impossible || ScalarEvaluator(truth.model)(condition).isOne())
        << toString(condition);
    ASSERT_TRUE(answer.status != impossible || truth.status == impossible) << toString(condition);
    const bool exact = std::ranges::none_of(postOrder(condition),
                                            [](Term term) { return term.is(Op::Mul) || term.is(Op::UDiv); });
    ASSERT_TRUE(!exact || answer.status != possible || ScalarEvaluator(answer.model)(condition).isOne())
        << toString(condition);
    impossibles += answer.status == impossible ? 1 : 0;
  }
  EXPECT_GT(impossibles, 100U);
}

TEST(SoftConversions, AgreeWithTheOperators) {
  constexpr size_t entries = 1024;
  Graph graph;
  std::vector<Term> terms = samples::everyOperator(graph, {});
  for (const Term term : std::vector(terms))
    if (term.is(Op::FMul))
      terms.push_back(
          graph.make(Op::FMul, term.width(),
                     {term[0], floatConstant(graph, FloatDetail::unpack(term.detail()).format, 0.125).bits},
                     term.detail()));
  std::erase_if(terms, [](Term term) { return withSoftConversions(term) == term; });
  EXPECT_GT(terms.size(), 200U);
  Tape tape(graph, bestInstructionSet(), /*independentLanes=*/true);
  std::vector<Column> differs, inputs;
  for (const Term term : terms)
    differs.push_back(tape.keep(ne(term, withSoftConversions(term))));
  for (const Term variable : tape.variables())
    inputs.push_back(tape.keep(variable));
  tape.finish();
  Evaluator evaluator(tape, entries);
  std::mt19937_64 random(3);
  for (size_t i = 0; i < inputs.size(); ++i)
    for (size_t entry = 0; entry < entries; ++entry)
      evaluator.write(inputs[i], entry, samples::edgyValue(random, tape.variables()[i]));
  evaluator.run();
  for (size_t i = 0; i < terms.size(); ++i)
    EXPECT_EQ(
        std::count(evaluator.plane(differs[i].planes[0]), evaluator.plane(differs[i].planes[0]) + entries, 1),
        0)
        << toString(terms[i]);
}

TEST(Algebra, JoinsWordsIntoProductsAndSums) {
  Graph graph(64, Rewriting::None);
  const Term a = input(graph, "a", 64), b = input(graph, "b", 64), no = graph.boolean(false);
  const Term first = wideProduct(low(a), low(b));
  EXPECT_TRUE(equalByAlgebra(a * b, concat(high(first) + low(a) * high(b) + high(a) * low(b), low(first))));
  EXPECT_FALSE(equalByAlgebra(a * b, concat(high(first) + low(a) * high(b), low(first))));
  EXPECT_TRUE(equalByAlgebra(
      a - b, concat(high(a) - high(b) - zext(borrow(low(a), low(b), no), 32), low(a) - low(b))));
  EXPECT_TRUE(equalByAlgebra(carry(a, b, no), carry(high(a), high(b), carry(low(a), low(b), no))));
}

/// Every multiplier and shift near the right ones, at a width where enumeration gives the truth.
TEST(Algebra, AcceptsOnlyReciprocalsThatDivide) {
  Graph graph;
  const Term x = input(graph, "x", 10);
  unsigned accepted = 0;
  for (int64_t divisor = 3; divisor < 40; ++divisor)
    for (unsigned shift = 9; shift < 17; ++shift)
      for (const int64_t error : {0, 1, 2}) {
        const Term quotient = extract(zext(x, 32) * ((1 << shift) / divisor + error), shift, 10);
        if (!equalByAlgebra(udiv(x, divisor), quotient))
          continue;
        ++accepted;
        ASSERT_EQ(Enumeration(ne(udiv(x, divisor), quotient), isOpaque).run(Deadline(10)).status, impossible)
            << toString(quotient);
      }
  EXPECT_GT(accepted, 50U);
}

TEST(Algebra, AcceptsOnlySignedReciprocalsThatDivide) {
  Graph graph;
  const Term x = input(graph, "x", 10);
  unsigned accepted = 0;
  for (int64_t divisor = 3; divisor < 24; ++divisor)
    for (unsigned shift = 8; shift < 15; ++shift)
      for (const int64_t error : {0, 1, 2}) {
        const Term quotient =
            extract(sext(x, 32) * ((1 << shift) / divisor + error), shift, 10) + zext(signBit(x), 10);
        if (!equalByAlgebra(sdiv(x, divisor), quotient))
          continue;
        ++accepted;
        ASSERT_EQ(Enumeration(ne(sdiv(x, divisor), quotient), isOpaque).run(Deadline(10)).status, impossible)
            << toString(quotient);
      }
  EXPECT_GT(accepted, 20U);
}

TEST(Algebra, NeverEquatesTermsThatDiffer) {
  std::mt19937_64 random(4);
  unsigned accepted = 0;
  for (unsigned round = 0; round < 400; ++round) {
    Graph graph(64, Rewriting::None), rewriting(64, Rewriting::Full);
    samples::TermPool pool(graph, random);
    const Term root = pool.integer(8, 4);
    const std::vector<Term> terms = postOrder({root, Substitution(graph)(Substitution(rewriting)(root))});
    for (unsigned pair = 0; pair < 40; ++pair) {
      const Term a = terms[random() % terms.size()], b = terms[random() % terms.size()];
      if (a == b || a.width() != b.width() || !equalByAlgebra(a, b))
        continue;
      ++accepted;
      for (unsigned sample = 0; sample < 200; ++sample)
        ASSERT_TRUE(
            ScalarEvaluator([&](Term leaf, uint64_t) { return samples::edgyValue(random, leaf); })(eq(a, b))
                .isOne())
            << toString(eq(a, b));
    }
  }
  EXPECT_GT(accepted, 20U);
}

TEST(Enumeration, CoversAnApproximationsWholeBound) {
  Graph graph;
  const Float x = convert({input(graph, "x", 16), Format::Half}, Format::Single);
  const Float approximate = approximateMath(MathFunction::Rcp, x), exact = fdiv(x.like(1), x);
  EXPECT_EQ(Enumeration(ne(approximate.bits, exact.bits), isOpaque).run(Deadline(10)).status, possible);
  EXPECT_EQ(Enumeration(ugt(approximate.bits - exact.bits + 1, 2), isOpaque).run(Deadline(10)).status,
            impossible);
}

/// Each failure is one input in 2^29, in a place where the first sieve's bets are lost or are won.
TEST(Enumeration, FindsALoneFailureThroughItsSieves) {
  Graph graph;
  const Term a = input(graph, "a", 16), b = concat(input(graph, "b", 13), graph.constant(3, 0));
  const Float x = convert({a, Format::Half}, Format::Single), y = convert({b, Format::Half}, Format::Single);
  const Float sum = withNaN(fadd(x, y), concat(a, b));
  for (const auto& [left, right] : {std::pair(0x3555U, 0x4248U), {0x7d55U, 0x4248U}}) {
    ScalarEvaluator evaluate(Model{.variables = {{"a", {16, left}}, {"b", {13, right >> 3}}}});
    const Term condition = eq(sum.bits, graph.constant(evaluate(sum.bits))) & eq(a * b, left * right);
    const Answer answer = Enumeration(condition, isOpaque).run(Deadline(20));
    ASSERT_EQ(answer.status, possible);
    EXPECT_TRUE(ScalarEvaluator(answer.model)(condition).isOne());
  }
}

TEST(Enumeration, TellsErrorsApartThatAlmostAlwaysRoundAlike) {
  Graph graph;
  const Float a{input(graph, "a", 16), Format::Half};
  const Float b{concat(input(graph, "b", 12), graph.constant(4, 4)), Format::Half};
  const Float x = convert(a, Format::Single), y = convert(b, Format::Single);
  const auto quotient = [&](Float reciprocal) { return convert(fmul(x, reciprocal), Format::Half).bits; };
  const Term differs = ne(quotient(approximateMath(MathFunction::Rcp, y)), quotient(fdiv(y.like(1), y)));
  EXPECT_EQ(Enumeration(differs, isOpaque).run(Deadline(20)).status, possible);
}

TEST(Magnitudes, DropOnlyFlushesThatDoNothing) {
  std::mt19937_64 random(5);
  const FloatMode flushing{.underflow = Underflow::FlushAfterRounding};
  unsigned changed = 0;
  for (unsigned round = 0; round < 300; ++round) {
    Graph graph(64, Rewriting::None);
    std::vector<Float> values;
    for (const char* name : {"a", "b"})
      values.push_back(
          convert({graph.input(name, 16, Scope::Lane, {Hint::Kind::Float, Format::Half}), Format::Half},
                  Format::Single));
    for (unsigned step = 0; step < 6; ++step) {
      const Float a = values.back(), b = values[random() % values.size()];
      const Float results[] = {fmul(a, b, flushing), flush(fmul(a, b)), fadd(a, fneg(b), flushing),
                               approximateMath(MathFunction::Rcp, a)};
      values.push_back(results[random() % std::size(results)]);
    }
    const Term before = values.back().bits, after = withoutIdleFlushes(before);
    changed += before != after ? 1 : 0;
    for (unsigned sample = 0; sample < 30; ++sample) {
      ScalarEvaluator evaluate([&](Term leaf, uint64_t) { return samples::edgyValue(random, leaf); });
      ASSERT_EQ(evaluate(before), evaluate(after)) << toString(before);
    }
  }
  EXPECT_GT(changed, 200U);
}

TEST(Prover, SplitsOnAPointersPlaceInThisLaneAlone) {
  Prover prover(64, /*maySolve=*/false);
  Graph& graph = prover.graph();
  const Term pointer = graph.input("p", 64, Scope::Lane, {Hint::Kind::GlobalPointer});
  const auto shifted = [&](Term by) { return lshr(input(graph, "x", 32), trunc(by, 2)); };
  const Term ofLaneZero = readLane(pointer, graph.constant(32, 0));
  EXPECT_NE(
      prover.findDifference(graph.boolean(true), shifted(pointer), shifted(ofLaneZero), {}, Deadline(10))
          .status,
      impossible);
}

TEST(Prover, TakesMixForAnyFunction) {
  Prover prover(64, /*maySolve=*/true);
  const Term a = input(prover.graph(), "a", 32), b = input(prover.graph(), "b", 32);
  const auto status = [&](Term premise, Term x, Term y) {
    return prover.findDifference(premise, x, y, {}, Deadline(10)).status;
  };
  EXPECT_EQ(status(eq(a, b), mix(a, a.like(1)), mix(b, a.like(1))), impossible);
  // The function that tests use is symmetric.
  EXPECT_NE(status(prover.graph().boolean(true), mix(a, b), mix(b, a)), impossible);
}

TEST(Prover, UsesAFactOnlyAsFarAsItGoes) {
  Prover prover(64, /*maySolve=*/true);
  const Term a = input(prover.graph(), "a", 32), always = prover.graph().boolean(true);
  EXPECT_EQ(prover.findDifference(always, a & 15, a, {ult(a, 16)}, Deadline(10)).status, impossible);
  const Answer answer = prover.findDifference(always, a & 15, a, {ult(a, 17)}, Deadline(10));
  ASSERT_EQ(answer.status, possible);
  EXPECT_EQ(answer.model.variables.at("a"), 16U);
}

TEST(Audit, FindsWhatNeedsLanesToDifferAndRespectsWhatIsGiven) {
  Graph graph;
  const Term x = input(graph, "x", 32), always = graph.boolean(true);
  const Term differs = ne(x, readLane(x, graph.constant(32, 0)));
  EXPECT_THROW(auditImpossible(differs, always, "a claim"), FailedAudit);
  EXPECT_THROW(auditImpossible(eq(x, 0x12345678), always, "a claim"), FailedAudit);
  EXPECT_NO_THROW(auditImpossible(differs, eq(x, 0), "a claim"));
}

TEST(Audit, GivesAllLanesOneMemory) {
  Graph graph;
  const Term own = input(graph, "p", 64), first = readLane(own, graph.constant(32, 0));
  const auto byteAt = [&](Term address) { return graph.make(Op::InitialByte, 8, {address}); };
  const Term differs = ne(byteAt(own), byteAt(first));
  EXPECT_THROW(auditImpossible(differs, graph.boolean(true), "a claim"), FailedAudit);
  EXPECT_NO_THROW(auditImpossible(differs & eq(own, first), graph.boolean(true), "a claim"));
}

TEST(Prover, RefutesAClaimThatAGuessIsRight) {
  Prover prover(64, /*maySolve=*/false, "");
  Graph& graph = prover.graph();
  const Term guess = input(graph, "guess", 32), found = input(graph, "found", 32);
  prover.noteGuess(guess);
  EXPECT_EQ(prover.findDifference(graph.boolean(true), found, guess, {}, Deadline(10)).status, possible);
}

TEST(ProofCache, FindsTheSameObligationUnderOtherNamesAndNoOther) {
  llvm::SmallString<64> folder;
  ASSERT_FALSE(llvm::sys::fs::createUniqueDirectory("wavecheck-cache", folder));
  Graph graph;
  const Term a = input(graph, "a", 8), b = input(graph, "b", 8);
  const auto entry = [&](Term failure, Term fact) {
    return ProofCache(std::string(folder), failure, fact, {});
  };
  entry(ult(a, 3), ugt(a, 5)).store({Method::Solve});
  ASSERT_TRUE(entry(ult(b, 3), ugt(b, 5)).find());
  EXPECT_EQ(entry(ult(b, 3), ugt(b, 5)).find()->method, Method::Solve);
  EXPECT_FALSE(entry(ult(b, 3), ugt(a, 5)).find());
  EXPECT_FALSE(entry(ult(a, 9), ugt(a, 5)).find());
  EXPECT_FALSE(llvm::sys::fs::remove_directories(folder));
}

} // namespace
} // namespace wavecheck
