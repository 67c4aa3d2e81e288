#pragma once

#include "superopt/code/slice.h"
#include "verify/driver/check.h"
#include "verify/static/waits/waits.h"

namespace wavecheck::superopt {

/// One function to improve, and the means to check a changed copy of it.
struct Task {
  const MachineFunction* code = nullptr;
  Target target;
  uint32_t mode = 0; ///< MODE on entry, with a guess for any field that is unknown.
  Boundary boundary;
  WaitContext waits;
  std::optional<Leeway> leeway; ///< Set if there is IR.
  std::function<Result(const MachineFunction& code, const CheckOptions& options)> check;
};

/// Changed code is checked against the IR, just as `verify` would. Throws Unsupported.
Task taskFromSource(const Subject& subject);

/// Changed code is checked against the code as it was, in every denormal mode. It must agree in memory, in
/// the `results` and in the registers that a callee keeps. If other code of the file calls it, it must agree
/// in all registers. Throws Unsupported.
Task taskFromAssembly(const Assembly& assembly, const MachineFunction& code, const Target& target,
                      llvm::ArrayRef<Register> results, bool isCalled = false);

} // namespace wavecheck::superopt
