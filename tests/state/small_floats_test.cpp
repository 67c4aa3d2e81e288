#include "semantics/state/small_floats.h"
#include "semantics/term/simd.h"

#include <gtest/gtest.h>

#include <numeric>

namespace wavecheck {
namespace {

/// Of what `result` is for each value of `input` in turn, unless `skipped` holds there.
uint32_t digestOf(Term input, Term result, Term skipped) {
  Tape tape(input.graph());
  const Column in = tape.keep(input), out = tape.keep(result), skip = tape.keep(skipped);
  tape.finish();
  const unsigned count = 1U << input.width();
  Evaluator evaluator(tape, count);
  std::iota(evaluator.plane(in.planes[0]), evaluator.plane(in.planes[0]) + count, 0);
  evaluator.run();
  uint32_t digest = 0;
  for (unsigned value = 0; value < count; ++value)
    if (evaluator.plane(skip.planes[0])[value] == 0)
      digest = (digest ^ digest >> 16) * 0x01000193 + evaluator.plane(out.planes[0])[value];
  return digest;
}

/// The digests are of what the Python package ml_dtypes 0.5.4 gives, with 0xffc00000 for any NaN.
TEST(SmallFloats, WidenEveryCodeAndNarrowEveryHalf) {
  using enum ElementType;
  const std::tuple<ElementType, uint32_t, uint32_t> cases[] = {
      {Fp8, 0x0e557eef, 0x5e6520e0},     {Bf8, 0x874156cc, 0xff3237f4}, {Fp8Fnuz, 0x94574c37, 0x87753ee1},
      {Bf8Fnuz, 0x322a0bba, 0x7c887132}, {Fp6, 0x15564513, 0x66ed0318}, {Bf6, 0x114dc0dc, 0xfcc51d70},
      {Fp4, 0xe33d617f, 0xfe353fc3},
  };
  for (const auto& [type, widened, narrowed] : cases) {
    Graph graph;
    const Term never = graph.boolean(false), code = graph.input("code", widthOf(type), Scope::Wave);
    const Float half{graph.input("half", 16, Scope::Wave), Format::Half};
    EXPECT_EQ(digestOf(code, widenSmall(code, type).bits, never), widened) << int(type);
    EXPECT_EQ(digestOf(half.bits, narrowSmall(convert(half, Format::Single), type, never), isNaN(half)),
              narrowed)
        << int(type);
  }
}

TEST(SmallFloats, RoundUpForAShareOfSeedsThatIsTheDistance) {
  Graph graph;
  // 1.03125 lies a quarter of the way from 1 to the next fp8, and 2^-10 half of the way to the least one.
  const std::tuple<double, uint32_t, unsigned> cases[] = {{1.03125, 0xc0000000, 0x38},
                                                          {0x1p-10, 0x80000000, 0}};
  for (const auto& [value, firstUp, below] : cases)
    for (const uint32_t seed : {0U, firstUp - 1, firstUp, ~0U})
      EXPECT_EQ(narrowSmall(floatConstant(graph, Format::Single, value), ElementType::Fp8,
                            graph.boolean(false), graph.constant(32, seed)),
                graph.constant(8, below + (seed >= firstUp)));
}

} // namespace
} // namespace wavecheck
