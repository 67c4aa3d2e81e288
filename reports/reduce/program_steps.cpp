#include "reports/reduce/steps.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

namespace wavecheck {
namespace {

using llvm::dyn_cast;
using llvm::isa;

size_t eachFunction(const llvm::Function& function) { return function.getParent()->size(); }

/// The module's function at `place`, if it is one of the program's own that is only ever called.
llvm::Function* calleeAt(ReductionDraft& draft, size_t place) {
  llvm::Function& callee = *std::next(draft.function().getParent()->begin(), static_cast<ptrdiff_t>(place));
  return &callee == &draft.function() || callee.isIntrinsic() || callee.hasAddressTaken() ? nullptr : &callee;
}

/// Returns just before an instruction.
bool endBefore(ReductionDraft& draft, size_t place) {
  llvm::Instruction& instruction = draft.instruction(place);
  if (isa<llvm::PHINode, llvm::ReturnInst>(instruction))
    return false;
  llvm::BasicBlock& block = *instruction.getParent();
  llvm::Type* result = block.getParent()->getReturnType();
  block.splitBasicBlock(&instruction);
  block.getTerminator()->eraseFromParent();
  llvm::ReturnInst::Create(block.getContext(),
                           result->isVoidTy() ? nullptr : llvm::Constant::getNullValue(result), &block);
  return true;
}

/// By what it was on the witness, or else by zero.
template <bool Traced>
bool replaceByConstant(ReductionDraft& draft, size_t place) {
  llvm::Instruction& value = draft.instruction(place);
  llvm::Type* type = value.getType();
  if (value.use_empty() || value.isTerminator() || type->isPtrOrPtrVectorTy() || type->isTokenTy() ||
      type->isTargetExtTy())
    return false;
  llvm::Constant* constant = llvm::Constant::getNullValue(type);
  if (Traced) {
    const llvm::APInt* bits = place < draft.ownInstructions() ? draft.tracedValue(value) : nullptr;
    if (!bits || bits->isZero() || type->isVectorTy() || bits->getBitWidth() != type->getScalarSizeInBits())
      return false;
    constant = llvm::ConstantExpr::getBitCast(llvm::ConstantInt::get(type->getContext(), *bits), type);
  }
  value.replaceAllUsesWith(constant);
  value.eraseFromParent();
  return true;
}

/// By the nearest earlier value of its type in its block, which keeps what differs between lanes.
bool replaceByNeighbour(ReductionDraft& draft, size_t place) {
  llvm::Instruction& value = draft.instruction(place);
  if (value.use_empty() || value.isTerminator())
    return false;
  for (llvm::Instruction* earlier = value.getPrevNode(); earlier; earlier = earlier->getPrevNode())
    if (earlier->getType() == value.getType()) {
      value.replaceAllUsesWith(earlier);
      value.eraseFromParent();
      return true;
    }
  return false;
}

template <bool First>
bool removeCase(ReductionDraft& draft, size_t place) {
  auto* table = dyn_cast<llvm::SwitchInst>(&draft.instruction(place));
  if (!table || table->getNumCases() == 0)
    return false;
  const auto removed = First ? table->case_begin() : std::prev(table->case_end());
  removed->getCaseSuccessor()->removePredecessor(table->getParent());
  table->removeCase(removed);
  llvm::ConstantFoldTerminator(table->getParent());
  return true;
}

bool skipEmptyBlock(ReductionDraft& draft, size_t place) {
  auto* branch = dyn_cast<llvm::BranchInst>(&draft.instruction(place));
  if (!branch || branch->isConditional())
    return false;
  llvm::BasicBlock* block = branch->getParent();
  return !block->isEntryBlock() && &*block->getFirstNonPHIIt() == branch &&
         llvm::TryToSimplifyUncondBranchFromEmptyBlock(block);
}

bool makeAccessPlain(ReductionDraft& draft, size_t place) {
  const auto makePlain = [](auto* access) {
    if (!access || access->isSimple())
      return false;
    access->setVolatile(false);
    access->setAtomic(llvm::AtomicOrdering::NotAtomic);
    return true;
  };
  llvm::Instruction* instruction = &draft.instruction(place);
  return makePlain(dyn_cast<llvm::LoadInst>(instruction)) ||
         makePlain(dyn_cast<llvm::StoreInst>(instruction));
}

bool dropUnusedParameters(ReductionDraft& draft, size_t place) {
  llvm::Function* callee = calleeAt(draft, place);
  if (!callee || callee->isVarArg() || callee->isDeclaration())
    return false;
  llvm::SmallVector<unsigned> kept = allArguments(*callee);
  llvm::erase_if(kept, [&](unsigned index) { return callee->getArg(index)->use_empty(); });
  if (kept.size() == callee->arg_size())
    return false;

  // A function's type can be changed only while nothing uses it.
  llvm::SmallVector<llvm::CallBase*> calls;
  for (llvm::User* user : callee->users())
    if (auto* call = dyn_cast<llvm::CallInst>(user))
      calls.push_back(call);
    else
      return false;
  callee->replaceAllUsesWith(llvm::Constant::getNullValue(callee->getType()));
  ReductionDraft changed(*callee, {}, {});
  changed.retype(callee->getReturnType(), kept);
  for (llvm::CallBase* call : calls) {
    llvm::SmallVector<llvm::Value*> arguments;
    for (const unsigned index : kept)
      arguments.push_back(call->getArgOperand(index));
    auto* shorter = llvm::CallInst::Create(&changed.function(), arguments, "", call->getIterator());
    shorter->setCallingConv(call->getCallingConv());
    shorter->setAttributes(changed.function().getAttributes().removeFnAttributes(call->getContext()));
    shorter->takeName(call);
    call->replaceAllUsesWith(shorter);
    call->eraseFromParent();
  }
  return true;
}

bool makeCalleeOrdinary(ReductionDraft& draft, size_t place) {
  llvm::Function* callee = calleeAt(draft, place);
  if (!callee)
    return false;
  callee->setCallingConv(llvm::CallingConv::C);
  for (llvm::User* user : callee->users())
    if (auto* call = dyn_cast<llvm::CallInst>(user))
      call->setCallingConv(llvm::CallingConv::C);
  return true;
}

bool dropCalleeAttributes(ReductionDraft& draft, size_t place) {
  llvm::Function* callee = calleeAt(draft, place);
  if (callee)
    callee->setAttributes(callee->getAttributes().removeFnAttributes(callee->getContext()));
  return callee;
}

constexpr ReductionStep steps[] = {
    {eachInstructionOfModule, endBefore},
    {eachInstructionOfModule, replaceByConstant<false>, true},
    {eachInstruction, replaceByConstant<true>, true},
    {eachInstructionOfModule, replaceByNeighbour},
    {eachInstructionOfModule, removeCase<true>},
    {eachInstructionOfModule, removeCase<false>},
    {eachInstructionOfModule, skipEmptyBlock},
    {eachInstructionOfModule, makeAccessPlain, true},
    {eachFunction, dropUnusedParameters},
    {eachFunction, makeCalleeOrdinary},
    {eachFunction, dropCalleeAttributes},
};

} // namespace

size_t eachInstruction(const llvm::Function& function) { return function.getInstructionCount(); }

size_t eachInstructionOfModule(const llvm::Function& function) {
  size_t count = 0;
  for (const llvm::Function& each : *function.getParent())
    count += each.getInstructionCount();
  return count;
}

std::span<const ReductionStep> programSteps() { return steps; }

} // namespace wavecheck
