#include "reports/reduce/reduction_draft.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

namespace wavecheck {
namespace {

using llvm::dyn_cast;

bool removeDeadCode(llvm::Function& function) {
  bool changed = llvm::EliminateUnreachableBlocks(function);
  for (llvm::BasicBlock& block : llvm::make_early_inc_range(function))
    changed |= llvm::DeleteDeadPHIs(&block) || llvm::MergeBlockIntoPredecessor(&block);
  for (llvm::BasicBlock& block : llvm::reverse(function))
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::reverse(block)))
      if (llvm::isInstructionTriviallyDead(&instruction)) {
        instruction.eraseFromParent();
        changed = true;
      }
  return changed;
}

bool removeUnusedGlobals(llvm::Function& kept) {
  bool changed = false;
  for (llvm::GlobalValue& global : llvm::make_early_inc_range(kept.getParent()->global_values())) {
    global.removeDeadConstantUsers();
    if (&global != &kept && global.use_empty()) {
      global.eraseFromParent();
      changed = true;
    }
  }
  return changed;
}

} // namespace

std::string operandName(const llvm::Value& value) {
  std::string name;
  llvm::raw_string_ostream out(name);
  value.printAsOperand(out, /*PrintType=*/false);
  return name;
}

llvm::SmallVector<unsigned> allArguments(const llvm::Function& function) {
  return llvm::to_vector(llvm::seq<unsigned>(function.arg_size()));
}

bool isPassable(const llvm::Type& type) { return type.isSingleValueType() && !type.isTargetExtTy(); }

bool isKernel(const llvm::Function& function) {
  return function.getCallingConv() == llvm::CallingConv::AMDGPU_KERNEL;
}

ReductionDraft::ReductionDraft(llvm::Function& function, Witness witness, llvm::ArrayRef<TraceLine> trace)
    : function_(&function), witness_(std::move(witness)), trace_(trace),
      ownInstructions_(function.getInstructionCount()) {
  llvm::append_range(instructions_, llvm::make_pointer_range(llvm::instructions(function)));
  for (llvm::Function& other : *function.getParent())
    if (&other != &function)
      llvm::append_range(instructions_, llvm::make_pointer_range(llvm::instructions(other)));
}

const llvm::APInt* ReductionDraft::tracedValue(const llvm::Value& value) const {
  const auto* line = std::ranges::find(trace_, operandName(value), &TraceLine::name);
  return line == trace_.end() ? nullptr : &line->value;
}

llvm::Argument* ReductionDraft::addArgument(llvm::Type* type) {
  retype(function_->getReturnType(), allArguments(*function_), type);
  return function_->getArg(function_->arg_size() - 1);
}

void ReductionDraft::setInput(const llvm::Argument& argument, llvm::ArrayRef<llvm::APInt> lanes) {
  const std::string name = operandName(argument);
  const auto* vector = dyn_cast<llvm::FixedVectorType>(argument.getType());
  const unsigned count = vector ? vector->getNumElements() : 1;
  for (unsigned index = 0; index < count; ++index) {
    std::vector<llvm::APInt>& input =
        witness_.inputs[vector ? name + "[" + std::to_string(index) + "]" : name];
    input.clear();
    for (const llvm::APInt& lane : lanes) {
      const unsigned width = lane.getBitWidth() / count;
      input.push_back(lane.extractBits(width, index * width));
    }
  }
}

void ReductionDraft::replaceFunction(llvm::Function& other, Witness witness) {
  other.takeName(function_);
  function_->dropAllReferences();
  function_->setLinkage(llvm::GlobalValue::ExternalLinkage);
  function_ = &other;
  witness_ = std::move(witness);
}

llvm::Value* ReductionDraft::argumentFor(llvm::Instruction& value, bool uniform) {
  if (!isPassable(*value.getType()) || !function_->use_empty() || (uniform && isKernel(*function_)))
    return nullptr;
  llvm::Argument* argument = addArgument(value.getType());
  argument->takeName(&value);
  if (uniform)
    argument->addAttr(llvm::Attribute::InReg);
  if (const llvm::APInt* traced = tracedValue(*argument))
    setInput(*argument, *traced);
  return argument;
}

