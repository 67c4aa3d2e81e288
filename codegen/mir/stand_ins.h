#pragma once

#include "codegen/mir/mir_registers.h"

// Assembly cannot name a virtual register or a stack object. So each instruction is printed alone, with
// physical registers that it does not use standing in for those operands.
namespace wavecheck {

struct PrintedInstruction {
  struct StandIn {
    const llvm::MachineOperand* operand;
    Register reg; ///< A use that is tied to a result has the result's.
  };

  Instruction assembly;
  std::vector<StandIn> standIns;
};

/// Prints instructions of one function. Throws Unsupported for one that has no printed form.
std::vector<PrintedInstruction> printWithStandIns(llvm::ArrayRef<const llvm::MachineInstr*> instructions,
                                                  unsigned waveSize);

} // namespace wavecheck
