#include "reports/reduce/steps.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

namespace wavecheck {
namespace {

using llvm::dyn_cast;
using llvm::isa;

size_t eachArgument(const llvm::Function& function) { return function.arg_size(); }
size_t eachAttribute(const llvm::Function& function) {
  return function.getAttributes().getFnAttrs().getNumAttributes();
}
size_t once(const llvm::Function&) { return 1; }

/// Ends the function at an instruction, and returns its value.
bool returnEarly(ReductionDraft& draft, size_t place) {
  llvm::Instruction& value = draft.instruction(place);
  if (!isPassable(*value.getType()) || value.isTerminator() || isKernel(draft.function()) ||
      !draft.function().use_empty())
    return false;
  draft.retype(value.getType(), allArguments(draft.function()));
  llvm::BasicBlock& ending = *value.getParent();
  ending.splitBasicBlock(*value.getInsertionPointAfterDef());
  for (llvm::BasicBlock& block : draft.function()) {
    if (&block != &ending && !isa<llvm::ReturnInst>(block.getTerminator()))
      continue;
    block.getTerminator()->eraseFromParent();
    llvm::Value* result =
        &block == &ending ? static_cast<llvm::Value*>(&value) : llvm::Constant::getNullValue(value.getType());
    llvm::ReturnInst::Create(value.getContext(), result, &block);
  }
  return true;
}

/// A kernel shows a value by storing it: its last store takes an earlier value.
bool storeEarlier(ReductionDraft& draft, size_t place) {
  llvm::Instruction& value = draft.instruction(place);
  if (!isKernel(draft.function()) || !isPassable(*value.getType()))
    return false;
  for (llvm::Instruction& last : llvm::reverse(llvm::instructions(draft.function())))
    if (isa<llvm::StoreInst>(last)) {
      last.setOperand(0, &value);
      return true;
    }
  return false;
}

bool deleteEffect(ReductionDraft& draft, size_t place) {
  llvm::Instruction& instruction = draft.instruction(place);
  if (instruction.isTerminator() || !instruction.use_empty())
    return false;
  instruction.eraseFromParent();
  return true;
}

template <bool Uniform>
bool replaceByArgument(ReductionDraft& draft, size_t place) {
  llvm::Instruction& value = draft.instruction(place);
  llvm::Value* argument = value.use_empty() ? nullptr : draft.argumentFor(value, Uniform);
  if (argument)
    value.replaceAllUsesWith(argument);
  return argument;
}

template <unsigned Index>
bool replaceByOperand(ReductionDraft& draft, size_t place) {
  llvm::Instruction& value = draft.instruction(place);
  llvm::Value* operand = Index < value.getNumOperands() ? value.getOperand(Index) : nullptr;
  if (!operand || operand == &value || operand->getType() != value.getType() ||
      isa<llvm::UndefValue, llvm::Function>(operand))
    return false;
  value.replaceAllUsesWith(operand);
  return true;
}

bool foldConstants(ReductionDraft& draft, size_t place) {
  llvm::Instruction& value = draft.instruction(place);
  llvm::Constant* folded = llvm::ConstantFoldInstruction(&value, value.getDataLayout());
  if (!folded || isa<llvm::UndefValue>(folded) || folded->containsUndefOrPoisonElement())
    return false;
  value.replaceAllUsesWith(folded);
  return true;
}

bool isElementwise(const llvm::Instruction& instruction) {
  if (const auto* call = dyn_cast<llvm::CallInst>(&instruction))
    return llvm::isTriviallyVectorizable(call->getIntrinsicID());
  return isa<llvm::BinaryOperator, llvm::UnaryOperator, llvm::CmpInst, llvm::SelectInst, llvm::CastInst,
             llvm::FreezeInst, llvm::PHINode, llvm::BranchInst, llvm::ReturnInst>(instruction);
}

size_t eachElement(const llvm::Function& function) {
  const auto* vector = dyn_cast<llvm::FixedVectorType>(function.getReturnType());
  return vector && function.use_empty() && llvm::all_of(llvm::instructions(function), isElementwise)
             ? vector->getNumElements()
             : 0;
}

/// Turns a function of vectors into one of their elements at `place`.
bool keepOneElement(ReductionDraft& draft, size_t place) {
  llvm::Function& function = draft.function();
  for (llvm::Argument& argument : function.args()) {
    draft.renameInput(operandName(argument) + "[" + std::to_string(place) + "]", operandName(argument));
    argument.mutateType(argument.getType()->getScalarType());
  }
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    instruction.mutateType(instruction.getType()->getScalarType());
    for (llvm::Use& operand : instruction.operands())
      if (auto* constant = dyn_cast<llvm::Constant>(operand); constant && constant->getType()->isVectorTy()) {
        llvm::Constant* element = constant->getAggregateElement(place);
        operand.set(element ? element : llvm::Constant::getNullValue(constant->getType()->getScalarType()));
      }
    if (auto* call = dyn_cast<llvm::CallInst>(&instruction)) {
      auto types = llvm::map_to_vector(call->args(),
                                       [](llvm::Value* each) { return each->getType()->getScalarType(); });
      call->setCalledFunction(llvm::Intrinsic::getOrInsertDeclaration(
          function.getParent(), call->getIntrinsicID(), call->getType(), types));
    }
  }
  draft.retype(function.getReturnType()->getScalarType(), allArguments(function));
  return true;
}

template <bool Taken>
bool fixBranch(ReductionDraft& draft, size_t place) {
  llvm::Instruction& branch = draft.instruction(place);
  if (auto* plain = dyn_cast<llvm::BranchInst>(&branch); plain && plain->isConditional())
    plain->setCondition(llvm::ConstantInt::getBool(branch.getContext(), Taken));
  else if (auto* table = dyn_cast<llvm::SwitchInst>(&branch); table && table->getNumCases() > 0)
    table->setCondition((Taken ? table->case_begin() : std::prev(table->case_end()))->getCaseValue());
  else
    return false;
  return llvm::ConstantFoldTerminator(branch.getParent());
}

bool inlineCall(ReductionDraft& draft, size_t place) {
  auto* call = dyn_cast<llvm::CallInst>(&draft.instruction(place));
  llvm::InlineFunctionInfo info;
  return call && llvm::InlineFunction(*call, info, false, nullptr, /*InsertLifetime=*/false).isSuccess();
}

bool dropAnnotations(ReductionDraft& draft, size_t place) {
  llvm::Instruction& instruction = draft.instruction(place);
  instruction.dropPoisonGeneratingAnnotations();
  instruction.dropUnknownNonDebugMetadata();
  if (isa<llvm::FPMathOperator>(instruction))
    instruction.copyFastMathFlags(llvm::FastMathFlags());
  if (auto* call = dyn_cast<llvm::CallInst>(&instruction))
    call->setTailCall(false);
  return true;
}

bool dropArgumentAttributes(ReductionDraft& draft, size_t place) {
  llvm::Function& function = draft.function();
  function.setAttributes(function.getAttributes().removeParamAttributes(function.getContext(), place));
  return function.use_empty();
}

bool dropFunctionAttribute(ReductionDraft& draft, size_t place) {
  llvm::Attribute attribute = draft.function().getAttributes().getFnAttrs().begin()[place];
  if (attribute.isStringAttribute())
    draft.function().removeFnAttr(attribute.getKindAsString());
  else
    draft.function().removeFnAttr(attribute.getKindAsEnum());
  return true;
}

/// A kernel's arguments are uniform, which an ordinary function's are with `inreg`.
template <bool Uniform>
bool makeOrdinary(ReductionDraft& draft, size_t) {
  llvm::Function& function = draft.function();
  if (function.getCallingConv() == llvm::CallingConv::C || !function.use_empty())
    return false;
  function.setCallingConv(llvm::CallingConv::C);
  if (Uniform)
    for (llvm::Argument& argument : function.args())
      argument.addAttr(llvm::Attribute::InReg);
  return true;
}

bool dropModuleDetails(ReductionDraft& draft, size_t) {
  llvm::Function& function = draft.function();
  llvm::Module& module = *function.getParent();
  llvm::StripDebugInfo(module);
  for (llvm::NamedMDNode& node : llvm::make_early_inc_range(module.named_metadata()))
    module.eraseNamedMetadata(&node);
  module.setModuleInlineAsm("");
  function.clearMetadata();
  function.setLinkage(llvm::GlobalValue::ExternalLinkage);
  function.setVisibility(llvm::GlobalValue::DefaultVisibility);
  function.setUnnamedAddr(llvm::GlobalValue::UnnamedAddr::None);
  function.setDSOLocal(false);
  return true;
}

size_t eachInstructionOfCallees(const llvm::Function& function) {
  return eachInstructionOfModule(function) - eachInstruction(function);
}

template <auto Step>
bool inCallee(ReductionDraft& draft, size_t place) {
  return Step(draft, draft.ownInstructions() + place);
}

constexpr ReductionStep steps[] = {
    {once, dropModuleDetails},
    {once, makeOrdinary<false>},
    {once, makeOrdinary<true>},
    {eachInstruction, returnEarly},
    {eachInstruction, storeEarlier},
    {eachInstruction, deleteEffect, true},
    {eachInstruction, fixBranch<true>},
    {eachInstruction, fixBranch<false>},
    {eachInstruction, replaceByArgument<false>, true},
    {eachInstruction, replaceByOperand<0>},
    {eachInstruction, replaceByOperand<1>},
    {eachInstruction, replaceByOperand<2>},
    {eachInstruction, replaceByArgument<true>},
    {eachInstruction, inlineCall},
    {eachInstruction, foldConstants},
    {eachElement, keepOneElement},
    {eachInstruction, dropAnnotations, true},
    {eachArgument, dropArgumentAttributes, true},
    {eachAttribute, dropFunctionAttribute, true},
};

constexpr ReductionStep stepsInCallees[] = {
    {eachInstructionOfCallees, inCallee<deleteEffect>, true},
    {eachInstructionOfCallees, inCallee<fixBranch<true>>},
    {eachInstructionOfCallees, inCallee<fixBranch<false>>},
    {eachInstructionOfCallees, inCallee<replaceByOperand<0>>},
    {eachInstructionOfCallees, inCallee<replaceByOperand<1>>},
    {eachInstructionOfCallees, inCallee<replaceByOperand<2>>},
    {eachInstructionOfCallees, inCallee<inlineCall>},
    {eachInstructionOfCallees, inCallee<dropAnnotations>, true},
};

} // namespace

std::span<const ReductionStep> functionSteps() { return steps; }
std::span<const ReductionStep> calleeSteps() { return stepsInCallees; }

} // namespace wavecheck
