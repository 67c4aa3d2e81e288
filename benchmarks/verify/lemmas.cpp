// Runs in full the enumerations that the lemmas about division and square root rest on.
//   bench_lemmas [NAME [STRIDE]]    only the checks whose names start so, on one block of inputs in STRIDE
//   bench_lemmas mutants [STRIDE]   instead gives the prover mutants of each instruction of each expansion

#include "process/isolate.h"
#include "tests/support/expansion_mutants.h"
#include "tests/support/lemma_checks.h"

#include <llvm/Support/FormatVariadic.h>

int main(int count, char** arguments) try {
  using namespace wavecheck;
  samples::CheckScope scope;
  if (count > 2 && (!llvm::to_integer(arguments[2], scope.stride) || scope.stride == 0)) {
    llvm::errs() << "the stride must be a positive number\n";
    return 2;
  }
  bool failed = false;
  if (count > 1 && std::string_view(arguments[1]) == "mutants")
    for (const samples::Expansion& expansion : samples::expansions()) {
      const samples::ExpansionMutants mutants = samples::tryExpansionMutants(expansion, scope.stride);
      failed |= !mutants.originalProved || !mutants.proved.empty();
      llvm::outs() << llvm::formatv("{0,-7} {1,-24} {2}, and {3} of {4} mutants {5}\n", expansion.type,
                                    expansion.operation, mutants.originalProved ? "proved" : "NOT PROVED",
                                    mutants.proved.size(), mutants.tried, llvm::join(mutants.proved, "\n"));
    }
  for (const auto& [name, run] : samples::lemmaChecks()) {
    if (count > 1 && !name.starts_with(arguments[1]))
      continue;
    const double start = processorSeconds();
    samples::LemmaCheck check(scope);
    run(check);
    failed |= !check.failures.empty();
    llvm::outs() << llvm::formatv("{0,-24} {1,12} cases {2,6:f1} s  {3}{4}\n", name, check.tried,
                                  processorSeconds() - start, check.failures.empty() ? "holds" : "FAILS on",
                                  samples::describeFailures(check));
    llvm::outs().flush();
  }
  return failed ? 1 : 0;
} catch (const std::exception& error) {
  llvm::errs() << error.what() << "\n";
  return 2;
}
