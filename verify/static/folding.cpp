#include "verify/static/folding.h"

#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace wavecheck {
namespace {

llvm::Value* fold(llvm::Value* value, llvm::DenseMap<llvm::Value*, llvm::Value*>& done) {
  constexpr size_t mostValues = 256;
  auto* computed = llvm::dyn_cast<llvm::Instruction>(value);
  if (!computed || done.size() > mostValues || !done.try_emplace(value, value).second)
    return done.lookup_or(value, value);
  llvm::SmallVector<llvm::Value*> operands;
  for (llvm::Value* operand : computed->operand_values())
    operands.push_back(fold(operand, done));
  llvm::Value* simpler = llvm::simplifyInstructionWithOperands(computed, operands, computed->getDataLayout());
  return done[value] = simpler ? simpler : value;
}

} // namespace

const llvm::Value& folded(const llvm::Value& value) {
  llvm::DenseMap<llvm::Value*, llvm::Value*> done;
  return *fold(const_cast<llvm::Value*>(&value), done);
}

bool hasDeadFence(const llvm::Function& function) {
  llvm::Module module("", function.getContext());
  module.setDataLayout(function.getDataLayout());
  llvm::ValueToValueMapTy copies;
  llvm::Function* copy = llvm::CloneFunction(const_cast<llvm::Function*>(&function), copies);
  copies.clear();
  copy->removeFromParent();
  copy->removeFnAttr(llvm::Attribute::OptimizeNone);
  module.getFunctionList().push_back(copy);
  // A call stays for as long as its block does, where two fences might be merged.
  auto* type = llvm::FunctionType::get(llvm::Type::getVoidTy(function.getContext()), /*isVarArg=*/false);
  std::vector<llvm::Function*> marks;
  for (llvm::Instruction& instruction : llvm::instructions(*copy))
    if (llvm::isa<llvm::FenceInst>(instruction)) {
      marks.push_back(llvm::Function::Create(type, llvm::Function::ExternalLinkage, "mark", module));
      llvm::CallInst::Create(marks.back(), "", instruction.getIterator());
    }
  const std::unique_ptr<LLVMOpaquePassBuilderOptions, decltype(&LLVMDisposePassBuilderOptions)> options(
      LLVMCreatePassBuilderOptions(), LLVMDisposePassBuilderOptions);
  llvm::cantFail(llvm::unwrap(LLVMRunPassesOnFunction(
      llvm::wrap(copy), "early-cse,gvn,sccp,correlated-propagation,simplifycfg", nullptr, options.get())));
  return llvm::any_of(marks, [](const llvm::Function* mark) { return mark->use_empty(); });
}

} // namespace wavecheck
