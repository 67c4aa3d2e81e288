// Candidates a second, and how the time for a whole stage grows with length and weight. The slices have no
// short equivalent, so every stage runs to its end.

#include "superopt/search/search.h"

#include <benchmark/benchmark.h>

namespace wavecheck::superopt {
namespace {

/// By the number of inputs, from one.
constexpr const char* functions[] = {"v_mul_lo_u32 v1, v0, v0\n v_bfrev_b32 v1, v1\n v_mul_hi_u32 v1, v1, "
                                     "v0\n v_ffbh_u32 v0, v0\n v_lshl_add_u32 v0, v1, 5, v0",
                                     "v_mul_lo_u32 v2, v0, v1\n v_bfrev_b32 v2, v2\n v_mul_hi_u32 v1, v2, "
                                     "v1\n v_ffbh_u32 v0, v0\n v_lshl_add_u32 v0, v1, 5, v0",
                                     "v_mul_lo_u32 v3, v0, v1\n v_bfrev_b32 v3, v3\n v_mul_hi_u32 v1, v3, "
                                     "v2\n v_ffbh_u32 v0, v0\n v_lshl_add_u32 v0, v1, 5, v0"};

void searchStage(benchmark::State& state) {
  constexpr uint32_t defaultMode = 0x3f0;
  Machine machine(describeTarget("amdgcn-amd-amdhsa", "gfx900"), defaultMode, Metric::Cycles);
  Assembly assembly = readAssembly(functions[state.range(0) - 1], "benchmark");
  Dataflow flow(Listing(machine, assembly.functions[0], {LiveBits{allBits}}));
  Slice slice(flow, {{4, 3, 2, 1, 0}});
  Samples samples(slice);
  Workshop workshop(machine, 1);
  double candidates = 0;
  while (state.KeepRunning()) {
    SearchResult result =
        search(slice, samples, workshop, {unsigned(state.range(1)), 0, int(state.range(2))}, Deadline(120));
    candidates += double(result.candidates);
    if (!result.finished || !result.matches.empty())
      state.SkipWithError("the stage did not run to its end");
  }
  state.counters["candidates"] = {candidates, benchmark::Counter::kAvgIterations};
  state.counters["a second"] = {candidates, benchmark::Counter::kIsRate};
}

BENCHMARK(searchStage)
    ->ArgNames({"inputs", "length", "weight"})
    ->ArgsProduct({{1, 2, 3}, {1}, {4}})
    ->ArgsProduct({{1, 2, 3}, {2}, {1, 4, 6}})
    ->ArgsProduct({{1, 2, 3}, {3}, {0, 1}})
    ->Unit(benchmark::kMillisecond);

} // namespace
} // namespace wavecheck::superopt

BENCHMARK_MAIN();
