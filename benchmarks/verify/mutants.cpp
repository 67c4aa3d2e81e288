// Measures whether a proof can be trusted: bench_mutants MUTANTS_PER_FUNCTION FILE...
// Each file is compiled for one processor after another, and the code of each proved function is mutated.

#include "tests/support/mutants.h"
#include "support/files.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/raw_ostream.h>

namespace wavecheck {
namespace {

constexpr size_t mostFunctionsPerFile = 8;
/// Else a few slow functions would have most of the time.
constexpr double secondsPerFunction = 0.4;

LlcFlags configuration(size_t index) {
  constexpr const char* processors[] = {"gfx600", "gfx700",  "gfx803",  "gfx900",
                                        "gfx942", "gfx1030", "gfx1100", "gfx1200"};
  LlcFlags flags({index % 5 < 2 || index % std::size(processors) == 0 ? "-mtriple=amdgcn-amd-amdpal"
                                                                      : "-mtriple=amdgcn-amd-amdhsa"});
  flags.set("mcpu", processors[index % std::size(processors)]);
  if (index % 3 == 1)
    flags.set("global-isel");
  if (index % 7 == 6)
    flags.add(LlcFlags({"-O0"}).all()[0]);
  return flags;
}

void mutateFile(const std::string& path, size_t index, unsigned perFunction,
                samples::MutantResults& results) {
  try {
    const Program program({path, readFile(path)}, configuration(index));
    const CompiledProgram compiled(program);
    const std::vector<const llvm::Function*> functions = program.functions();
    const size_t stride = 1 + functions.size() / mostFunctionsPerFile;
    for (size_t i = 0; i < functions.size() && compiled.compilation().succeeded(); i += stride)
      samples::tryMutants(compiled, *functions[i], perFunction, index << 16 | i, results, secondsPerFunction);
  } catch (const std::runtime_error& error) {
    llvm::errs() << path << " is left out: " << error.what() << "\n";
  }
  const std::string examples = std::exchange(results.examples, {});
  for (const llvm::StringRef line : llvm::split(examples, '\n'))
    if (!line.empty())
      llvm::outs() << "wrongly proved: " << configuration(index).text() << " " << line << "\n";
  llvm::outs().flush();
}

void print(const char* kind, const samples::MutantCounts& counts) {
  llvm::outs() << kind << ": " << counts.tried << " mutants, " << counts.refuted << " refuted ("
               << counts.refutedByProver << " by the prover alone), " << counts.provedEquivalent
               << " proved equivalent, " << counts.undecided << " undecided, " << counts.wronglyProved
               << " wrongly proved\n";
}

} // namespace
} // namespace wavecheck

int main(int argc, char** argv) {
  unsigned perFunction = 0;
  if (argc < 3 || llvm::StringRef(argv[1]).getAsInteger(10, perFunction)) {
    llvm::errs() << "usage: bench_mutants MUTANTS_PER_FUNCTION FILE...\n";
    return 2;
  }
  wavecheck::samples::MutantResults results;
  for (int i = 2; i < argc; ++i)
    wavecheck::mutateFile(argv[i], i, perFunction, results);
  for (const auto& [kind, counts] : llvm::zip(wavecheck::samples::mutantKindNames, results.byKind))
    wavecheck::print(kind, counts);
  wavecheck::print("all", results.all);
  return results.all.wronglyProved == 0 ? 0 : 1;
}
