#pragma once

#include "semantics/term/graph.h"
#include "tests/support/assembly_mutator.h"
#include "verify/core/comparison.h"
#include "verify/driver/compiled_program.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Module.h>

#include <cmath>
#include <set>

namespace wavecheck::samples {

/// What became of mutants of code that was proved right.
struct MutantCounts {
  unsigned tried = 0;
  unsigned refuted = 0; ///< By testing, by the prover alone, or both.
  unsigned refutedByProver = 0;
  unsigned provedEquivalent = 0;
  unsigned undecided = 0;
  unsigned wronglyProved = 0; ///< Proved, and refuted by testing.

  void add(Verdict proof, Verdict tested) {
    ++tried;
    refutedByProver += proof == Verdict::Miscompile ? 1 : 0;
    if (proof == Verdict::Proved)
      ++(tested == Verdict::Miscompile ? wronglyProved : provedEquivalent);
    else
      ++(proof == Verdict::Miscompile || tested == Verdict::Miscompile ? refuted : undecided);
  }
};

struct MutantResults {
  MutantCounts all;
  std::array<MutantCounts, mutantKindNames.size()> byKind;
  std::string examples; ///< The wrongly proved ones.
};

/// The verdict on values alone. A mutant that is no valid instruction is Unsupported.
inline Verdict verdictOnValues(const Subject& subject, const CheckOptions& options) {
  try {
    Graph graph(subject.target.waveSize);
    return decide(*compareWithMachine(graph, subject), options).verdict;
  } catch (const std::runtime_error&) {
    return Verdict::Unsupported;
  }
}

/// Whether some loop has no bound below the iteration in which a late fault shows.
inline bool mayLoopLong(const llvm::Function& source) {
  auto& function = const_cast<llvm::Function&>(source);
  const llvm::TargetLibraryInfoImpl functions(source.getParent()->getTargetTriple());
  llvm::TargetLibraryInfo library(functions);
  llvm::AssumptionCache assumptions(function);
  llvm::DominatorTree dominators(function);
  llvm::LoopInfo loops(dominators);
  llvm::ScalarEvolution evolution(function, library, assumptions, dominators, loops);
  return llvm::any_of(loops.getLoopsInPreorder(), [&](const llvm::Loop* loop) {
    const unsigned most = evolution.getSmallConstantMaxTripCount(loop);
    return most == 0 || most > 1U << 21;
  });
}

/// Gives each mutant to the prover with testing off, and then to testing, which is heavy if it was proved.
/// Once a function has had `mostSeconds`, it gets no more mutants.
inline void tryMutants(const CompiledProgram& compiled, const llvm::Function& function, unsigned wanted,
                       uint64_t seed, MutantResults& results, double mostSeconds = INFINITY) {
  const Subject original = compiled.subject(function);
  const double start = processorSeconds();
  if (checkFunction(original, {.seconds = 1, .test = false}).verdict != Verdict::Proved)
    return;
  // A false proof would go the way of the true one, and so take about as long.
  const CheckOptions proofAlone{.seconds = 0.02 + 4 * (processorSeconds() - start), .test = false};
  Assembly assembly = original.assembly;
  MachineFunction& code = assembly.functions[assembly.find(function.getName()) - assembly.functions.data()];
  AssemblyMutator mutator(assembly, code, original.target, seed);
  const Subject mutant{function, assembly, original.target};
  const bool hasLongLoop = mayLoopLong(function);
  std::set<std::string> seen{""};
  for (unsigned attempt = 0, made = 0; made < wanted && attempt < 10 * wanted; ++attempt) {
    if (made > 0 && processorSeconds() - start > mostSeconds)
      break;
    const size_t kind = (seed + attempt) % mutantKindNames.size();
    if (MutantKind(kind) == MutantKind::Late && !hasLongLoop)
      continue;
    const AssemblyMutator::Change change = mutator.mutate(MutantKind(kind));
    if (!seen.insert(change.text).second)
      continue;
    // This convention preserves the spare SGPR, so the trigger alone would be a fault.
    if (function.getCallingConv() == llvm::CallingConv::AMDGPU_Gfx && change.trigger.starts_with("s_"))
      continue;
    // The static checks answer for most settings. Of other mutants, they would only hide the prover's answer.
    const Verdict proof = MutantKind(kind) == MutantKind::Directive
                              ? checkFunction(mutant, proofAlone).verdict
                              : verdictOnValues(mutant, proofAlone);
    if (proof == Verdict::Unsupported)
      continue;
    if (!change.trigger.empty())
      insertBefore(code, change.triggerPlace, {change.trigger});
    const Verdict tested =
        proof == Verdict::Miscompile
            ? proof
            : verdictOnValues(
                  mutant,
                  {.prove = false, .seconds = 0.5, .inputs = proof == Verdict::Proved ? 1U << 16 : 1024});
    ++made;
    results.all.add(proof, tested);
    results.byKind[kind].add(proof, tested);
    if (proof == Verdict::Proved && tested == Verdict::Miscompile)
      results.examples +=
          compiled.program().input().path + " @" + function.getName().str() + ", " + change.text + "\n";
  }
}

} // namespace wavecheck::samples
