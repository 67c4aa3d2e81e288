// The full prover beside plain Z3, on the same obligations: bench_provers SECONDS [llc flags] FILE...
// Both get the claims of each function that passes testing, with memory resolved and choices fixed.

#include "support/files.h"
#include "verify/driver/compiled_program.h"
#include "verify/proving/refinement.h"
#include "verify/testing/tester.h"

#include <llvm/Support/Format.h>
#include <llvm/Support/raw_ostream.h>

namespace wavecheck {
namespace {

struct Tally {
  unsigned proved = 0;
  double seconds = 0;
};

void attempt(Comparison& comparison, const ProofOptions& options, double seconds, Tally& tally) {
  const double start = processorSeconds();
  const ChildResult child = runIsolated(
      [&] {
        return std::string(nameOf(proveRefinement(comparison, options, Deadline(seconds)).result.verdict));
      },
      {.seconds = seconds + 0.25});
  tally.proved += child.output == nameOf(Verdict::Proved) ? 1 : 0;
  tally.seconds += processorSeconds() - start;
}

int run(double seconds, std::span<const std::string> words) {
  LlcFlags flags;
  while (!words.empty() && words[0].starts_with('-'))
    words = words.subspan(flags.read(words));
  unsigned obligations = 0;
  Tally full, plain;
  for (const std::string& path : words) {
    const Program program({path, readFile(path)}, flags);
    const CompiledProgram compiled(program);
    for (const llvm::Function* function : program.functions()) {
      const Subject subject = compiled.subject(*function);
      Graph graph(subject.target.waveSize);
      const std::unique_ptr<Comparison> comparison = compareWithMachine(graph, subject);
      Tester tester(*comparison, record(*comparison, Side::Source), 1);
      tester.test(4096, 4096, 0, Deadline(seconds));
      if (tester.result().verdict != Verdict::Tested)
        continue;
      ++obligations;
      attempt(*comparison, {.strategy = tester.strategy(), .knownDefined = true}, seconds, full);
      attempt(*comparison, {.strategy = tester.strategy(), .knownDefined = true, .onlyZ3 = true}, seconds,
              plain);
    }
  }
  for (const auto& [name, tally] : {std::pair{"full prover", full}, std::pair{"plain Z3", plain}})
    llvm::outs() << llvm::format("%-12s %u of %u proved in %.1f s\n", name, tally.proved, obligations,
                                 tally.seconds);
  return 0;
}

} // namespace
} // namespace wavecheck

int main(int argc, char** argv) {
  double seconds = 0;
  if (argc < 3 || llvm::StringRef(argv[1]).getAsDouble(seconds)) {
    llvm::errs() << "usage: bench_provers SECONDS [llc flags] FILE...\n";
    return 2;
  }
  try {
    return wavecheck::run(seconds, std::vector<std::string>(argv + 2, argv + argc));
  } catch (const std::exception& error) {
    llvm::errs() << error.what() << "\n";
    return 2;
  }
}
