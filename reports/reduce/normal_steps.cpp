#include "reports/causes/operations.h"
#include "reports/reduce/steps.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace wavecheck {
namespace {

constexpr size_t typesTried = 3;

/// The types that could stand in for a scalar type, the plainest first.
llvm::SmallVector<llvm::Type*> plainerTypes(llvm::Type* type) {
  llvm::LLVMContext& context = type->getContext();
  llvm::SmallVector<llvm::Type*> ranked;
  if (type->isFloatingPointTy())
    ranked = {llvm::Type::getFloatTy(context), llvm::Type::getHalfTy(context)};
  else if (type->isIntegerTy() && !type->isIntegerTy(1))
    for (const unsigned width : {32, 64, 16})
      ranked.push_back(llvm::Type::getIntNTy(context, width));
  ranked.erase(llvm::find_if(ranked, [&](llvm::Type* each) { return typeClass(*each) == typeClass(*type); }),
               ranked.end());
  return ranked;
}

llvm::SetVector<llvm::Type*> scalarTypesOf(const llvm::Function& function) {
  llvm::SetVector<llvm::Type*> types;
  for (const llvm::Argument& argument : function.args())
    types.insert(argument.getType()->getScalarType());
  for (const llvm::Instruction& instruction : llvm::instructions(function))
    types.insert(instruction.getType()->getScalarType());
  return types;
}

size_t eachTypeAndStandIn(const llvm::Function& function) {
  return function.use_empty() ? scalarTypesOf(function).size() * typesTried : 0;
}

llvm::Constant* converted(llvm::Constant* constant, llvm::Type* type, const llvm::DataLayout& layout) {
  if (type->isIntOrIntVectorTy())
    return llvm::ConstantFoldIntegerCast(constant, type, /*IsSigned=*/true, layout);
  llvm::Constant* wide =
      llvm::ConstantFoldCastOperand(llvm::Instruction::FPExt, constant,
                                    type->getWithNewType(llvm::Type::getFP128Ty(type->getContext())), layout);
  return wide ? llvm::ConstantFoldCastOperand(llvm::Instruction::FPTrunc, wide, type, layout) : nullptr;
}

/// Replaces one scalar type by a plainer one throughout. The result may be invalid, as a cast's often is.
bool usePlainerType(ReductionDraft& draft, size_t place) {
  llvm::Function& function = draft.function();
  llvm::Type* from = scalarTypesOf(function)[place / typesTried];
  const llvm::SmallVector<llvm::Type*> plainer = plainerTypes(from);
  if (place % typesTried >= plainer.size())
    return false;
  const auto mapped = [&](llvm::Type* type) {
    return type->getScalarType() == from ? type->getWithNewType(plainer[place % typesTried]) : type;
  };
  for (llvm::Argument& argument : function.args())
    argument.mutateType(mapped(argument.getType()));
  for (llvm::Instruction& instruction : llvm::instructions(function))
    instruction.mutateType(mapped(instruction.getType()));
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    for (llvm::Use& operand : instruction.operands())
      if (auto* constant = llvm::dyn_cast<llvm::Constant>(operand);
          constant && constant->getType()->getScalarType() == from) {
        constant = converted(constant, mapped(constant->getType()), function.getDataLayout());
        if (!constant || llvm::isa<llvm::SwitchInst>(instruction))
          return false;
        operand.set(constant);
      }
    if (auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction)) {
      const auto types = llvm::map_to_vector(call->args(), [](llvm::Value* each) { return each->getType(); });
      llvm::SmallVector<llvm::Type*> overloads;
      if (!llvm::Intrinsic::getIntrinsicSignature(
              call->getIntrinsicID(), llvm::FunctionType::get(call->getType(), types, false), overloads))
        return false;
      call->setCalledFunction(
          llvm::Intrinsic::getOrInsertDeclaration(function.getParent(), call->getIntrinsicID(), overloads));
    }
  }
  draft.retype(mapped(function.getReturnType()), allArguments(function));
  return true;
}

/// A bug in the handling of a type, or in what surrounds an operation, shows with an addition too.
bool useAddition(ReductionDraft& draft, size_t place) {
  llvm::Instruction& value = draft.instruction(place);
  llvm::Type* type = value.getType();
  const auto opcode = type->isFPOrFPVectorTy() ? llvm::Instruction::FAdd : llvm::Instruction::Add;
  if (!doesWork(value) || value.getOpcode() == opcode || value.mayReadOrWriteMemory() ||
      llvm::isa<llvm::PHINode>(value) || !(type->isFPOrFPVectorTy() || type->isIntOrIntVectorTy()) ||
      type->isIntOrIntVectorTy(1) || !draft.function().use_empty())
    return false;
  // Adding an argument replaces the others.
  llvm::SmallVector<llvm::Value*> operands = {draft.addArgument(type)};
  for (llvm::Value* operand : value.operand_values())
    if (operand->getType() == type && !llvm::isa<llvm::Constant>(operand))
      operands.insert(std::prev(operands.end()), operand);
  if (operands.size() < 2)
    return false;
  value.replaceAllUsesWith(
      llvm::BinaryOperator::Create(opcode, operands[0], operands[1], "", value.getIterator()));
  return true;
}

constexpr ReductionStep steps[] = {{eachInstruction, useAddition}, {eachTypeAndStandIn, usePlainerType}};

} // namespace

std::span<const ReductionStep> normalSteps() { return steps; }

} // namespace wavecheck