void ReductionDraft::retype(llvm::Type* result, llvm::ArrayRef<unsigned> kept, llvm::Type* added) {
  llvm::Function& old = *function_;
  llvm::AttributeList attributes = old.getAttributes();
  llvm::SmallVector<llvm::Type*> types;
  llvm::SmallVector<llvm::AttributeSet> argumentAttributes;
  for (unsigned index : kept) {
    types.push_back(old.getArg(index)->getType());
    argumentAttributes.push_back(attributes.getParamAttrs(index));
  }
  if (added)
    types.push_back(added);

  function_ = llvm::Function::Create(llvm::FunctionType::get(result, types, old.isVarArg()), old.getLinkage(),
                                     old.getAddressSpace());
  old.getParent()->getFunctionList().insert(old.getIterator(), function_);
  function_->copyAttributesFrom(&old);
  function_->copyMetadata(&old, 0);
  llvm::AttributeSet resultAttributes =
      result == old.getReturnType() ? attributes.getRetAttrs() : llvm::AttributeSet();
  function_->setAttributes(llvm::AttributeList::get(old.getContext(), attributes.getFnAttrs(),
                                                    resultAttributes, argumentAttributes));
  function_->takeName(&old);
  function_->splice(function_->begin(), &old);
  for (auto [index, argument] : llvm::zip(kept, function_->args())) {
    old.getArg(index)->replaceAllUsesWith(&argument);
    argument.takeName(old.getArg(index));
  }
  old.eraseFromParent();
}

void ReductionDraft::renameInput(const std::string& from, const std::string& to) {
  if (auto input = witness_.inputs.extract(from))
    witness_.inputs[to] = std::move(input.mapped());
}

void ReductionDraft::cleanUp(bool keepsDeadCode) {
  const auto clean = [&](llvm::Function& function) {
    return keepsDeadCode ? llvm::EliminateUnreachableBlocks(function) : removeDeadCode(function);
  };
  while (llvm::any_of(function_->getParent()->getFunctionDefs(), clean) || removeUnusedGlobals(*function_)) {
  }
  if (!function_->use_empty())
    return;
  llvm::SmallVector<unsigned> used = allArguments(*function_);
  llvm::erase_if(used, [&](unsigned index) { return function_->getArg(index)->use_empty(); });
  retype(function_->getReturnType(), used);
}

void ReductionDraft::renumber() {
  std::map<const llvm::Value*, std::string> before;
  for (llvm::Argument& argument : function_->args())
    before[&argument] = operandName(argument);
  for (llvm::Argument& argument : function_->args())
    argument.setName("");
  unsigned count = 0;
  for (llvm::BasicBlock& block : *function_) {
    block.setName("");
    for (llvm::Instruction& instruction : block)
      instruction.setName("");
  }

  llvm::SetVector<unsigned> order;
  for (llvm::Instruction& instruction : llvm::instructions(*function_)) {
    if (!instruction.getType()->isVoidTy())
      instruction.setName("v" + llvm::Twine(count++));
    for (llvm::Value* operand : instruction.operand_values())
      if (auto* argument = dyn_cast<llvm::Argument>(operand))
        order.insert(argument->getArgNo());
  }
  order.insert_range(allArguments(*function_));
  if (function_->size() > 1)
    for (auto [index, block] : llvm::enumerate(*function_))
      block.setName("bb" + llvm::Twine(index));

  auto old = std::exchange(witness_.inputs, {});
  for (auto [place, index] : llvm::enumerate(order)) {
    llvm::Argument* argument = function_->getArg(index);
    constexpr size_t letters = 20;
    argument->setName(place < letters ? std::string(1, static_cast<char>('a' + place))
                                      : "a" + std::to_string(place));
    for (const auto& [name, lanes] : old)
      if (llvm::StringRef rest = name;
          rest.consume_front(before[argument]) && (rest.empty() || rest[0] == '['))
        witness_.inputs[operandName(*argument) + rest.str()] = lanes;
  }
  for (auto& [name, lanes] : old)
    if (!name.starts_with('%'))
      witness_.inputs[name] = std::move(lanes);
  if (function_->use_empty())
    retype(function_->getReturnType(), order.getArrayRef());
}

} // namespace wavecheck
