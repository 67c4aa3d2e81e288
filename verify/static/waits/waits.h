#pragma once

#include "codegen/read/assembly.h"
#include "codegen/target/target.h"
#include "verify/core/result.h"

namespace llvm {
class Function;
} // namespace llvm

namespace wavecheck {

/// What a function's IR tells that its assembly cannot. Whatever is unset is judged from the code.
struct WaitContext {
  /// Whether code calls it, so that the caller's operations may be in flight on entry.
  std::optional<bool> isCalled;
  /// Whether running off its end returns to a shader's epilog.
  std::optional<bool> returnsAtEnd;
  /// Whether flat instructions may reach LDS. GFX7 and GFX8 use them for global memory too.
  std::optional<bool> flatReachesLds;
  /// The same for each flat instruction in the order of the text, as MIR's memory operands state it.
  std::vector<bool> eachFlatReachesLds;
  /// Whether the compiler had no way to tell two accesses to LDS apart.
  bool ldsIsOneObject = false;
  /// Whether the source waits for each of gfx1250's asynchronous copies before it does anything with LDS.
  bool awaitsCopies = false;
};

WaitContext waitContextOf(const llvm::Function& source);

/// A use that can come while an operation is in flight. Instructions are named by their index.
struct WaitHazard {
  std::optional<size_t> operation; ///< None for one of the caller's.
  size_t use = 0;                  ///< One past the last instruction for running off the end.
  std::string cause;               ///< Such as `reads v1` or `returns`.
  std::string wait;                ///< The weakest wait that would do, such as `s_waitcnt vmcnt(1)`.
  std::vector<size_t> path;        ///< The instructions run between the two.
};

/// A wait that may cost more than the registers need. Each piece holds with the other waits unchanged.
struct WaitAdvice {
  enum class Kind { Unneeded, TooStrong, Hoistable };
  Kind kind = Kind::Unneeded;
  size_t instruction = 0;
  std::string message;
};

struct WaitReport {
  /// Proved, Miscompile, Inconclusive or Unsupported, by the method `waits`. A reason describes the first
  /// hazard.
  Result result;
  std::vector<WaitHazard> hazards;
  std::vector<WaitAdvice> advice;
};

/// Checks one function over all its paths, and gives advice if no wait is missing. It is Inconclusive if only
/// addresses could show whether a load straight to LDS needs a wait.
WaitReport reportWaits(const MachineFunction& function, const Target& target,
                       const WaitContext& context = {});

/// The verdict on the waits of `function` and of the functions of `assembly` that it may call. Proved says
/// only that no wait is missing. Never throws Unsupported.
Result checkWaits(const Assembly& assembly, const MachineFunction& function, const Target& target,
                  const WaitContext& context = {});

/// One line that names the operation, the use, the branches and waits between them, and the wait to add.
std::string describe(const WaitHazard& hazard, const MachineFunction& function);

} // namespace wavecheck
