// Inputs a second for the scalar evaluator and for each SIMD instruction set, on 20 float operations.

#include "semantics/term/floats.h"
#include "semantics/term/graph.h"
#include "semantics/term/scalar.h"
#include "semantics/term/simd.h"

#include <benchmark/benchmark.h>

#include <random>
#include <utility>

namespace wavecheck {
namespace {

Term twentyOperations(Graph& graph, Format format) {
  const auto input = [&](const char* name) {
    return Float{graph.input(name, widthOf(format), Scope::Lane), format};
  };
  Float a = input("a"), b = input("b"), c = input("c");
  for (unsigned round = 0; round < 4; ++round) {
    const Float sum = fadd(fmul(a, b), c);
    c = fmin(fma(sum, b, a), c);
    a = std::exchange(b, fsub(sum, c));
  }
  return b.bits;
}

/// Numbers near 1, so that neither evaluator takes a short cut for NaNs or slows down for denormals.
llvm::APInt modestNumber(std::mt19937_64& random, Format format) {
  return {widthOf(format), uint64_t(exponentBias(format) - 1) << fractionBits(format) |
                               (random() & (leastNormalBits(format) - 1))};
}

void scalar(benchmark::State& state, Format format) {
  Graph graph;
  const Term result = twentyOperations(graph, format);
  std::mt19937_64 random(1);
  for ([[maybe_unused]] const auto& iteration : state)
    benchmark::DoNotOptimize(
        ScalarEvaluator([&](Term, uint64_t) { return modestNumber(random, format); })(result));
  state.SetItemsProcessed(state.iterations());
}

void simd(benchmark::State& state, Format format, InstructionSet set) {
  constexpr size_t waves = 16;
  Graph graph;
  Tape tape(graph, set);
  tape.keep(twentyOperations(graph, format));
  std::vector<Column> inputs;
  for (const Term variable : tape.variables())
    inputs.push_back(tape.keep(variable));
  tape.finish();
  Evaluator evaluator(tape, waves);
  std::mt19937_64 random(1);
  for (const Column& input : inputs)
    for (size_t entry = 0; entry < evaluator.entries(true); ++entry)
      evaluator.write(input, entry, modestNumber(random, format));
  for ([[maybe_unused]] const auto& iteration : state)
    evaluator.run();
  state.SetItemsProcessed(state.iterations() * evaluator.entries(true));
}

} // namespace
} // namespace wavecheck

int main(int argc, char** argv) {
  using namespace wavecheck;
  constexpr const char* setNames[] = {"/portable", "/avx2", "/avx512"};
  for (const auto& [name, format] :
       {std::pair{std::string("f16"), Format::Half}, std::pair{std::string("f32"), Format::Single}}) {
    benchmark::RegisterBenchmark((name + "/scalar").c_str(), scalar, format);
    for (const InstructionSet set : availableInstructionSets())
      benchmark::RegisterBenchmark((name + setNames[size_t(set)]).c_str(), simd, format, set);
  }
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
