#pragma once

#include "codegen/mir/mir_program.h"
#include "codegen/target/target.h"
#include "verify/driver/decide.h"
#include "verify/static/checks.h"

namespace wavecheck {

/// One function of MIR with physical registers, as assembly before and after some passes.
struct AllocatedMir {
  std::string name;
  const Assembly& before;
  const Assembly& after;
  Target target;
  Progress progress; ///< Of the function after.
  WaitContext waits;
  std::function<MirInterface()> interface; ///< Of the function before. It throws Unsupported.
  /// Compares the two as MIR, if there is MIR of both. It serves where the assembly gives no verdict.
  std::function<Result()> checkAsMir;
  bool prefersMir = false;
};

Progress progressOf(const MirProgram& program, const MirOutput& output);

/// Whether the code after leaves the same results and memory as the code before, from the same registers.
/// Never throws Unsupported.
Result checkAllocatedMir(const AllocatedMir& mir, const CheckOptions& options);

} // namespace wavecheck
