// Buries each case that llc-22 gets wrong in 100 unrelated instructions, in three ways, and records it. The
// counters say how small the findings get and how they are grouped; the time is the median processor time for
// one.

#include "reports/record.h"
#include "tests/cases/cases.h"
#include "tests/reports/padding.h"

#include <benchmark/benchmark.h>

#include <set>

namespace wavecheck {
namespace {

int instructionsOf(const std::string& ir) {
  llvm::LLVMContext context;
  return static_cast<int>(parseModule({"case.ll", ir}, {}, context)->getInstructionCount());
}

void reducePaddedCases(benchmark::State& state) {
  llvm::SmallString<128> folder;
  if (llvm::sys::fs::createUniqueDirectory("wavecheck-reduce", folder))
    return state.SkipWithError("no temporary folder");
  FindingStore store(folder.str().str());
  std::map<std::string, std::set<std::string>> casesOfGroup;
  std::set<std::string> cases;
  std::vector<double> seconds;
  int missed = 0;
  int mostExtra = 0;
  while (state.KeepRunning()) {
    for (const Expectation& each : expectationsIn("miscompiles")) {
      if (each.key != "wrong" || each.llc != "llc-22" || !cases.insert(each.path).second)
        continue;
      for (unsigned seed = 1; seed <= 3; ++seed) {
        double start = processorSeconds();
        std::optional<Recorded> recorded =
            recordFault(store, {padded(each.text, 100, seed), "f", LlcFlags(each.flags)}, {}, {});
        if (!recorded) {
          ++missed;
          llvm::errs() << each.name << ": not found\n";
          continue;
        }
        seconds.push_back(processorSeconds() - start);
        casesOfGroup[recorded->id].insert(each.path);
        int extra = instructionsOf(recorded->reduced.input.ir) - instructionsOf(each.text);
        mostExtra = std::max(mostExtra, extra);
        llvm::errs() << each.name << ": " << recorded->id << ", " << extra << " more instructions\n";
      }
    }
    llvm::sort(seconds);
    state.SetIterationTime(seconds.empty() ? 0 : seconds[seconds.size() / 2]);
  }
  state.counters["cases"] = static_cast<double>(cases.size());
  state.counters["groups"] = static_cast<double>(casesOfGroup.size());
  state.counters["mixed_groups"] = static_cast<double>(
      llvm::count_if(casesOfGroup, [](const auto& group) { return group.second.size() > 1; }));
  state.counters["not_found"] = missed;
  state.counters["most_extra_instructions"] = mostExtra;
  std::ignore = llvm::sys::fs::remove_directories(folder);
}
BENCHMARK(reducePaddedCases)->Iterations(1)->UseManualTime()->Unit(benchmark::kSecond);

} // namespace
} // namespace wavecheck

BENCHMARK_MAIN();
