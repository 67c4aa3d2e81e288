#pragma once

#include "codegen/compile/compiler.h"
#include "reports/finding.h"

#include <functional>

namespace wavecheck {

struct Reduction : Fault {
  bool ranOutOfTime = false;
  bool isMinimal = false; ///< No edit is left that fails on the same input.
  bool wasEnough = false; ///< See ReductionHooks.
};

struct ReductionHooks {
  /// Sees each fault that is smaller than the last.
  std::function<void(const Fault&)> improved;
  /// Asked once no edit is left that fails on the same input. If it says yes, reducing ends there.
  std::function<bool(const Fault&)> isEnough;
};

/// Shrinks a miscompile or a crash: its module, its flags and its witness. Every step is confirmed by
/// compiling and running, so the result still fails in the same way, on an input without undefined behaviour.
/// A kernel whose work-items do not race stays so. After `seconds` of processor time it returns what it has.
/// Throws InputError.
Reduction reduce(const Fault& fault, const Compiler& compiler, double seconds,
                 const ReductionHooks& hooks = {});

/// Edits a reduced fault towards plain types and additions, for as long as it keeps its kind of symptom.
/// Faults that one bug causes often end the same. Throws InputError.
Fault normalForm(const Fault& reduced, const Compiler& compiler, double seconds);

} // namespace wavecheck
