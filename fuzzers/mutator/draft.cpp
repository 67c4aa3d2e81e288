#include "fuzzers/mutator/draft.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace wavecheck::mutator {
namespace {

Function& emptyFunction(Module& module) {
  LLVMContext& context = module.getContext();
  Function* function = Function::Create(FunctionType::get(Type::getVoidTy(context), false),
                                        GlobalValue::ExternalLinkage, "f", module);
  ReturnInst::Create(context, BasicBlock::Create(context, "", function));
  return *function;
}

void removeDeadCode(Function& function) {
  for (BasicBlock& block : function)
    ConstantFoldTerminator(&block);
  EliminateUnreachableBlocks(function);
  for (bool changed = true; changed;) {
    changed = false;
    for (BasicBlock& block : make_early_inc_range(function)) {
      for (Instruction& instruction : make_early_inc_range(reverse(block)))
        if (isInstructionTriviallyDead(&instruction)) {
          instruction.eraseFromParent();
          changed = true;
        }
      changed |= DeleteDeadPHIs(&block);
      changed |= MergeBlockIntoPredecessor(&block);
    }
  }
}

/// Equal functions then print alike, whatever their history.
void dropNames(Function& function) {
  for (BasicBlock& block : function) {
    block.setName("");
    for (Instruction& instruction : block)
      instruction.setName("");
  }
}

} // namespace

Draft::Draft(Function& function)
    : resultAttributes(function.getAttributes().getRetAttrs()), convention(function.getCallingConv()),
      body_(&function), resultType_(function.getReturnType()) {
  for (Argument& argument : function.args())
    parameters.push_back({&argument, function.getAttributes().getParamAttrs(argument.getArgNo())});
}

Draft::Draft(Module& module) : Draft(emptyFunction(module)) {}

std::vector<Instruction*> Draft::instructions() const {
  std::vector<Instruction*> all;
  for (Instruction& instruction : llvm::instructions(*body_))
    all.push_back(&instruction);
  return all;
}

ReturnInst* Draft::onlyReturn() const {
  ReturnInst* only = nullptr;
  for (BasicBlock& block : *body_)
    if (auto* found = dyn_cast<ReturnInst>(block.getTerminator())) {
      if (only)
        return nullptr;
      only = found;
    }
  return only;
}

Argument* Draft::addParameter(Type* type, bool uniform) {
  Argument* value = added_.emplace_back(std::make_unique<Argument>(type)).get();
  const AttributeSet none;
  parameters.push_back({value, uniform ? none.addAttribute(type->getContext(), Attribute::InReg) : none});
  return value;
}

void Draft::setResult(Value* value) {
  ReturnInst* old = onlyReturn();
  ReturnInst::Create(body_->getContext(), value, old->getIterator());
  old->eraseFromParent();
  Type* type = value ? value->getType() : Type::getVoidTy(body_->getContext());
  if (type != resultType_)
    resultAttributes = {};
  resultType_ = type;
}

Function& Draft::finish() {
  LLVMContext& context = body_->getContext();
  removeDeadCode(*body_);
  dropNames(*body_);
  erase_if(parameters, [](const Parameter& each) { return each.value->use_empty() && !each.keptIfUnused; });

  SmallVector<Type*> types;
  SmallVector<AttributeSet> attributes;
  for (const Parameter& parameter : parameters) {
    types.push_back(parameter.value->getType());
    attributes.push_back(convention == CallingConv::AMDGPU_KERNEL
                             ? parameter.attributes.removeAttribute(context, Attribute::InReg)
                             : parameter.attributes);
  }
  Function* finished = Function::Create(FunctionType::get(resultType_, types, false),
                                        GlobalValue::ExternalLinkage, "", body_->getParent());
  finished->setCallingConv(convention);
  finished->setAttributes(
      AttributeList::get(context, body_->getAttributes().getFnAttrs(), resultAttributes, attributes));
  finished->copyMetadata(body_, 0);
  finished->splice(finished->end(), body_);
  for (auto [parameter, argument] : zip(parameters, finished->args()))
    parameter.value->replaceAllUsesWith(&argument);
  finished->takeName(body_);
  body_->eraseFromParent();
  body_ = finished;
  return *finished;
}

} // namespace wavecheck::mutator
