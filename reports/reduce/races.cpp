#include "reports/reduce/races.h"

#include "reports/reduce/reduction_draft.h"
#include "verify/groups/group_input.h"

#include <llvm/IR/Function.h>
#include <llvm/Support/AMDGPUAddrSpace.h>

namespace wavecheck {

bool racesInGroup(const Trial& trial, const Result& fault) {
  const llvm::Function& kernel = trial.function();
  if (!isKernel(kernel) || !trial.compilation().succeeded())
    return false;
  Witness witness = fault.counterexample ? fault.counterexample->witness : Witness();
  if (!isOfGroup(witness)) {
    // A single wave's pointers may lie close together.
    markAsOfGroup(witness);
    witness.memory.clear();
    for (const llvm::Argument& argument : kernel.args())
      if (argument.getType()->isPointerTy() &&
          llvm::AMDGPU::isFlatGlobalAddrSpace(argument.getType()->getPointerAddressSpace()))
        witness.inputs[operandName(argument)] = {llvm::APInt(64, bufferAddress(argument.getArgNo()))};
  }
  for (const unsigned items : {128, 64, 32}) {
    witness.inputs["group-size.x"] = {llvm::APInt(16, items)};
    witness.inputs.erase("group-size.y");
    witness.inputs.erase("group-size.z");
    try {
      return trial.compiled().replay(kernel, witness).result.reason.starts_with("the work-items race");
    } catch (const InputError&) {
      continue; // The kernel does not take a group of that size.
    }
  }
  return false;
}

} // namespace wavecheck
