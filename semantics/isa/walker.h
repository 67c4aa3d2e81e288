#pragma once

#include "semantics/isa/blocks.h"
#include "semantics/isa/wave.h"

#include <functional>
#include <optional>
#include <set>

namespace wavecheck {

/// How the function that is run must finish.
struct Finish {
  /// The 64-bit address that a function returns to. It is missing for kernels and shaders, which end the
  /// program.
  Term returnAddress;
  bool mayRunOffEnd = false; ///< A shader with results is followed by its epilog.
  /// Firmware that preloads a kernel's arguments skips the prologue that would load them.
  bool skipsPrologue = false;
  bool mustRunOffEnd = false;
  bool mayKill =
      false; ///< Even a shader that must run off its end may end the program, and so kill all lanes.
  /// The instruction that stands for a trap of the source, in the function itself: Trap, EndProgram or None.
  Branching trap = Branching::None;
  /// Makes a call of code that is not followed, if the source has such calls.
  std::function<void(Wave&, Term destination)> callUnknown;
  /// Jumps from a shader to another, if the source has chain calls.
  std::function<void(Wave&, Term destination)> chain;
};

/// What a function that calls unknown code must be run with.
struct UnknownCode {
  std::set<std::string, std::less<>> followed; ///< The functions that are not unknown.
  std::vector<Register> registers;             ///< To be treated as if the code named them.
};

struct MachineExit {
  Wave wave;
  Term finished; ///< One bit: false for a wave that ends, traps or returns in a way that Finish rules out.
  Term trapped;
};

/// A function and those that it refers to, ready to be run any number of times.
class MachineCode {
public:
  /// Both must outlive this. Throws Unsupported or InputError.
  MachineCode(const MachineFunction& function, const Assembly& assembly,
              const std::optional<UnknownCode>& unknown = std::nullopt);

  /// The symbols that any of the code refers to, and those of them that it reaches through the GOT.
  const std::set<std::string>& symbols() const { return symbols_; }
  const std::set<std::string>& gotSymbols() const { return gotSymbols_; }
  /// Each numbered register that any of the code names, one word at a time.
  const std::vector<Register>& registers() const { return registers_; }

  /// The function itself, and those that it refers to.
  const std::map<std::string, FunctionBlocks, std::less<>>& functions() const { return functions_; }

  /// Runs the function from the state of `entry`. Calls need their targets in the launch's symbols.
  MachineExit run(Wave entry, const Finish& finish) const;

private:
  class Walk;

  void addRegister(const Register& reg, std::vector<bool>& seen);
  void survey(const Instruction& instruction, const Assembly& assembly, std::vector<bool>& seen,
              std::vector<const MachineFunction*>& pending);

  std::string name_;
  std::map<std::string, FunctionBlocks, std::less<>> functions_;
  std::set<std::string> symbols_;
  std::set<std::string> gotSymbols_;
  std::vector<Register> registers_;
};

} // namespace wavecheck
