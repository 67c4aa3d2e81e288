// The wait check on llc's code for LLVM's own tests: its speed beside llc's, its verdicts, and how many
// removed waits it notices. It reads ../shared/upstream/codegen.

#include "verify/static/waits/waits.h"

#include "codegen/compile/program.h"
#include "semantics/isa/opcode.h"
#include "support/files.h"

#include <benchmark/benchmark.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Function.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/raw_ostream.h>

#include <random>

namespace wavecheck {
namespace {

constexpr const char* upstream = WAVECHECK_SOURCE_DIR "/../shared/upstream/";

struct Function {
  std::string name;
  Target target;
  WaitContext context;
};

struct File {
  std::string name;
  std::string assembly;
  std::vector<Function> functions; ///< Those for a known processor.
};

struct Corpus {
  std::vector<File> files;
  size_t functions = 0;
  double llcSeconds = 0;

  /// `row` holds a file's name, its number of functions and its flags.
  void add(llvm::StringRef row) {
    auto [name, rest] = row.split('\t');
    auto [count, words] = rest.split('\t');
    functions += std::stoul(count.str());
    llvm::SmallVector<llvm::StringRef> split;
    llvm::SplitString(words, split);
    std::string path = upstream + ("codegen/" + name).str();
    try {
      Program program({path, readFile(path)}, LlcFlags({split.begin(), split.end()}));
      double start = processorSeconds();
      Compilation compiled = program.compiler().runLlc(program.input(), program.flags());
      llcSeconds += processorSeconds() - start;
      File& file = files.emplace_back(File{name.str(), compiled.output});
      for (const llvm::Function* function : program.functions())
        file.functions.push_back(
            {function->getName().str(), program.targetOf(*function), waitContextOf(*function)});
    } catch (const std::runtime_error& error) {
      llvm::errs() << "no verdicts for " << name << ": " << error.what() << '\n';
    }
  }
};

const Corpus& corpus() {
  static const Corpus compiled = [] {
    Corpus result;
    std::string table = readFile(upstream + std::string("codegen.tsv"));
    for (llvm::StringRef row : llvm::drop_begin(llvm::split(llvm::StringRef(table).rtrim(), '\n')))
      result.add(row);
    return result;
  }();
  return compiled;
}

template <class Visit>
void forEachFunction(Visit visit) {
  for (const File& file : corpus().files) {
    Assembly assembly = readAssembly(file.assembly, file.name);
    for (const Function& function : file.functions)
      if (const MachineFunction* code = assembly.find(function.name))
        visit(file, function, *code);
  }
}

/// Reads the assembly, checks it and gives advice.
void checkCompilerOutput(benchmark::State& state) {
  const Corpus& all = corpus();
  std::map<Verdict, double> verdicts;
  double start = processorSeconds();
  for ([[maybe_unused]] auto iteration : state)
    forEachFunction([&](const File& file, const Function& function, const MachineFunction& code) {
      Result result = reportWaits(code, function.target, function.context).result;
      ++verdicts[result.verdict];
      if (result.verdict != Verdict::Proved)
        llvm::errs() << file.name << " @" << function.name << ": " << result.reason << '\n';
    });
  state.counters["time_over_llc"] = (processorSeconds() - start) / all.llcSeconds;
  state.counters["clean"] = verdicts[Verdict::Proved];
  state.counters["reported"] = verdicts[Verdict::Miscompile];
  state.counters["judged_share"] =
      (verdicts[Verdict::Proved] + verdicts[Verdict::Miscompile]) / all.functions;
}

bool isCounterWait(const Instruction& instruction) { return hasTrait(instruction, {Trait::CounterWait}); }

/// The waits of a function, apart from those that it begins with.
std::vector<size_t> waitsAfterEntry(const MachineFunction& code) {
  std::vector<size_t> waits;
  size_t index = llvm::find_if_not(code.instructions, isCounterWait) - code.instructions.begin();
  for (; index < code.instructions.size(); ++index)
    if (isCounterWait(code.instructions[index]))
      waits.push_back(index);
  return waits;
}

/// Which waits are removed, each on its own. A few functions with thousands of volatile accesses hold many of
/// all the waits, so the two give different shares.
enum class Sample { OneOfEachFunction, QuarterOfAll };

std::vector<size_t> choose(std::vector<size_t> waits, Sample sample, std::mt19937& random) {
  if (sample == Sample::OneOfEachFunction && !waits.empty())
    return {waits[random() % waits.size()]};
  std::erase_if(waits, [&](size_t) { return random() % 4 != 0; });
  return waits;
}

/// Counts the removals that are reported, and lists a few of the others.
void removeSingleWaits(benchmark::State& state, Sample sample) {
  corpus();
  std::mt19937 random(1);
  double removed = 0;
  double caught = 0;
  for ([[maybe_unused]] auto iteration : state)
    forEachFunction([&](const File& file, const Function& function, MachineFunction code) {
      auto verdict = [&] { return checkWaits({}, code, function.target, function.context).verdict; };
      if (verdict() != Verdict::Proved)
        return;
      for (size_t index : choose(waitsAfterEntry(code), sample, random)) {
        Instruction wait = std::exchange(code.instructions[index], readInstruction("s_nop 0"));
        bool noticed = verdict() == Verdict::Miscompile;
        ++removed;
        caught += noticed;
        if (!noticed && random() % 20 == 0)
          llvm::errs() << "not missed: " << file.name << ", line " << wait.line << ": " << wait.text << '\n';
        code.instructions[index] = std::move(wait);
      }
    });
  state.counters["removed"] = removed;
  state.counters["caught_share"] = caught / removed;
}

BENCHMARK(checkCompilerOutput)->Iterations(1)->Unit(benchmark::kSecond);
BENCHMARK_CAPTURE(removeSingleWaits, oneOfEachFunction, Sample::OneOfEachFunction)
    ->Iterations(1)
    ->Unit(benchmark::kSecond);
BENCHMARK_CAPTURE(removeSingleWaits, quarterOfAll, Sample::QuarterOfAll)
    ->Iterations(1)
    ->Unit(benchmark::kSecond);

} // namespace
} // namespace wavecheck

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (!llvm::sys::fs::is_directory(wavecheck::upstream)) {
    llvm::errs() << "skipped: " << wavecheck::upstream << " is absent\n";
    return 0;
  }
  benchmark::RunSpecifiedBenchmarks();
}
