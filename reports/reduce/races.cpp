#include "reports/reduce/races.h"

#include "reports/causes/operations.h"
#include "reports/reduce/reduction_draft.h"
#include "verify/groups/group_input.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Support/AMDGPUAddrSpace.h>

namespace wavecheck {
namespace {

/// Whether all work-items store values of their own to one address. A run lets any of them win, so it does
/// not show this.
bool storesCollide(const llvm::Function& kernel) {
  llvm::SetVector<const llvm::Value*> varying;
  for (const llvm::Instruction& instruction : llvm::instructions(kernel))
    if (const std::string name = plainOperator(instruction);
        name.starts_with("amdgcn.workitem.id") || name.starts_with("amdgcn.mbcnt") || name == "atomicrmw")
      varying.insert(&instruction);
  for (size_t next = 0; next < varying.size(); ++next)
    varying.insert_range(varying[next]->users());
  // A branch may leave one work-item to do it.
  if (llvm::any_of(varying, llvm::IsaPred<llvm::BranchInst, llvm::SwitchInst>))
    return false;
  return llvm::any_of(varying, [&](const llvm::Value* value) {
    const auto* store = llvm::dyn_cast<llvm::StoreInst>(value);
    return store && !store->isAtomic() && !varying.contains(store->getPointerOperand()) &&
           store->getPointerAddressSpace() != llvm::AMDGPUAS::PRIVATE_ADDRESS;
  });
}

} // namespace

bool racesInGroup(const Trial& trial, const Result& fault) {
  const llvm::Function& kernel = trial.function();
  if (!isKernel(kernel) || !trial.compilation().succeeded())
    return false;
  if (storesCollide(kernel))
    return true;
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
