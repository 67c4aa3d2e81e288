#pragma once

#include "codegen/compile/compiler.h"
#include "reports/finding.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace wavecheck {

/// Fills in the pass and the evidence. A finding's id depends on what this finds.
void blamePass(const Fault& fault, const Compiler& compiler, Blame& blame);

/// The same for a miscompile, but leaves out the passes of GlobalISel, which take long to go through.
void blameOutsideSelection(const Fault& fault, const Compiler& compiler, Blame& blame);

/// Follows the fault through every pass where that named none, and finds the pass that hangs or made invalid
/// IR or MIR.
void refineBlame(const Fault& fault, const Compiler& compiler, Blame& blame);

/// Fills in the instructions at which the two sides' values part.
void blameInstructions(const Replay& replay, Blame& blame);

/// The instruction that first holds the wrong bits, of those that only pass them on to the result or the
/// store. Nothing if the excerpt does not show one.
std::string firstHolderOfWrongValue(const Counterexample& counterexample);

/// The fault's own cell in the tables of what is affected.
Observation observationOf(const Fault& fault, const Compiler& compiler);

/// Fills in the verdicts for other processors, selectors and -O levels.
void surveyConfigurations(const Fault& fault, const Compiler& compiler, Blame& blame);

/// Fills in the verdicts for `compiler` and `others`. One on which the checker itself fails is left out.
void surveyReleases(const Fault& fault, const Compiler& compiler, const std::vector<Compiler>& others,
                    Blame& blame);

/// Lets `step` add to `blame` in a child process. If that fails, `blame` stays as it was.
void addIfPossible(Blame& blame, llvm::function_ref<void()> step);

/// The programs named llc-13, llc-14 and so on in PATH, from release `first` on.
std::vector<Compiler> installedCompilers(unsigned first = Compiler::oldestRelease);

} // namespace wavecheck
