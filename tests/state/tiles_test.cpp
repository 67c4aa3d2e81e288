#include "semantics/state/lanes.h"
#include "semantics/state/matrix_product.h"
#include "semantics/state/tile_loads.h"
#include "semantics/term/simd.h"

#include <gtest/gtest.h>

namespace wavecheck {
namespace {

/// Of a term that depends on the lane's index alone.
llvm::APInt valueIn(Term term, unsigned lane) {
  Tape tape(term.graph());
  const Column column = tape.keep(term);
  tape.finish();
  Evaluator evaluator(tape, 1);
  evaluator.run();
  return evaluator.read(column, column.perLane ? lane : 0);
}

/// The lanes and elements are those that AMD's rocjitsu emulator gives.
TEST(Tiles, TransposingLoadsDealOutColumns) {
  struct Case {
    std::string_view mnemonic;
    unsigned waveSize, lane, element, fromLane, fromElement;
  };
  const Case cases[] = {
      {"ds_read_b64_tr_b16", 64, 22, 3, 29, 2},  {"ds_read_b64_tr_b8", 64, 45, 6, 45, 5},
      {"ds_read_b64_tr_b8", 64, 3, 2, 4, 3},     {"ds_read_b64_tr_b4", 64, 53, 11, 59, 5},
      {"ds_read_b96_tr_b6", 64, 30, 1, 17, 14},  {"global_load_tr_b128", 32, 13, 2, 10, 5},
      {"global_load_tr_b128", 64, 45, 2, 14, 5}, {"global_load_tr_b64", 32, 26, 7, 31, 2},
      {"global_load_tr_b64", 64, 58, 1, 29, 2},  {"ds_load_tr16_b128", 32, 13, 2, 10, 5},
      {"ds_load_tr8_b64", 32, 26, 5, 29, 2},     {"ds_load_tr4_b64", 32, 21, 11, 27, 5},
      {"ds_load_tr6_b96", 32, 21, 9, 21, 5},     {"global_load_tr4_b64", 32, 3, 9, 17, 3},
      {"global_load_tr6_b96", 32, 30, 1, 5, 14},
  };
  for (const Case& each : cases) {
    Graph graph(each.waveSize);
    const Transposition& load = *llvm::find_if(
        transpositions(), [&](const Transposition& one) { return one.mnemonic == each.mnemonic; });
    std::vector<Term> tags(load.elements());
    for (unsigned element = 0; element < tags.size(); ++element)
      tags[element] = laneId(graph) * 100 + element;
    EXPECT_EQ(valueIn(extract(load.apply(join(tags)), 32 * each.element, 32), each.lane).getZExtValue(),
              100 * each.fromLane + each.fromElement)
        << each.mnemonic;
  }
}

/// CDNA 4 guide, V_PERMLANE16_SWAP_B32 and V_PERMLANE32_SWAP_B32.
TEST(Tiles, SwapsExchangeTheUpperRunOfTheFirstWithTheLowerOfTheSecond) {
  Graph graph;
  const Term first = laneId(graph), second = first + 100, all = graph.constant(64, -1);
  for (const unsigned span : {16, 32}) {
    const Term newFirst = fetchSwapped(second, all, span, true, {}).over(first);
    const Term newSecond = fetchSwapped(first, all, span, false, {}).over(second);
    EXPECT_EQ(valueIn(newFirst, 3), 3);
    EXPECT_EQ(valueIn(newFirst, span + 3), 103);
    EXPECT_EQ(valueIn(newSecond, 3), span + 3);
    EXPECT_EQ(valueIn(newSecond, span + 3), 100 + span + 3);
  }
}

TEST(Tiles, ALaneOfAReachesOneRowAndALaneOfBOneColumn) {
  Graph graph;
  const MatrixOperation& operation =
      *std::ranges::find(matrixOperations(), "mfma_f32_16x16x16_f16", &MatrixOperation::name);
  const std::vector<Term> reached = MatrixProduct(operation, MatrixUnit::Cdna3, 64, {})
                                        .reach(eq(laneId(graph), 32 + 6), eq(laneId(graph), 16 + 9));
  for (const unsigned lane : {0, 9, 16, 25, 31, 57})
    for (unsigned item = 0; item < 4; ++item)
      EXPECT_EQ(valueIn(reached[item], lane).isOne(), lane / 16 * 4 + item == 6 || lane % 16 == 9) << lane;
}

} // namespace
} // namespace wavecheck
