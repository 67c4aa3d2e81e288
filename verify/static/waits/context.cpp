#include "verify/static/waits/waits.h"

#include "codegen/abi/chain.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/AMDGPUAddrSpace.h>

namespace wavecheck {
namespace {

/// What the pointers that a function's instructions use can point to.
struct PointerKinds {
  bool flat = false;
  bool global = false;

  void add(const llvm::Value& value) {
    if (!value.getType()->isPtrOrPtrVectorTy() || llvm::isa<llvm::Function>(value))
      return;
    unsigned space = value.getType()->getPointerAddressSpace();
    flat |= space == llvm::AMDGPUAS::FLAT_ADDRESS;
    // A flat pointer that is made from a global one, by a constant cast too, may be compiled as global.
    global |= llvm::AMDGPU::isExtendedGlobalAddrSpace(space) || llvm::isa<llvm::ConstantExpr>(value);
  }
};

/// The backend tells LDS accesses apart only by alias scopes. It makes them for variables and for noalias
/// arguments, and inlining may bring more.
bool ldsIsOneObject(const llvm::Function& source) {
  auto inLds = [](const llvm::GlobalVariable& variable) {
    return variable.getAddressSpace() == llvm::AMDGPUAS::LOCAL_ADDRESS;
  };
  auto mayHaveScope = [](const llvm::Instruction& instruction) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    return instruction.hasMetadata(llvm::LLVMContext::MD_alias_scope) || (call && !call->getIntrinsicID());
  };
  return llvm::count_if(source.getParent()->globals(), inLds) <= 1 &&
         llvm::none_of(source.args(),
                       [](const llvm::Argument& argument) { return argument.hasNoAliasAttr(); }) &&
         llvm::none_of(llvm::instructions(source), mayHaveScope);
}

llvm::StringRef intrinsicOf(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  return call ? llvm::Intrinsic::getBaseName(call->getIntrinsicID()) : "";
}

/// The intrinsic that waits for an asynchronous copy, or nothing for any other instruction.
llvm::StringRef waitFor(const llvm::Instruction& instruction) {
  const llvm::StringRef name = intrinsicOf(instruction);
  return name.starts_with("llvm.amdgcn.tensor.") ? "llvm.amdgcn.s.wait.tensorcnt"
         : name.contains(".async.")              ? "llvm.amdgcn.s.wait.asynccnt"
                                                 : "";
}

/// The code may run the arms of a branch in any order, so only a wait in the copy's own block counts.
bool isAwaitedAtOnce(const llvm::Instruction& copy) {
  for (const llvm::Instruction* next = copy.getNextNode(); next; next = next->getNextNode()) {
    if (intrinsicOf(*next) == waitFor(copy) && llvm::cast<llvm::ConstantInt>(next->getOperand(0))->isZero())
      return true;
    const llvm::Value* pointer = llvm::getLoadStorePointerOperand(next);
    const bool isGlobal =
        pointer && llvm::AMDGPU::isExtendedGlobalAddrSpace(pointer->getType()->getPointerAddressSpace());
    if (!isGlobal && waitFor(*next).empty() && !intrinsicOf(*next).contains(".s.wait.") &&
        (next->mayReadOrWriteMemory() || next->mayHaveSideEffects()))
      return false;
  }
  return false;
}

/// Allocas may be moved to LDS, and a callee's copies may have been inlined.
bool awaitsCopies(const llvm::Function& source) {
  bool copies = false;
  for (const llvm::Instruction& instruction : llvm::instructions(source)) {
    const bool isCopy = !waitFor(instruction).empty();
    copies |= isCopy;
    if (llvm::isa<llvm::AllocaInst>(instruction) || (isCopy && !isAwaitedAtOnce(instruction)) ||
        (llvm::isa<llvm::CallBase>(instruction) && intrinsicOf(instruction).empty()))
      return false;
  }
  return copies;
}

} // namespace

WaitContext waitContextOf(const llvm::Function& source) {
  PointerKinds pointers;
  bool endsAnyhow = false;
  bool callsOut = false;
  for (const llvm::Instruction& instruction : llvm::instructions(source)) {
    endsAnyhow |= llvm::isa<llvm::UnreachableInst>(instruction);
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    callsOut |= call && !call->doesNotAccessMemory();
    for (const llvm::Value* operand : instruction.operand_values())
      pointers.add(*operand);
  }

  llvm::CallingConv::ID convention = source.getCallingConv();
  WaitContext context;
  // A shader that another jumps to finds its counters as a callee does.
  context.isCalled = llvm::isCallableCC(convention) || isChained(source);
  context.ldsIsOneObject = ldsIsOneObject(source);
  context.awaitsCopies = awaitsCopies(source);
  if (!endsAnyhow)
    context.returnsAtEnd = !*context.isCalled && !source.getReturnType()->isVoidTy();
  // A kernel's flat arguments are compiled as global, and a callee may have been inlined.
  if (!pointers.flat && !callsOut)
    context.flatReachesLds = false;
  else if (!pointers.global && !callsOut && *context.isCalled)
    context.flatReachesLds = true;
  return context;
}

} // namespace wavecheck
