#pragma once

#include "codegen/compile/source_module.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include <random>

namespace wavecheck {

/// Buries `@f`, which is one block, among `count` unrelated instructions on new arguments. The seed chooses
/// them and how they stay live: stored, returned beside the result, or mixed into it.
inline std::string padded(const std::string& ir, unsigned count, unsigned seed) {
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> module = parseModule({"case.ll", ir}, {}, context);
  module->setDataLayout("");
  llvm::Function& old = *module->getFunction("f");
  llvm::IRBuilder<> builder(context);
  enum { Stored, Beside, Mixed };
  unsigned style = seed % 3;

  llvm::Type* word = builder.getInt32Ty();
  llvm::SmallVector<llvm::Type*> types(old.getFunctionType()->params());
  types.append({word, word, word, builder.getPtrTy(1)});
  llvm::Type* result = old.getReturnType();
  auto* type =
      llvm::FunctionType::get(style == Beside ? llvm::StructType::get(word, result) : result, types, false);
  llvm::Function& function = *llvm::Function::Create(type, old.getLinkage(), "", *module);
  function.copyAttributesFrom(&old);
  function.takeName(&old);
  function.splice(function.begin(), &old);
  for (auto [from, to] : llvm::zip(old.args(), function.args())) {
    from.replaceAllUsesWith(&to);
    to.takeName(&from);
  }
  size_t first = old.arg_size();
  old.eraseFromParent();

  std::mt19937 random(seed);
  auto places = llvm::to_vector(llvm::make_pointer_range(llvm::instructions(function)));
  std::vector<llvm::Value*> values = {function.getArg(first), function.getArg(first + 1),
                                      function.getArg(first + 2)};
  using enum llvm::Instruction::BinaryOps;
  for (unsigned index = 0; index < count; ++index) {
    builder.SetInsertPoint(places[index * places.size() / count]);
    llvm::Instruction::BinaryOps operators[] = {Add, Sub, Xor, Mul, Add, Xor};
    llvm::Value* other =
        random() % 3 == 0 ? builder.getInt32(random() | 1) : values[random() % (values.size() - 1)];
    values.push_back(builder.CreateBinOp(operators[random() % std::size(operators)], values.back(), other));
  }

  llvm::Instruction& ret = *places.back();
  builder.SetInsertPoint(&ret);
  llvm::Value* returned = ret.getOperand(0);
  if (style == Stored) {
    builder.CreateStore(values.back(), function.getArg(first + 3));
  } else if (style == Beside) {
    llvm::Value* pair =
        builder.CreateInsertValue(llvm::Constant::getNullValue(function.getReturnType()), values.back(), 0);
    ret.setOperand(0, builder.CreateInsertValue(pair, returned, 1));
  } else {
    llvm::Value* isRare = builder.CreateICmpEQ(values.back(), builder.getInt32(random()));
    ret.setOperand(0, builder.CreateSelect(isRare, llvm::Constant::getNullValue(result), returned));
  }
  return printPortable(*module);
}

} // namespace wavecheck
