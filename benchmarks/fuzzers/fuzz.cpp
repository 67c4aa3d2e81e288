// Real campaigns on straight-line functions, with 16,384 inputs for each and no solver or reduction.
// `short` is the share that passed on fewer, because few inputs are defined or the time ran out.

#include "codegen/compile/linked_backend.h"
#include "fuzzers/campaign/campaign.h"
#include "fuzzers/ir_text.h"
#include "process/servant.h"

#include <benchmark/benchmark.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/FileSystem.h>

namespace wavecheck {
namespace {

CampaignStatus runInNewFolder(CampaignOptions options) {
  llvm::SmallString<64> folder;
  if (const std::error_code error = llvm::sys::fs::createUniqueDirectory("wavecheck-bench", folder))
    throw InputError(error.message());
  options.folder = folder.str();
  options.seeds = builtInSeeds();
  options.solverShare = options.programShare = 0;
  options.reduce = false;
  options.wanted = [](const llvm::Function& function) { return function.size() == 1; };
  CampaignStatus status = runCampaign(options, [](const CampaignStatus&) {});
  std::ignore = llvm::sys::fs::remove_directories(folder);
  return status;
}

/// The number of functions and the processor seconds, or nothing if the batch would end the process.
std::string timeCompiling(LinkedBackend& backend, const std::string& text) {
  FuzzInput batch = FuzzInput::read(text);
  batch.flags.set("asm-verbose", "0");
  if (batch.flags.globalISel())
    batch.flags.set("global-isel-abort", "2");
  llvm::LLVMContext context;
  const std::unique_ptr<llvm::Module> module = parseModule({"batch", batch.ir}, batch.flags, context);
  applyFlags(*module, batch.flags);
  if (!backend.compileIsolated(*module, batch.flags, {}).succeeded())
    return "";
  const std::string functions = std::to_string(llvm::range_size(module->getFunctionDefs()));
  const double before = processorSeconds();
  benchmark::DoNotOptimize(backend.compile(*module, batch.flags));
  return functions + " " + std::to_string(processorSeconds() - before);
}

/// All batches go through one process. That is a child, since some of LLVM's crashes depend on its heap.
double rateOfCompilingAlone(llvm::StringRef batches) {
  LinkedBackend backend;
  Servant compiler([&](const std::string& text) { return timeCompiling(backend, text); }, UINT_MAX);
  double seconds = 0;
  double functions = 0;
  for (const llvm::StringRef text : llvm::split(batches.drop_back(), '\f'))
    if (const std::string answer = compiler.ask(text, {.memoryBytes = 0}).output; !answer.empty()) {
      functions += std::stod(answer);
      seconds += std::stod(answer.substr(answer.find(' ')));
    }
  return functions / seconds;
}

void loopAgainstCompiling(benchmark::State& state) {
  for ([[maybe_unused]] auto iteration : state) {
    const Descriptor batches = Descriptor::inMemory();
    const CampaignStatus status = runInNewFolder(
        {.functions = 6000, .observe = [&](const FuzzInput& batch) { batches.write(batch.text() + '\f'); }});
    const double loop = static_cast<double>(status.functions) / status.processorSeconds;
    const double compiling = rateOfCompilingAlone(batches.contents());
    state.counters = {
        {"loop/s", loop},
        {"compiling/s", compiling},
        {"ratio", loop / compiling},
        {"short", static_cast<double>(status.shortOfInputs) / static_cast<double>(status.functions)}};
  }
}

/// By the clock, so it needs two idle cores. The runs take turns, since a machine's speed drifts.
void twoWorkersAgainstOne(benchmark::State& state) {
  constexpr unsigned rounds = 3;
  for ([[maybe_unused]] auto iteration : state) {
    double rates[2] = {};
    for (unsigned run = 0; run < 2 * rounds; ++run) {
      const CampaignStatus status =
          runInNewFolder({.seconds = 12, .workers = 1 + run % 2, .seed = 1 + run / 2});
      rates[run % 2] += static_cast<double>(status.functions) / status.seconds / rounds;
    }
    state.counters = {{"one/s", rates[0]}, {"two/s", rates[1]}, {"ratio", rates[1] / rates[0]}};
  }
}

BENCHMARK(loopAgainstCompiling)->Iterations(1)->UseRealTime()->Unit(benchmark::kSecond);
BENCHMARK(twoWorkersAgainstOne)->Iterations(1)->UseRealTime()->Unit(benchmark::kSecond);

} // namespace
} // namespace wavecheck

BENCHMARK_MAIN();
