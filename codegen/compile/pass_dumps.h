#pragma once

#include "codegen/compile/llc_flags.h"

namespace wavecheck {

/// A module as one pass left it.
struct IrDump {
  std::string title; ///< As LLVM prints it: `Early CSE (early-cse)` or `InstCombinePass`.
  std::string ir;    ///< Empty if the pass changed the function, and no whole module shows how.

  /// The pass's flag, where the title gives one.
  std::string pass() const;
};

/// `flags`, with those added that make opt or llc print the module after each pass on `function`.
LlcFlags printingAfterEachPass(LlcFlags flags, std::string_view function);

/// The modules in what was printed, but for those that are the same as the one before.
std::vector<IrDump> readIrDumps(std::string_view log);

/// One run of a pass on MIR.
struct MachinePass {
  std::string flag;
  unsigned instance = 0; ///< As -stop-after counts the runs of one pass.
};

/// The passes that changed the one function whose MIR was printed.
std::vector<MachinePass> readMachinePasses(std::string_view log);

} // namespace wavecheck
