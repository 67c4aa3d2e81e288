#pragma once

#include "codegen/target/target.h"
#include "fuzzers/mutator/draft.h"
#include "fuzzers/mutator/values.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/NoFolder.h>

#include <span>

namespace wavecheck::mutator {

class Generator;

/// A family of expressions of the kind that backend combines look for. `build` returns a value of the type
/// asked for, which `fits` has accepted, and takes its operands from the generator.
struct Idiom {
  unsigned weight;
  bool (*fits)(const llvm::Type*);
  llvm::Value* (*build)(Generator&, llvm::Type*);
};

std::span<const Idiom> integerIdioms();
std::span<const Idiom> floatIdioms();
std::span<const Idiom> vectorIdioms();
std::span<const Idiom> intrinsicIdioms();
std::span<const Idiom> memoryIdioms();
std::span<const Idiom> controlIdioms();

/// Writes new code at one place in a draft. It works from the result down to the operands, so all that it
/// writes is live, and often reuses values, since combines go wrong on what has a second use.
class Generator {
public:
  /// Writes before `place`, which is no phi. Nests about `idioms` idioms in each other.
  Generator(Draft& draft, llvm::Instruction* place, const Target& target, Dice& dice, unsigned idioms);

  /// A new idiom.
  llvm::Value* expression(llvm::Type* type);
  /// A new idiom that depends on `input`.
  llvm::Value* expressionOf(llvm::Value* input, llvm::Type* type);
  /// An earlier value, a new parameter or a nested idiom.
  llvm::Value* variable(llvm::Type* type);
  /// A variable or, sometimes, a constant.
  llvm::Value* operand(llvm::Type* type);
  /// An earlier value or a new parameter.
  llvm::Value* leaf(llvm::Type* type);
  llvm::Value* parameter(llvm::Type* type);
  llvm::Constant* constant(llvm::Type* type);
  /// An i1 for each element of `type`.
  llvm::Value* condition(llvm::Type* type);

  /// An integer of which at most `bits` low bits are unknown; the rest are zeros or copies of the sign.
  llvm::Value* narrow(llvm::Type* type, unsigned bits, bool isSigned);
  /// An integer from 0 to `bound` - 1, for a shift amount or an index.
  llvm::Value* below(llvm::Type* type, unsigned bound);
  /// Some conversion between any two numeric types.
  llvm::Value* convert(llvm::Value* value, llvm::Type* type);
  /// Some operation on two numeric values, of the first one's type.
  llvm::Value* combine(llvm::Value* first, llvm::Value* second);
  /// Sometimes adds flags that an instruction of its kind can have.
  llvm::Value* flagged(llvm::Value* value);

  llvm::Value* call(llvm::Intrinsic::ID id, llvm::Type* result, llvm::ArrayRef<llvm::Value*> arguments);
  /// Calls an intrinsic whose result has its first argument's type.
  llvm::Value* call(llvm::Intrinsic::ID id, llvm::ArrayRef<llvm::Value*> arguments);

  /// Lets later operands reuse `value`.
  llvm::Value* offer(llvm::Value* value);
  /// Runs `write` for code that does not dominate what follows, whose values must not be reused there.
  llvm::Value* scoped(llvm::function_ref<llvm::Value*()> write);

  llvm::LLVMContext& context() const { return ir.getContext(); }

  llvm::IRBuilder<llvm::NoFolder> ir;
  Draft& draft;
  const Target& target;
  Dice& dice;

private:
  llvm::Value* reuse(llvm::Type* type);
  llvm::Value* convertElements(llvm::Value* value, llvm::Type* type);

  std::vector<llvm::Value*> available_;
  std::vector<llvm::Constant*> constants_;
  llvm::Value* wanted_ = nullptr; ///< What expressionOf has yet to use.
  unsigned idioms_;
  unsigned uniformPercent_;
};

/// The constant `value` in each element of an integer type, cut to its width.
llvm::Constant* integer(llvm::Type* type, uint64_t value);
llvm::Constant* lowMask(llvm::Type* type, unsigned bits);
inline unsigned widthOf(const llvm::Type* type) { return type->getScalarSizeInBits(); }
/// 1 for a scalar.
unsigned elementsOf(const llvm::Type* type);

/// Copies the expression that computes `root`, which may be in another function, to the generator's place.
/// Values of root's type take `type` instead, and leaves are filled in by the generator.
llvm::Value* transplant(Generator& generator, llvm::Value* root, llvm::Type* type);

/// False if `function` calls one of the generator's intrinsics that the processor lacks.
bool hasIntrinsicsFor(const llvm::Function& function, const Target& target);

} // namespace wavecheck::mutator
