#include "fuzzers/mutator/generator.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace wavecheck::mutator {
namespace {

constexpr unsigned mostInstructions = 10;

class Transplanter {
public:
  Transplanter(Generator& generator, Type* from, Type* to) : g_(generator), from_(from), to_(to) {}

  Value* copy(Value* value) {
    if (Value* done = copies_.lookup(value))
      return done;
    Value* made = nullptr;
    if (auto* constant = dyn_cast<Constant>(value))
      made = rescaledConstant(constant, mapped(value->getType()), g_.dice);
    else if (auto* instruction = dyn_cast<Instruction>(value); instruction && canCopy(*instruction))
      made = g_.offer(copyInstruction(*instruction));
    else
      made = g_.leaf(mapped(value->getType()));
    return copies_[value] = made;
  }

private:
  /// Other types keep their elements, but follow a change in the number of them.
  Type* mapped(Type* type) const {
    if (type == from_)
      return to_;
    return elementsOf(type) == elementsOf(from_) ? to_->getWithNewType(type->getScalarType()) : type;
  }

  bool keepsTypes(const Instruction& instruction) const {
    const auto kept = [&](const Value* value) { return mapped(value->getType()) == value->getType(); };
    return kept(&instruction) && all_of(instruction.operands(), kept);
  }

  bool canCopy(const Instruction& instruction) {
    const auto* call = dyn_cast<IntrinsicInst>(&instruction);
    const auto operands = call ? call->args() : instruction.operands();
    if (copied_ >= mostInstructions || instruction.mayReadOrWriteMemory() ||
        !all_of(operands, [](const Use& use) { return isNumeric(use->getType()); }))
      return false;
    if (call)
      return keepsTypes(instruction) || isElementwise(*call);
    if (isa<ExtractElementInst, InsertElementInst, ShuffleVectorInst>(instruction))
      return keepsTypes(instruction);
    if (const auto* select = dyn_cast<SelectInst>(&instruction))
      return elementsOf(select->getCondition()->getType()) == elementsOf(select->getType());
    return isa<BinaryOperator, UnaryOperator, CmpInst, CastInst, FreezeInst>(instruction);
  }

  /// Takes operands of its result's type, whatever that is, and perhaps a flag.
  static bool isElementwise(const IntrinsicInst& call) {
    const Intrinsic::ID id = call.getIntrinsicID();
    return isTriviallyVectorizable(id) && id != Intrinsic::bswap &&
           all_of(call.args(),
                  [&](const Use& use) {
                    return use->getType() == call.getType() ||
                           call.paramHasAttr(use.getOperandNo(), Attribute::ImmArg);
                  }) &&
           id != Intrinsic::ldexp && id != Intrinsic::is_fpclass;
  }

  Value* copyInstruction(Instruction& instruction) {
    ++copied_;
    Type* type = mapped(instruction.getType());
    if (auto* call = dyn_cast<IntrinsicInst>(&instruction)) {
      SmallVector<Value*> arguments;
      for (const Use& use : call->args())
        arguments.push_back(call->paramHasAttr(use.getOperandNo(), Attribute::ImmArg) ? use.get()
                                                                                      : copy(use));
      auto* made = cast<Instruction>(g_.call(call->getIntrinsicID(), type, arguments));
      made->copyIRFlags(call);
      return made;
    }
    SmallVector<Value*> operands;
    for (Value* operand : instruction.operands())
      operands.push_back(copy(operand));
    if (auto* cast = dyn_cast<CastInst>(&instruction);
        cast && !CastInst::castIsValid(cast->getOpcode(), operands[0], type))
      return g_.convert(operands[0], type);
    Instruction* made = instruction.clone();
    made->mutateType(type);
    for (auto [index, operand] : enumerate(operands))
      made->setOperand(index, operand);
    return g_.ir.Insert(made);
  }

  Generator& g_;
  Type* from_;
  Type* to_;
  DenseMap<Value*, Value*> copies_;
  unsigned copied_ = 0;
};

} // namespace

Value* transplant(Generator& generator, Value* root, Type* type) {
  // Integer operations cannot become float ones, and a mask must stay a mask.
  Type* from = root->getType();
  const bool retypes = from->isFPOrFPVectorTy() == type->isFPOrFPVectorTy() && widthOf(from) > 1;
  return generator.convert(Transplanter(generator, from, retypes ? type : from).copy(root), type);
}

} // namespace wavecheck::mutator
