#include "fuzzers/mutator/generator.h"

#include "codegen/target/release.h"

#include <llvm/IR/Dominators.h>

using namespace llvm;

namespace wavecheck::mutator {
namespace {

constexpr size_t enoughParameters = 5;

/// New parameters mostly follow the old, so that some functions run wholly on the scalar unit.
unsigned chanceOfUniform(const Draft& draft, Dice& dice) {
  if (draft.parameters.empty())
    return dice.pick({0, 0, 0, 40, 40, 100});
  const auto uniform = count_if(draft.parameters, [](const Draft::Parameter& parameter) {
    return parameter.attributes.hasAttribute(Attribute::InReg);
  });
  return 5 + 90 * uniform / draft.parameters.size();
}

unsigned bitsOf(const Type* type) { return widthOf(type) * elementsOf(type); }

bool sameShape(const Type* first, const Type* second) {
  return first->isVectorTy() == second->isVectorTy() && elementsOf(first) == elementsOf(second);
}

void addFastMathFlags(Instruction& instruction, Dice& dice) {
  instruction.setHasNoNaNs(dice.coin());
  instruction.setHasNoSignedZeros(dice.percent(40));
  instruction.setHasNoInfs(dice.percent(25));
  instruction.setHasAllowContract(dice.percent(40));
}

} // namespace

Constant* integer(Type* type, uint64_t value) {
  return ConstantInt::get(type, APInt(64, value).zextOrTrunc(widthOf(type)));
}

Constant* lowMask(Type* type, unsigned bits) {
  return ConstantInt::get(type, APInt::getLowBitsSet(widthOf(type), std::min(bits, widthOf(type))));
}

unsigned elementsOf(const Type* type) {
  const auto* vector = dyn_cast<FixedVectorType>(type);
  return vector ? vector->getNumElements() : 1;
}

Generator::Generator(Draft& draft, Instruction* place, const Target& target, Dice& dice, unsigned idioms)
    : ir(place), draft(draft), target(target), dice(dice), idioms_(idioms),
      uniformPercent_(chanceOfUniform(draft, dice)) {
  for (const Draft::Parameter& parameter : draft.parameters)
    offer(parameter.value);
  const DominatorTree dominators(draft.body());
  for (Instruction* instruction : draft.instructions()) {
    if (!instruction->getType()->isVoidTy() && dominators.dominates(instruction, place))
      offer(instruction);
    for (Value* used : instruction->operands())
      if (isa<Constant>(used) && isNumeric(used->getType()))
        constants_.push_back(cast<Constant>(used));
  }
}

Value* Generator::expression(Type* type) {
  static const std::vector<Idiom> all = [] {
    std::vector<Idiom> idioms;
    for (auto family :
         {integerIdioms(), floatIdioms(), vectorIdioms(), intrinsicIdioms(), memoryIdioms(), controlIdioms()})
      append_range(idioms, family);
    return idioms;
  }();
  idioms_ -= idioms_ > 0;
  const Idiom* idiom =
      dice.weighted(all, [&](const Idiom& each) { return each.fits(type) ? each.weight : 0; });
  Value* value = idiom->build(*this, type);
  assert(value->getType() == type);
  return offer(value);
}

Value* Generator::expressionOf(Value* input, Type* type) {
  Value* outer = std::exchange(wanted_, input);
  Value* value = expression(type);
  return std::exchange(wanted_, outer) ? combine(value, input) : value;
}

Value* Generator::variable(Type* type) {
  if (idioms_ > 0 && dice.percent(45))
    return expression(type);
  return leaf(type);
}

Value* Generator::operand(Type* type) { return dice.percent(30) ? constant(type) : variable(type); }

Value* Generator::leaf(Type* type) {
  if (wanted_ && dice.percent(wanted_->getType() == type ? 80 : 50))
    return convert(std::exchange(wanted_, nullptr), type);
  const bool crowded = draft.parameters.size() >= enoughParameters;
  if (Value* earlier = crowded || dice.percent(40) ? reuse(type) : nullptr)
    return earlier;
  if (crowded) {
    Value* other = dice.among(draft.parameters).value;
    if (isNumeric(other->getType()))
      return offer(convert(other, type));
  }
  return parameter(type);
}

Value* Generator::reuse(Type* type) {
  Value* const* found = dice.weighted(available_, [&](Value* each) { return each->getType() == type; });
  return found ? *found : nullptr;
}

Value* Generator::parameter(Type* type) {
  // Masks, and odd vectors, have no settled calling convention; compute them from what has one.
  const bool oddVector = type->isVectorTy() && (widthOf(type) < 8 || !isPowerOf2_32(widthOf(type)));
  if (isNumeric(type) && (oddVector || (widthOf(type) == 1 && dice.percent(80))))
    return offer(convert(parameter(type->getWithNewType(ir.getInt32Ty())), type));
  return offer(draft.addParameter(type, widthOf(type) != 1 && dice.percent(uniformPercent_)));
}

Constant* Generator::constant(Type* type) {
  Constant* const* earlier =
      dice.percent(20) ? dice.weighted(constants_, [&](Constant* each) { return each->getType() == type; })
                       : nullptr;
  if (earlier)
    return dice.coin() ? *earlier : nearbyConstant(*earlier, dice);
  return constants_.emplace_back(randomConstant(type, dice));
}

Value* Generator::condition(Type* type) {
  Type* mask = type->getWithNewType(ir.getInt1Ty());
  if (Value* earlier = dice.percent(25) ? reuse(mask) : nullptr)
    return earlier;
  if (idioms_ > 0 && dice.percent(30))
    return expression(mask);
  Type* compared =
      widthOf(type) > 1 && dice.percent(70) ? type : type->getWithNewType(randomScalarType(context(), dice));
  Value* left = variable(compared);
  Value* right = dice.coin() ? constant(compared) : variable(compared);
  const unsigned predicate = compared->isFPOrFPVectorTy()
                                 ? dice.between(CmpInst::FCMP_OEQ, CmpInst::FCMP_UNE)
                                 : dice.between(CmpInst::FIRST_ICMP_PREDICATE, CmpInst::LAST_ICMP_PREDICATE);
  return offer(flagged(ir.CreateCmp(static_cast<CmpInst::Predicate>(predicate), left, right)));
}

Value* Generator::narrow(Type* type, unsigned bits, bool isSigned) {
  if (bits >= widthOf(type))
    return variable(type);
  Constant* rest = integer(type, widthOf(type) - bits);
  Type* small = type->getWithNewBitWidth(bits);
  const bool ordinary = bits >= 8 && isPowerOf2_32(bits);
  if (dice.percent(ordinary ? 50 : 10)) {
    Value* source = ordinary && dice.percent(75) ? variable(small) : ir.CreateTrunc(variable(type), small);
    return offer(ir.CreateIntCast(source, type, isSigned));
  }
  Value* whole = variable(type);
  if (isSigned)
    return offer(ir.CreateAShr(dice.coin() ? ir.CreateShl(whole, rest) : whole, rest));
  return offer(dice.percent(65) ? ir.CreateAnd(whole, lowMask(type, bits)) : ir.CreateLShr(whole, rest));
}

Value* Generator::below(Type* type, unsigned bound) {
  Value* any = variable(type);
  if (isPowerOf2_32(bound) || dice.coin())
    return ir.CreateAnd(any, integer(type, bit_floor(bound) - 1));
  return call(Intrinsic::umin, {any, integer(type, bound - 1)});
}

Value* Generator::convertElements(Value* value, Type* type) {
  Type* from = value->getType();
  if (from->isIntOrIntVectorTy() && type->isIntOrIntVectorTy())
    return ir.CreateIntCast(value, type, dice.coin());
  if (from->isIntOrIntVectorTy())
    return dice.coin() ? ir.CreateSIToFP(value, type) : ir.CreateUIToFP(value, type);
  if (type->isIntOrIntVectorTy()) {
    if (dice.coin())
      return dice.coin() ? ir.CreateFPToSI(value, type) : ir.CreateFPToUI(value, type);
    return call(dice.coin() ? Intrinsic::fptosi_sat : Intrinsic::fptoui_sat, type, {value});
  }
  if (widthOf(from) == widthOf(type)) // half and bfloat
    value = ir.CreateFPExt(value, from->getWithNewType(ir.getFloatTy()));
  return ir.CreateFPCast(value, type);
}

Value* Generator::convert(Value* value, Type* type) {
  Type* from = value->getType();
  if (from == type)
    return value;
  if (bitsOf(from) == bitsOf(type) && (!sameShape(from, type) || dice.percent(60)))
    return ir.CreateBitCast(value, type);
  if (sameShape(from, type))
    return convertElements(value, type);
  if (from->isVectorTy() && dice.coin())
    return convert(ir.CreateExtractElement(value, ir.getInt32(dice.below(elementsOf(from)))), type);
  if (!from->isVectorTy() && dice.coin())
    return ir.CreateInsertElement(constant(type), convert(value, type->getScalarType()),
                                  ir.getInt32(dice.below(elementsOf(type))));
  Value* bits = ir.CreateBitCast(value, ir.getIntNTy(bitsOf(from)));
  return ir.CreateBitCast(ir.CreateZExtOrTrunc(bits, ir.getIntNTy(bitsOf(type))), type);
}

Value* Generator::combine(Value* first, Value* second) {
  second = convert(second, first->getType());
  if (first->getType()->isFPOrFPVectorTy())
    return ir.CreateBinOp(dice.pick({Instruction::FAdd, Instruction::FSub, Instruction::FMul}), first,
                          second);
  return ir.CreateBinOp(dice.pick({Instruction::Add, Instruction::Sub, Instruction::Xor, Instruction::Or}),
                        first, second);
}

Value* Generator::flagged(Value* value) {
  auto* instruction = dyn_cast<Instruction>(value);
  if (!instruction)
    return value;
  if (isa<FPMathOperator>(instruction) && dice.percent(15))
    addFastMathFlags(*instruction, dice);
  if (isa<BinaryOperator>(instruction) && isa<OverflowingBinaryOperator>(instruction) && dice.percent(10)) {
    instruction->setHasNoSignedWrap(dice.coin());
    instruction->setHasNoUnsignedWrap(dice.coin());
  }
  if (isa<PossiblyExactOperator>(instruction) && dice.percent(3))
    instruction->setIsExact();
  if (auto* either = dyn_cast<PossiblyDisjointInst>(instruction);
      either && hasChange(target, Change::DisjointOr))
    either->setIsDisjoint(dice.percent(5));
  return value;
}

Value* Generator::call(Intrinsic::ID id, Type* result, ArrayRef<Value*> arguments) {
  return ir.CreateIntrinsic(result, id, arguments);
}

Value* Generator::call(Intrinsic::ID id, ArrayRef<Value*> arguments) {
  return call(id, arguments.front()->getType(), arguments);
}

Value* Generator::offer(Value* value) {
  if (!isa<Constant>(value))
    available_.push_back(value);
  return value;
}

Value* Generator::scoped(function_ref<Value*()> write) {
  const size_t before = available_.size();
  Value* value = write();
  available_.erase(std::remove_if(available_.begin() + before, available_.end(), IsaPred<Instruction>),
                   available_.end());
  return value;
}

} // namespace wavecheck::mutator
