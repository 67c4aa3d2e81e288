#include "semantics/state/lanes.h"

#include "semantics/term/graph.h"
#include "semantics/term/walk.h"
#include "support/errors.h"

#include <gtest/gtest.h>

// Instructions and intrinsics share these maps, so comparing the two sides cannot test them.

namespace wavecheck {
namespace {

constexpr uint64_t kept = 99;

class Lanes : public testing::Test {
protected:
  /// What `term` is in one lane.
  uint64_t inLane(Term term, uint64_t lane) {
    Substitution fix(graph, [&](Term original, llvm::ArrayRef<Term> operands) -> Term {
      if (original.is(Op::LaneId))
        return original.like(int64_t(lane));
      if (original.is(Op::LaneBit))
        return bit(operands[0], lane);
      if (original.is(Op::ReadLane))
        return original.like(int64_t(inLane(original[0], operands[1].value().getZExtValue() % 64)));
      return {};
    });
    return fix(term).value().getZExtValue();
  }

  uint64_t dpp(const Dpp& controls, uint64_t lane, uint64_t exec = ~uint64_t{0}) {
    return inLane(fetchDpp(value, graph.constant(64, exec), controls).over(value.like(kept)), lane);
  }

  Graph graph;
  Term value = laneId(graph) + 100;
  Term everyLane = graph.constant(64, ~uint64_t{0});
};

TEST_F(Lanes, DppControlsPickTheirSourceLanes) {
  const struct {
    unsigned control;
    uint64_t lane;
    uint64_t result;
  } cases[] = {{0x1b, 4, 107},   {0x101, 14, 115}, {0x101, 15, kept}, {0x113, 19, 116}, {0x113, 18, kept},
               {0x121, 16, 131}, {0x130, 31, 132}, {0x130, 63, kept}, {0x134, 63, 100}, {0x138, 0, kept},
               {0x13c, 0, 163},  {0x140, 17, 130}, {0x141, 9, 114},   {0x142, 20, 115}, {0x142, 3, kept},
               {0x143, 50, 131}, {0x155, 35, 137}, {0x163, 17, 118}};
  for (const auto& each : cases)
    EXPECT_EQ(dpp({each.control}, each.lane), each.result)
        << std::hex << each.control << std::dec << " in " << each.lane;
  EXPECT_THROW(dpp({0x131}, 0), Unsupported);
}

TEST_F(Lanes, DppMasksAndInactiveLanes) {
  EXPECT_EQ(dpp({.rowMask = 0xd}, 16), kept);
  EXPECT_EQ(dpp({.bankMask = 0xd}, 20), kept);
  EXPECT_EQ(dpp({.rowMask = 2, .bankMask = 2}, 20), 120U);
  EXPECT_EQ(dpp({0x101}, 0, 1), kept);
  EXPECT_EQ(dpp({.control = 0x101, .rule = {.boundControl = true}}, 0, 1), 0U);
  EXPECT_EQ(dpp({.control = 0x101, .rule = {.fetchInactive = true}}, 0, 1), 101U);
  EXPECT_EQ(inLane(fetchDpp8(value, everyLane, 5 << 3, false), 9), 113U);
}

TEST_F(Lanes, PermutesWithinAndAcrossRows) {
  Term selector = rowSelector(value.like(0x20), value.like(0x7));
  EXPECT_EQ(inLane(fetchInRow(value, everyLane, selector, false, {}).value, 17), 118U);
  EXPECT_EQ(inLane(fetchInRow(value, everyLane, selector, true, {}).value, 40), 155U);
  EXPECT_EQ(inLane(fetchOtherHalf(value), 3), 135U);
}

TEST_F(Lanes, Swizzles) {
  EXPECT_EQ(inLane(swizzle(value, everyLane, 0x801b), 5), 106U);
  EXPECT_EQ(inLane(swizzle(value, everyLane, 0x041f), 34), 135U);
  EXPECT_EQ(inLane(swizzle(value, everyLane, 0xc020), 63), 132U);
  EXPECT_EQ(inLane(swizzle(value, everyLane, 0xe000), 1), 116U);
  EXPECT_EQ(inLane(swizzle(value, everyLane.like(1), 0x041f), 0), 0U);
}

TEST_F(Lanes, PullsAndPushes) {
  Term next = (laneId(graph) + 1) * 4;
  EXPECT_EQ(inLane(pullFromLane(value, everyLane, next, 64), 31), 132U);
  EXPECT_EQ(inLane(pullFromLane(value, everyLane, next, 32), 31), 100U);
  EXPECT_EQ(inLane(pushToLane(value, everyLane, next, 64), 0), 163U);
  EXPECT_EQ(inLane(pushToLane(value, everyLane, next.like(8), 64), 2), 163U);
  EXPECT_EQ(inLane(pushToLane(value, everyLane, next.like(8), 64), 3), 0U);
}

TEST_F(Lanes, CountsLanesBelow) {
  EXPECT_EQ(inLane(countLanesBelow(value.like(-1), false), 40), 32U);
  EXPECT_EQ(inLane(countLanesBelow(value.like(-1), true), 40), 8U);
  EXPECT_EQ(inLane(countLanesBelow(value.like(5), false), 2), 1U);
}

} // namespace
} // namespace wavecheck
