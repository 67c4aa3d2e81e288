#include "reports/causes/operations.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/IntrinsicInst.h>

namespace wavecheck {
namespace {

bool onlyMovesBits(const llvm::Instruction& instruction) {
  if (llvm::isa<llvm::ExtractElementInst, llvm::InsertElementInst>(instruction))
    return llvm::isa<llvm::Constant>(instruction.getOperand(instruction.getNumOperands() - 1));
  return llvm::isa<llvm::BitCastInst, llvm::TruncInst, llvm::FreezeInst, llvm::ShuffleVectorInst,
                   llvm::ExtractValueInst, llvm::InsertValueInst, llvm::ReturnInst>(instruction);
}

} // namespace

std::string typeClass(const llvm::Type& whole) {
  const llvm::Type& type = *whole.getScalarType();
  unsigned width = type.getScalarSizeInBits();
  if (type.isPointerTy())
    return "p" + std::to_string(type.getPointerAddressSpace());
  if (type.isFloatingPointTy())
    return (type.isBFloatTy() ? "bf" : "f") + std::to_string(width);
  if (!type.isIntegerTy())
    return type.isVoidTy() ? "" : "aggregate";
  if (llvm::is_contained({1U, 8U, 16U, 32U, 64U}, width))
    return "i" + std::to_string(width);
  return width < 32 ? "i<32" : width < 64 ? "i<64" : "i>64";
}

std::string plainOperator(const llvm::Instruction& instruction) {
  if (const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction))
    return llvm::Intrinsic::getBaseName(call->getIntrinsicID()).split('.').second.str();
  return instruction.getOpcodeName();
}

std::string operatorName(const llvm::Instruction& instruction) {
  const std::string name = plainOperator(instruction);
  if (const auto* compare = llvm::dyn_cast<llvm::CmpInst>(&instruction); compare && compare->isEquality())
    return name + "-equality";
  // A remainder is expanded by the code that expands the division.
  return llvm::StringSwitch<std::string>(name).Case("urem", "udiv").Case("srem", "sdiv").Default(name);
}

const char* highBitsOf(const llvm::Instruction& instruction) {
  bool byConstant = instruction.isBinaryOp() && llvm::isa<llvm::Constant>(instruction.getOperand(1));
  switch (instruction.getOpcode()) {
  case llvm::Instruction::And:
  case llvm::Instruction::LShr: return byConstant ? "zero bits" : nullptr;
  case llvm::Instruction::AShr: return byConstant ? "sign bits" : nullptr;
  case llvm::Instruction::ZExt: return "zero bits";
  case llvm::Instruction::SExt: return "sign bits";
  default: return nullptr;
  }
}

bool doesWork(const llvm::Instruction& instruction) {
  return !onlyMovesBits(instruction) && !highBitsOf(instruction);
}

} // namespace wavecheck
