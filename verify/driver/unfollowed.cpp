#include "verify/driver/unfollowed.h"

#include "verify/comparisons/unknown_callees.h"

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/Support/AMDGPUAddrSpace.h>

namespace wavecheck {
namespace {

/// Whether a pointer that came from a callee or from memory may lead to the stack.
bool mayBeHandedBack(const llvm::Value* pointer) {
  using namespace llvm::AMDGPUAS;
  return pointer->getType()->isPointerTy() &&
         llvm::is_contained({FLAT_ADDRESS, PRIVATE_ADDRESS}, pointer->getType()->getPointerAddressSpace()) &&
         !llvm::isa<llvm::AllocaInst, llvm::Argument, llvm::Constant>(llvm::getUnderlyingObject(pointer));
}

bool mayUseKeptAddress(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  return instruction.mayReadOrWriteMemory() &&
         ((call && !call->isInlineAsm() && !llvm::isa<llvm::IntrinsicInst>(call)) ||
          llvm::any_of(instruction.operand_values(),
                       [](const llvm::Value* operand) { return mayBeHandedBack(operand); }));
}

/// Whether something may reach `object` through an address that `call` has kept, before its life ends.
bool isReachedAfter(const llvm::CallBase& call, const llvm::Value* object) {
  llvm::SmallPtrSet<const llvm::BasicBlock*, 8> seen;
  for (llvm::SmallVector<const llvm::Instruction*> pending{call.getNextNode()}; !pending.empty();) {
    const llvm::Instruction* next = pending.pop_back_val();
    const auto* marker = llvm::dyn_cast_if_present<llvm::IntrinsicInst>(next);
    if (!next || (marker && marker->getIntrinsicID() == llvm::Intrinsic::lifetime_end &&
                  llvm::is_contained(marker->args(), object)))
      continue;
    if (mayUseKeptAddress(*next))
      return true;
    pending.push_back(next->getNextNode());
    if (next->isTerminator())
      for (const llvm::BasicBlock* block : llvm::successors(next))
        if (seen.insert(block).second)
          pending.push_back(&block->front());
  }
  return false;
}

bool lendsBeyondCall(const llvm::CallBase& call, const CallForm& form) {
  for (const auto [index, object] : llvm::enumerate(form.objects))
    if (object && !call.doesNotCapture(index) &&
        isReachedAfter(call, llvm::getUnderlyingObject(call.getArgOperand(index))))
      return true;
  return false;
}

/// Such an export takes values from both lanes of a pair.
bool blendsTwoSources(const llvm::CallBase& call) {
  return (call.getIntrinsicID() == llvm::Intrinsic::amdgcn_exp ||
          call.getIntrinsicID() == llvm::Intrinsic::amdgcn_exp_compr) &&
         llvm::is_contained({21, 22}, llvm::cast<llvm::ConstantInt>(call.getArgOperand(0))->getSExtValue());
}

} // namespace

std::string findUnfollowed(const llvm::Function& source, const Target& target) {
  if (source.hasFnAttribute("amdgpu-ps-wqm-outputs"))
    return "the results of helper lanes are not compared";
  const UnknownCallees callees(source, target);
  for (const llvm::Function* function : callees.followed()) {
    if (function->hasPrefixData() || function->hasPrologueData())
      return "the data before a function is not compared";
    for (const llvm::Instruction& instruction : llvm::instructions(*function)) {
      const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      if (call && blendsTwoSources(*call))
        return "what helper lanes give to a blend of two sources is not compared";
      if (const CallForm* form = call ? callees.formOf(*call) : nullptr;
          form && lendsBeyondCall(*call, *form))
        return "a callee may keep the address of an alloca, for use after its call";
    }
  }
  return "";
}

} // namespace wavecheck
