#pragma once

#include <llvm/IR/Argument.h>
#include <llvm/IR/Attributes.h>
#include <llvm/IR/CallingConv.h>

#include <memory>
#include <vector>

namespace llvm {
class Instruction;
class Module;
class ReturnInst;
} // namespace llvm

namespace wavecheck::mutator {

/// A function under change. LLVM fixes a function's type when it is made, so here the signature stays open:
/// parameters can be added and the result can change type until `finish`.
class Draft {
public:
  struct Parameter {
    llvm::Argument* value = nullptr;
    llvm::AttributeSet attributes;
    bool keptIfUnused = false;
  };

  /// Starts from `function`, which `finish` replaces.
  explicit Draft(llvm::Function& function);
  /// Starts from a new function that does nothing.
  explicit Draft(llvm::Module& module);

  llvm::Function& body() const { return *body_; }
  std::vector<llvm::Instruction*> instructions() const;
  /// Null unless the function returns in exactly one place.
  llvm::ReturnInst* onlyReturn() const;

  llvm::Argument* addParameter(llvm::Type* type, bool uniform);
  /// Returns `value`, or nothing if it is null, from the only return.
  void setResult(llvm::Value* value);

  /// Drops dead code and unused parameters, and gives the function its new type. Call it exactly once.
  llvm::Function& finish();

  std::vector<Parameter> parameters;
  llvm::AttributeSet resultAttributes;
  llvm::CallingConv::ID convention = llvm::CallingConv::C;

private:
  llvm::Function* body_;
  llvm::Type* resultType_;
  std::vector<std::unique_ptr<llvm::Argument>> added_;
};

} // namespace wavecheck::mutator
