// The static checks on llc's code for LLVM's own tests: their speed beside llc's, their verdicts, and how
// many removed waits and no-ops they notice. It reads ../shared/upstream/codegen.

#include "codegen/compile/program.h"
#include "semantics/isa/opcode.h"
#include "support/files.h"
#include "verify/static/checks.h"

#include <benchmark/benchmark.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Function.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FormatVariadic.h>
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
  double staticSeconds = 0; ///< Of all the static checks, as `verify` runs them.
  std::map<Verdict, double> staticVerdicts;

  /// It needs the source, which is too large to keep for every file.
  void checkAll(const Program& program, const File& file) {
    Assembly assembly = readAssembly(file.assembly, file.name);
    for (auto [source, function] : llvm::zip(program.functions(), file.functions)) {
      const MachineFunction* code = assembly.find(function.name);
      if (!code)
        continue;
      double start = processorSeconds();
      Result result = checkStatically({assembly, *code, function.target, source, function.context}).result();
      staticSeconds += processorSeconds() - start;
      ++staticVerdicts[result.verdict];
      if (result.verdict != Verdict::Proved)
        llvm::errs() << file.name << " @" << function.name << ": " << result.reason << '\n';
    }
  }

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
      checkAll(program, file);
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

void allStaticChecks(benchmark::State& state) {
  for ([[maybe_unused]] auto iteration : state)
    state.counters["time_over_llc"] = corpus().staticSeconds / corpus().llcSeconds;
  for (auto [verdict, count] : corpus().staticVerdicts)
    state.counters[std::string(nameOf(verdict))] = count;
}

/// The time for a loop's body 16 times as long, over 16 times that for the short one: 1 if growth is linear.
void growth(benchmark::State& state, const char* processor, const char* piece) {
  Target target = describeTarget("amdgcn", processor);
  auto secondsFor = [&](unsigned pieces) {
    std::string text = ".Lloop:\n";
    for (unsigned i = 0; i < pieces; ++i)
      text += llvm::formatv(false, piece, i, i % 50 * 2, i % 100).str();
    Assembly assembly = readAssembly(text + "s_cbranch_scc0 .Lloop\ns_endpgm", "growth");
    double start = processorSeconds();
    Result result = checkStatically({assembly, assembly.functions[0], target}).result();
    if (result.verdict != Verdict::Proved)
      state.SkipWithError(result.reason.c_str());
    return processorSeconds() - start;
  };
  secondsFor(1);
  for ([[maybe_unused]] auto iteration : state)
    state.counters["over_linear"] = secondsFor(16000) / (16 * secondsFor(1000));
}

/// Takes one random s_nop or v_nop out of each function that has one.
void removeSingleNoOps(benchmark::State& state) {
  corpus();
  std::mt19937 random(1);
  std::map<Verdict, double> verdicts;
  for ([[maybe_unused]] auto iteration : state)
    forEachFunction([&](const File&, const Function& function, MachineFunction code) {
      std::vector<size_t> noOps;
      for (auto [index, instruction] : llvm::enumerate(code.instructions))
        if (hasTrait(instruction, {Trait::Nop}))
          noOps.push_back(index);
      if (noOps.empty())
        return;
      size_t removed = noOps[random() % noOps.size()];
      code.instructions.erase(code.instructions.begin() + removed);
      for (size_t& index : llvm::make_second_range(code.labels))
        index -= index > removed;
      ++verdicts[checkStatically({{}, code, function.target, nullptr, function.context}).result().verdict];
    });
  for (auto [verdict, count] : verdicts)
    state.counters[std::string(nameOf(verdict))] = count;
}

/// Reads the assembly, checks its waits and gives advice.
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

BENCHMARK(allStaticChecks)->Iterations(1)->Unit(benchmark::kSecond);
BENCHMARK_CAPTURE(growth, gfx942, "gfx942",
                  "v_mfma_f32_16x16x16_f16 a[0:3], v[100:101], v[102:103], a[0:3]\ns_cbranch_scc1 .L{0}\n"
                  "v_not_b32 v{2}, v{2}\n.L{0}: ds_write_b32 v{2}, v{2}\n")
    ->Iterations(1)
    ->Unit(benchmark::kSecond);
BENCHMARK_CAPTURE(
    growth, gfx1200, "gfx1200",
    "v_mov_b32 v{2}, s{1}\ns_cbranch_scc1 .L{0}\ns_not_b32 s{2}, s{2}\n.L{0}: s_wait_alu 0xfffe\n")
    ->Iterations(1)
    ->Unit(benchmark::kSecond);
BENCHMARK(removeSingleNoOps)->Iterations(1)->Unit(benchmark::kSecond);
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
