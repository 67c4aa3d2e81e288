#include "semantics/term/operators.h"
#include "semantics/term/scalar.h"
#include "semantics/term/scalar_float.h"
#include "semantics/term/sieve.h"
#include "semantics/term/walk.h"
#include "tests/support/random_terms.h"

#include <gtest/gtest.h>

namespace wavecheck {
namespace {

/// Puts terms to a sieve on a table of inputs. The per-wave variable picks a term and a row, so one
/// compilation serves them all.
class Table {
public:
  explicit Table(Graph& graph)
      : graph_(graph), choice_(graph.input("choice", 32, Scope::Wave)), differs_(graph.boolean(false)) {}

  void add(Term term) {
    const Term row = trunc(choice_, rowBits);
    std::vector<std::map<unsigned, llvm::APInt>> inputs(rows);
    const auto column = [&](llvm::function_ref<llvm::APInt(unsigned)> value) {
      Term all = graph_.constant(value(0));
      for (unsigned i = 1; i < rows; ++i)
        all = ite(eq(row, i), graph_.constant(value(i)), all);
      return all;
    };
    Substitution fill(graph_);
    for (const Term variable : variablesOf(term))
      fill.replace(variable, column([&](unsigned i) {
                     return inputs[i][variable.id()] = samples::edgyValue(random_, variable);
                   }));
    const Term expected = column([&](unsigned i) {
      return ScalarEvaluator([&](Term leaf, uint64_t) { return inputs[i].at(leaf.id()); })(term);
    });
    differs_ = differs_ | (eq(lshr(choice_, rowBits), int64_t(terms_.size())) & ne(fill(term), expected));
    terms_.push_back(term);
  }

  void check() const {
    const std::unique_ptr<Sieve> sieve = Sieve::compile(differs_);
    ASSERT_TRUE(sieve);
    for (uint32_t choice = 0; choice < terms_.size() * rows; ++choice)
      ASSERT_FALSE(sieve->mayHold(choice)) << toString(terms_[choice / rows]) << " in row " << choice % rows;
  }

private:
  static constexpr unsigned rowBits = 4, rows = 1 << rowBits;

  Graph& graph_;
  Term choice_;
  Term differs_;
  std::vector<Term> terms_;
  std::mt19937_64 random_{1};
};

bool flushes(Term term) {
  return std::ranges::any_of(postOrder(term), [](Term each) {
    return each.is(Op::Flush) || (hasTrait(each, OpTraits::Float) &&
                                  FloatDetail::unpack(each.detail()).mode.underflow != Underflow::Keep);
  });
}

void checkAgainstScalarForms(Graph& graph, std::vector<Term> terms, size_t least) {
  constexpr size_t together = 10;
  std::erase_if(terms, [](Term term) { return !Sieve::takes(term) || flushes(term); });
  EXPECT_GE(terms.size(), least);
  for (llvm::ArrayRef<Term> rest = terms; !rest.empty();
       rest = rest.drop_front(std::min(together, rest.size()))) {
    Table table(graph);
    for (const Term term : rest.take_front(together))
      table.add(term);
    table.check();
  }
}

TEST(Sieve, EachOperatorAgreesWithItsScalarForm) {
  Graph graph(64, Rewriting::None);
  checkAgainstScalarForms(graph, samples::everyOperator(graph, {1, 7, 32, 48, 64}), 200);
}

TEST(Sieve, NaNsOfChainedOperatorsHaveTheScalarFormsBits) {
  Graph graph(64, Rewriting::None);
  std::mt19937_64 random(2);
  samples::TermPool pool(graph, random);
  std::vector<Term> terms(400);
  std::ranges::generate(terms, [&] { return pool.real(samples::allFormats[random() % 4], 2).bits; });
  checkAgainstScalarForms(graph, terms, 60);
}

TEST(Sieve, TriesEveryPerLaneValue) {
  Graph graph;
  const Term wave = graph.input("wave", 32, Scope::Wave), lane = graph.input("lane", 9, Scope::Lane);
  const std::unique_ptr<Sieve> sieve = Sieve::compile(eq(zext(lane, 32), wave));
  for (uint32_t value = 0; value < 600; ++value)
    ASSERT_EQ(sieve->mayHold(value), value < 512) << value;
}

TEST(Sieve, LeavesWhatMightBeFlushedToItsCaller) {
  for (const Format format : {Format::Half, Format::BFloat, Format::Single}) {
    Graph graph(64, Rewriting::None);
    const Float x{trunc(graph.input("x", 32, Scope::Wave), widthOf(format)), format};
    for (const Float result : {flush(x), fmul(x, x.like(1), {.underflow = Underflow::FlushAfterRounding})}) {
      const std::unique_ptr<Sieve> sieve = Sieve::compile(isInfinite(result));
      for (const uint64_t sign : {uint64_t{0}, signMask(format)}) {
        EXPECT_FALSE(sieve->mayHold(sign));
        EXPECT_TRUE(sieve->mayHold(sign | 1));
        EXPECT_TRUE(sieve->mayHold(sign | leastNormalBits(format)));
        EXPECT_FALSE(sieve->mayHold(sign | (leastNormalBits(format) + 1)));
      }
    }
  }
}

} // namespace
} // namespace wavecheck
