#include "semantics/state/buffer.h"

#include "support/errors.h"

#include <gtest/gtest.h>

// Instructions and intrinsics share this addressing, so comparing the two sides cannot test it.

namespace wavecheck {
namespace {

/// Notes the addresses that are stored to.
class StoreLog final : public Effects {
public:
  void store(const Access& access, Bytes /*value*/) override {
    if (access.guard.isOnes())
      addresses.push_back(access.address.value().getZExtValue());
  }
  Bytes load(const Access& access) override {
    Graph& graph = access.address.graph();
    return {graph.constant(8 * access.bytes, 7), graph.constant(access.bytes, 0)};
  }
  Term atomic(const Access& access, const std::function<Term(Term)>& /*update*/) override {
    return load(access).bits;
  }
  void dereferenceable(const Access& /*access*/) override {}
  Term allocate(Space /*space*/, uint64_t /*bytes*/, uint64_t /*alignment*/) override { return {}; }
  void undefinedIf(Term /*condition*/) override {}
  void unmodelledIf(Term /*condition*/, std::string_view /*reason*/) override {}
  void assume(std::string_view /*id*/) override {}
  std::vector<Term> loop(std::vector<Term> values,
                         const std::function<LoopState(std::vector<Term>)>& /*iteration*/) override {
    return values;
  }

  std::vector<uint64_t> addresses;
};

struct BufferCase {
  unsigned generation;
  uint32_t stride;
  uint32_t records;
  uint32_t flags;
  std::optional<uint32_t> index;
  uint32_t offset;
  uint32_t scalarOffset;
  std::vector<uint64_t> stored; ///< By two dwords, to a buffer at 1000.
};

/// Bit 15 of the last word belongs to the format on every generation.
BufferAccess accessFor(Graph& graph, const BufferCase& each, uint32_t format = 0x8000) {
  const auto word = [&](uint32_t value) { return graph.constant(32, value); };
  return {each.generation,
          join({word(1000), word(each.stride << 16), word(each.records), word(each.flags | format)}),
          each.index ? word(*each.index) : Term(),
          word(each.offset),
          word(each.scalarOffset),
          8,
          graph.boolean(true)};
}

TEST(Buffer, ChecksEachDwordByItsGenerationsRule) {
  constexpr uint32_t raw = 3U << 28;
  const BufferCase cases[] = {
      {9, 0, 16, 0, {}, 8, 0, {1008, 1012}},
      {9, 0, 16, 0, {}, 12, 0, {1012}},
      {9, 0, 16, 0, {}, 8, 100, {1108, 1112}},
      {11, 0, 16, raw, {}, 8, 4, {1012}},
      {11, 0, 14, raw, {}, 8, 0, {1008}},
      {9, 32, 2, 0, 1, 4, 0, {1036, 1040}},
      {9, 32, 2, 0, 2, 4, 0, {}},
      {11, 8, 2, 0, 1, 4, 0, {1012}},
      {11, 8, 2, 1U << 28, 1, 4, 0, {1012, 1016}},
      {11, 0, 0, 2U << 28, {}, 0, 0, {}},
      {12, 8, 2, 1U << 28 | 1U << 18, 1, 4, 0, {1036, 1040}},
      {6, 1, UINT32_MAX, 0xf000, {}, 0, 0, {(uint64_t{1} << 48) + 1000}},
  };
  for (const BufferCase& each : cases) {
    Graph graph;
    StoreLog log;
    storeBuffer(log, accessFor(graph, each), {graph.constant(64, 0)});
    EXPECT_EQ(log.addresses, each.stored) << "case " << &each - cases;
  }
}

TEST(Buffer, ReadsZeroOutOfRange) {
  Graph graph;
  StoreLog log;
  EXPECT_EQ(loadBuffer(log, accessFor(graph, {9, 0, 16, 0, {}, 12, 0})).bits, graph.constant(64, 7));
  EXPECT_EQ(loadBuffer(log, accessFor(graph, {9, 0, 16, 0, {}, 0, 0}, /*format=*/0)).bits,
            graph.constant(64, 0));
  EXPECT_TRUE(dependsOn(atomicBuffer(log, accessFor(graph, {9, 0, 16, 0, {}, 16, 0}), {}), Role::Doubt));
}

TEST(Buffer, RefusesASwizzledDescriptor) {
  Graph graph;
  StoreLog log;
  EXPECT_THROW(loadBuffer(log, accessFor(graph, {9, 0x8000, 16, 0, {}, 0, 0})), Unsupported);
}

} // namespace
} // namespace wavecheck
