#include "verify/static/memory_model/source_steps.h"

#include "verify/static/folding.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Instructions.h>

namespace wavecheck::memory_model {
namespace {

bool mayBeFolded(const llvm::Instruction& branch) {
  const llvm::Value* condition = &folded(*branch.getOperand(0));
  const llvm::DataLayout& layout = branch.getDataLayout();
  return llvm::isa<llvm::Constant>(condition) || !condition->getType()->isIntegerTy() ||
         (condition->getType()->isIntegerTy(1) && llvm::isImpliedByDomCondition(condition, &branch, layout));
}

/// A loop whose condition does not change may be one that never ends.
bool leavesOnInvariant(const llvm::Instruction& branch, const llvm::Loop& loop) {
  const auto* condition = llvm::dyn_cast<llvm::Instruction>(branch.getOperand(0));
  return !condition || !loop.contains(condition) ||
         (!condition->mayReadFromMemory() && loop.hasLoopInvariantOperands(condition));
}

} // namespace

SourceSteps::SourceSteps(const llvm::Function& function)
    : source(function), dominators(const_cast<llvm::Function&>(function)),
      postDominators(const_cast<llvm::Function&>(function)) {
  const llvm::LoopInfo loops(dominators);
  llvm::ReversePostOrderTraversal<const llvm::Function*> order(&function);
  isStructured = !llvm::containsIrreducibleCFG<const llvm::BasicBlock*>(order, loops);
  mayFold = !isStructured;
  llvm::SmallPtrSet<const llvm::Loop*, 4> left;
  for (const llvm::BasicBlock* block : order) {
    const llvm::Instruction& branch = *block->getTerminator();
    if (branch.getNumSuccessors() < 2)
      continue;
    const llvm::Loop* loop = loops.getLoopFor(block);
    const bool leaves = loop && loop->isLoopExiting(block);
    const llvm::BasicBlock* join = postDominators.getNode(block)->getIDom()->getBlock();
    mayFold |= mayBeFolded(branch) || (leaves && leavesOnInvariant(branch, *loop));
    isStructured &= join && dominators.dominates(block, join) && (!leaves || left.insert(loop).second);
  }
  const auto hasOptionalFence = [&](const llvm::BasicBlock& block) {
    return !alwaysRuns(&block) && llvm::any_of(block, llvm::IsaPred<llvm::FenceInst>);
  };
  mayFold = mayFold || (llvm::any_of(function, hasOptionalFence) && hasDeadFence(function));
}

bool SourceSteps::alwaysRuns(const llvm::BasicBlock* block) const {
  return mayFold ? block->isEntryBlock() : postDominators.dominates(block, &source.getEntryBlock());
}

} // namespace wavecheck::memory_model
