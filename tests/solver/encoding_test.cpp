#include "semantics/solver/solver.h"
#include "semantics/term/scalar.h"
#include "semantics/term/walk.h"
#include "tests/support/random_terms.h"

#include <gtest/gtest.h>

namespace wavecheck {
namespace {

TEST(Encoding, Z3FormsAgreeWithScalarOnes) {
  Graph graph(64, Rewriting::None);
  std::mt19937_64 random(4);
  for (const Term term : samples::everyOperator(graph, {1, 7, 32, 65})) {
    if (term.is(Op::Math) || term.is(Op::FRem) || term.is(Op::Mix))
      continue; // Unknown functions, to Z3.
    Term anyDiffers = graph.boolean(false);
    for (unsigned sample = 0; sample < 8; ++sample) {
      // Interning keeps the operators that `make` would fold.
      Substitution constants(graph, [&](Term original, llvm::ArrayRef<Term> operands) {
        if (original.is(Op::Var))
          return graph.constant(samples::edgyValue(random, original));
        return operands.empty() ? original
                                : graph.intern(original.op(), original.width(), operands, original.detail());
      });
      const Term unfolded = constants(term);
      anyDiffers = anyDiffers | ne(unfolded, graph.constant(ScalarEvaluator(Model())(unfolded)));
    }
    EXPECT_EQ(solve(anyDiffers).status, Satisfiability::Unsatisfiable) << toString(term);
  }
}

/// With constant operands Z3 folds floats in software, so this makes it build and solve their circuits.
TEST(Encoding, FloatCircuitsAgreeWithScalarForms) {
  Graph graph(64, Rewriting::None);
  std::mt19937_64 random(5);
  unsigned solved = 0;
  for (const Term term : samples::everyOperator(graph, {})) {
    const FloatDetail detail = FloatDetail::unpack(term.detail());
    if (term.is(Op::Math) || term.is(Op::FRem) || detail.format != Format::Half ||
        variablesOf(term)[0].width() > 32 || random() % 5 != 0)
      continue;
    // Z3 learns the variables' values only after it has built the circuit.
    for (unsigned sample = 0; sample < 3; ++sample, ++solved) {
      ScalarEvaluator evaluate([&](Term leaf, uint64_t) { return samples::edgyValue(random, leaf); });
      Term differs = ne(term, graph.constant(evaluate(term)));
      for (const Term variable : variablesOf(term))
        differs = differs & eq(variable, graph.constant(evaluate(variable)));
      ASSERT_EQ(solve(differs, {.seconds = 60}).status, Satisfiability::Unsatisfiable) << toString(differs);
    }
  }
  EXPECT_GT(solved, 50U);
}

TEST(Encoding, OtherLanesAreArbitrary) {
  Graph graph(64, Rewriting::None);
  const Term x = graph.input("x", 8, Scope::Lane), odd = bit(x, 0);
  EXPECT_EQ(solve(odd & eq(ballot(odd), 0)).status, Satisfiability::Unsatisfiable);
  EXPECT_EQ(solve(~odd & ne(ballot(odd), 0)).status, Satisfiability::Satisfiable);
  EXPECT_EQ(solve(ne(readLane(x, laneId(graph)), x)).status, Satisfiability::Unsatisfiable);
  EXPECT_EQ(solve(ne(readLane(x, graph.constant(32, 0)), x)).status, Satisfiability::Satisfiable);
}

TEST(Encoding, MemoryIsAFunctionOfTheAddress) {
  Graph graph;
  const Term p = graph.input("p", 64, Scope::Lane), q = graph.input("q", 64, Scope::Lane);
  const auto byte = [&](Term address) { return graph.make(Op::InitialByte, 8, {address}); };
  EXPECT_EQ(solve(eq(p + 1, q) & ne(byte(p + 1), byte(q))).status, Satisfiability::Unsatisfiable);
  const Answer answer = solve(eq(p, 64) & eq(byte(p), 7));
  EXPECT_EQ(answer.model.memory.at(64), 7);
}

TEST(Encoding, AHardQueryEndsUndecided) {
  Graph graph;
  const Term a = graph.input("a", 64, Scope::Lane), b = graph.input("b", 64, Scope::Lane),
             c = graph.input("c", 64, Scope::Lane);
  EXPECT_EQ(
      solve(ne(udiv(udiv(a, b), c), udiv(udiv(a, c), b)) & ne(b, 0) & ne(c, 0), {.seconds = 0.05}).status,
      Satisfiability::Unknown);
  EXPECT_EQ(solve(ult(a, b) & ult(b, a)).status, Satisfiability::Unsatisfiable);
}

} // namespace
} // namespace wavecheck
