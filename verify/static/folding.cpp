#include "verify/static/folding.h"

#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/IR/Instruction.h>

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

} // namespace wavecheck
