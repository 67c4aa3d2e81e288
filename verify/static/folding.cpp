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

/// A copy of a function, in a module of its own. It still refers to the first module's globals.
class Copy {
public:
  explicit Copy(const llvm::Function& original) : module("", original.getContext()) {
    module.setDataLayout(original.getDataLayout());
    llvm::ValueToValueMapTy copies;
    function = llvm::CloneFunction(const_cast<llvm::Function*>(&original), copies);
    function->removeFromParent();
    function->removeFnAttr(llvm::Attribute::OptimizeNone);
    module.getFunctionList().push_back(function);
  }

  void optimize() const {
    const std::unique_ptr<LLVMOpaquePassBuilderOptions, decltype(&LLVMDisposePassBuilderOptions)> options(
        LLVMCreatePassBuilderOptions(), LLVMDisposePassBuilderOptions);
    llvm::cantFail(llvm::unwrap(
        LLVMRunPassesOnFunction(llvm::wrap(function), "early-cse,gvn,sccp,correlated-propagation,simplifycfg",
                                nullptr, options.get())));
  }

  llvm::Module module;
  llvm::Function* function = nullptr;
};

} // namespace

const llvm::Value& folded(const llvm::Value& value) {
  llvm::DenseMap<llvm::Value*, llvm::Value*> done;
  return *fold(const_cast<llvm::Value*>(&value), done);
}

bool hasDeadFence(const llvm::Function& function) {
  Copy copy(function);
  // A call stays for as long as its block does, where two fences might be merged.
  auto* type = llvm::FunctionType::get(llvm::Type::getVoidTy(function.getContext()), /*isVarArg=*/false);
  std::vector<llvm::Function*> marks;
  for (llvm::Instruction& instruction : llvm::instructions(*copy.function))
    if (llvm::isa<llvm::FenceInst>(instruction)) {
      marks.push_back(llvm::Function::Create(type, llvm::Function::ExternalLinkage, "mark", copy.module));
      llvm::CallInst::Create(marks.back(), "", instruction.getIterator());
    }
  copy.optimize();
  return llvm::any_of(marks, [](const llvm::Function* mark) { return mark->use_empty(); });
}

bool keepsDynamicAlloca(const llvm::Function& function) {
  const Copy copy(function);
  copy.optimize();
  return llvm::any_of(llvm::instructions(*copy.function), [](const llvm::Instruction& instruction) {
    const auto* alloca = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    return alloca && !llvm::isa<llvm::Constant>(alloca->getArraySize());
  });
}

} // namespace wavecheck
