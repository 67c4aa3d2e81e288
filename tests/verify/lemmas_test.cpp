#include "tests/support/expansion_mutants.h"
#include "tests/support/lemma_checks.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace wavecheck::samples {
namespace {

constexpr uint64_t stride = 509;

TEST(Lemmas, HoldOnASampleOfEachEnumeration) {
  for (const auto& [name, run] : lemmaChecks()) {
    LemmaCheck check({stride});
    run(check);
    EXPECT_EQ(describeFailures(check), "") << name;
  }
}

TEST(Lemmas, EachHardReciprocalIsNeeded) {
  LemmaCheck check({.grantsHardReciprocals = false});
  std::vector<LemmaCheck::Pair> pairs;
  for (uint64_t quotient = 2; quotient <= 256; ++quotient)
    pairs.emplace_back((uint64_t{1} << 32) / quotient + 1, UINT32_MAX);
  check.run(LemmaCheck::holds(
                divisionOfWords(check.steps, check.unit(3), trunc(check.second, 32), trunc(check.first, 32))),
            pairs, oneUlp);
  std::set<uint32_t> needed;
  for (const uint64_t divisor : std::exchange(check.failures, {}))
    needed.insert(std::bit_cast<uint32_t>(float(divisor)) & 0x7fffff);

  const Lemma lemma = divisionOfSingles(check.steps, check.graph.boolean(true), check.single(check.second),
                                        check.single(check.first));
  check.run(LemmaCheck::holds(lemma), {{0x3fffffff, 0x3f800000}}, oneUlp);
  for (const uint64_t divisor : check.failures)
    needed.insert(divisor & 0x7fffff);
  EXPECT_THAT(needed, testing::ElementsAreArray(hardFractions));
}

TEST(Lemmas, TheDocumentedBoundIsTooWeakForDoubles) {
  LemmaCheck roots({stride});
  checkRootOfDouble(roots, 3, false, roughErrors);
  EXPECT_GT(roots.failures.size(), 10U);

  LemmaCheck quotients({stride});
  const Lemma lemma = divisionOfDoubles(quotients.steps, false, {quotients.second, Format::Double},
                                        {quotients.first, Format::Double});
  quotients.run(LemmaCheck::holds(lemma), {{0x3fffffffffffffff, 0x3ff0000000000000}}, roughErrors);
  EXPECT_EQ(quotients.failures.size(), 1U);
}

TEST(Lemmas, ProveEachExpansionAndNoMutant) {
  for (const Expansion& expansion : expansions()) {
    const ExpansionMutants mutants = tryExpansionMutants(expansion, expansion.type == "i64" ? 17 : 3);
    EXPECT_TRUE(mutants.originalProved) << expansion.text();
    EXPECT_GE(mutants.tried, 8U) << expansion.text();
    EXPECT_THAT(mutants.proved, testing::IsEmpty()) << expansion.text();
  }
}

} // namespace
} // namespace wavecheck::samples
