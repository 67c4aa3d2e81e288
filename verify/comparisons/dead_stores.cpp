#include "verify/comparisons/dead_stores.h"

#include "codegen/target/release_marks.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Support/SaveAndRestore.h>

namespace wavecheck {
namespace {

constexpr uint64_t wholeObject = UINT64_MAX;

uint64_t deadBytesOf(const llvm::Argument& argument) {
  if (argument.hasDeadOnReturnAttr())
    return wholeObject;
  uint64_t bytes = 0;
  const llvm::Attribute sized =
      argument.getParent()->getAttributes().getParamAttr(argument.getArgNo(), deadBytesAttribute);
  return sized.getValueAsString().getAsInteger(10, bytes) ? 0 : bytes;
}

} // namespace

DeadStores::DeadStores(Graph& graph, Effects& inner, const llvm::Function& function,
                       std::vector<Term> pointers)
    : RewritingEffects(graph, inner), function_(function), pointers_(std::move(pointers)) {}

void DeadStores::store(const Access& access, Bytes value) {
  RewritingEffects::store(access, value);
  const uint64_t bytes = access.object < 0 ? 0 : deadBytesOf(*function_.getArg(access.object));
  if (bytes == 0 || inLoop_ || access.isVolatile)
    return;
  if (bytes == wholeObject)
    return dead_.push_back(access);
  const unsigned width = std::min(access.address.width(), pointers_[access.object].width());
  const Term offset = zext(trunc(access.address, width) - trunc(pointers_[access.object], width), 64);
  for (int64_t index = 0; index < access.bytes; ++index) {
    Access byte = access;
    byte.address = access.address + index;
    byte.bytes = byte.alignment = byte.baseAlignment = 1;
    byte.guard = access.guard & ult(offset + index, int64_t(bytes));
    if (!byte.guard.isZero())
      dead_.push_back(byte);
  }
}

std::vector<Term> DeadStores::loop(std::vector<Term> values,
                                   const std::function<LoopState(std::vector<Term>)>& iteration) {
  const llvm::SaveAndRestore looping(inLoop_, true);
  return RewritingEffects::loop(std::move(values), iteration);
}

void DeadStores::poisonAll() {
  for (const Access& access : dead_)
    RewritingEffects::store(access,
                            {graph_.constant(8 * access.bytes, 0), ~graph_.constant(access.bytes, 0)});
}

bool hasDeadArguments(const llvm::Function& function) { return llvm::any_of(function.args(), deadBytesOf); }

bool hasUntracedDeadStores(const llvm::Function& function) {
  llvm::SmallVector<std::pair<const llvm::BasicBlock*, const llvm::BasicBlock*>> backEdges;
  llvm::FindFunctionBackedges(function, backEdges);
  return hasDeadArguments(function) &&
         llvm::any_of(llvm::instructions(function), [&](const llvm::Instruction& each) {
           const auto* store = llvm::dyn_cast<llvm::StoreInst>(&each);
           if (!store)
             return each.mayWriteToMemory();
           const llvm::Value* object = llvm::getUnderlyingObject(store->getPointerOperand());
           if (const auto* argument = llvm::dyn_cast<llvm::Argument>(object))
             return deadBytesOf(*argument) != 0 && !backEdges.empty();
           return !llvm::isIdentifiedObject(object);
         });
}

} // namespace wavecheck
