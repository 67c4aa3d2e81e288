#pragma once

#include "verify/static/fault.h"
#include "verify/static/waits/waits.h"

#include <llvm/ADT/STLFunctionalExtras.h>

// The checks that run no code, and how their answer joins the verdict on a function's values.
namespace wavecheck {

/// What code must have by now. MIR gets each of these from a pass of its own.
struct Progress {
  bool hasWaits = true;
  bool hasNoOps = true;    ///< With the other instructions that the hazard recognizer adds.
  bool hasAluWaits = true; ///< GFX12's, between scalar writes and reads.
  bool isFinished = true;  ///< It is assembly or a code object.
};

struct StaticSubject {
  const Assembly& assembly;
  const MachineFunction& code;
  const Target& target;
  const llvm::Function* source = nullptr; ///< Null for assembly, code objects and MIR.
  WaitContext waits;
  Progress progress;
  /// Set by `lint`, whose user answers for inline assembly too, and who is given advice.
  bool isLint = false;
  bool isEnteredByCode = false; ///< Other code of the file names it, or runs on into it.
  bool isPrintedMir = false;    ///< Its lines are in no file. They count its instructions.
  /// Why the code cannot be proved, though a fault in it still counts.
  std::string refusal;
};

/// Runs every check that the subject allows, on its code and on the functions that this may call. Never
/// throws Unsupported.
StaticReport checkStatically(const StaticSubject& subject);

/// The verdict on the whole function. `checkValues` is not called if a rule is surely broken.
Result withStaticChecks(const StaticSubject& subject, llvm::function_ref<Result()> checkValues);

} // namespace wavecheck
