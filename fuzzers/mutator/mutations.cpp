#include "fuzzers/mutator/mutations.h"

#include "codegen/target/release.h"
#include "fuzzers/ir_text.h"
#include "fuzzers/mutator/generator.h"

#include <llvm/FuzzMutate/IRMutator.h>
#include <llvm/FuzzMutate/RandomIRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace wavecheck::mutator {
namespace {

/// Above this many instructions, mutations that shrink a function are preferred.
constexpr size_t comfortableSize = 12;

/// What a mutation works on. Each returns false if it found no place to apply.
struct Scene {
  Draft& draft;
  Function* donor;
  const Target& target;
  Dice& dice;

  LLVMContext& context() const { return draft.body().getContext(); }
  Generator before(Instruction* place, unsigned idioms = 1) const {
    return {draft, place, target, dice, idioms};
  }

  Instruction* instruction(function_ref<bool(const Instruction&)> fits) const {
    const std::vector<Instruction*> all = draft.instructions();
    Instruction* const* found = dice.weighted(all, [&](Instruction* each) { return fits(*each); });
    return found ? *found : nullptr;
  }

  /// An operand that any value of its type can replace.
  Use* operand(function_ref<bool(const Use&)> fits) const {
    std::vector<Use*> uses;
    for (Instruction* user : draft.instructions())
      for (Use& use : user->operands())
        if (isFree(use) && fits(use))
          uses.push_back(&use);
    return uses.empty() ? nullptr : dice.among(uses);
  }

  Use* anyOperand() const {
    return operand([](const Use&) { return true; });
  }

  /// The numeric value returned, if there is one place to change it.
  Value* result() const {
    ReturnInst* only = draft.onlyReturn();
    Value* value = only ? only->getReturnValue() : nullptr;
    return value && isNumeric(value->getType()) ? value : nullptr;
  }

  static bool isFree(const Use& use) {
    const auto* user = cast<Instruction>(use.getUser());
    if (!isNumeric(use->getType()) || isa<PHINode, SwitchInst, AllocaInst>(user) || controlsLoop(*user))
      return false;
    if (const auto* call = dyn_cast<CallInst>(user))
      return !call->paramHasAttr(use.getOperandNo(), Attribute::ImmArg);
    return !isa<GetElementPtrInst>(user) || user->getNumOperands() == 2;
  }

  /// Changes to a counter or its test mostly give loops that never end.
  static bool controlsLoop(const Instruction& instruction) {
    if (isa<BranchInst>(instruction))
      return true;
    const auto steers = [](const User* user) {
      return isa<ICmpInst>(user) && any_of(user->users(), IsaPred<BranchInst>);
    };
    if (steers(&instruction))
      return any_of(instruction.operands(), IsaPred<PHINode>);
    return any_of(instruction.users(),
                  [&](const User* user) { return isa<PHINode>(user) && any_of(user->users(), steers); });
  }
};

Instruction* userOf(const Use* use) { return cast<Instruction>(use->getUser()); }

bool isComputation(const Instruction& instruction) {
  return isNumeric(instruction.getType()) && !isa<PHINode>(instruction) && !Scene::controlsLoop(instruction);
}

/// Sets a random operand to what `make` builds in front of its user.
bool replaceOperand(const Scene& scene, function_ref<Value*(Generator&, Value* old)> make) {
  Use* use = scene.anyOperand();
  if (!use)
    return false;
  Generator generator = scene.before(userOf(use));
  use->set(make(generator, use->get()));
  return true;
}

bool newOperand(const Scene& scene) {
  return replaceOperand(scene, [](Generator& g, Value* old) { return g.expression(old->getType()); });
}

bool wrapOperand(const Scene& scene) {
  return replaceOperand(scene, [](Generator& g, Value* old) { return g.expressionOf(old, old->getType()); });
}

bool rewireOperand(const Scene& scene) {
  return replaceOperand(scene, [](Generator& g, Value* old) { return g.leaf(old->getType()); });
}

bool fixOperand(const Scene& scene) {
  return replaceOperand(scene, [](Generator& g, Value* old) { return g.constant(old->getType()); });
}

bool narrowOperand(const Scene& scene) {
  return replaceOperand(scene, [](Generator& g, Value* old) -> Value* {
    Type* type = old->getType();
    if (type->isFPOrFPVectorTy())
      return g.dice.coin() ? g.ir.CreateFNeg(old) : g.call(Intrinsic::fabs, {old});
    if (widthOf(type) == 1)
      return g.ir.CreateNot(old);
    const unsigned bits = boundaryBelow(widthOf(type), g.dice);
    if (g.dice.coin())
      return g.ir.CreateAnd(old, lowMask(type, bits));
    return g.ir.CreateBinOp(g.dice.pick({Instruction::AShr, Instruction::LShr}), old,
                            integer(type, widthOf(type) - bits));
  });
}

bool changeConstant(const Scene& scene) {
  Use* use = scene.operand([](const Use& each) { return isa<Constant>(each); });
  if (!use)
    return false;
  Instruction* user = userOf(use);
  Type* type = use->get()->getType();
  if (user->isShift() && use->getOperandNo() == 1)
    use->set(integer(type, boundaryBelow(widthOf(type), scene.dice) % widthOf(type)));
  else if (isa<ExtractElementInst, InsertElementInst>(user) &&
           use->getOperandNo() + 1 == user->getNumOperands())
    use->set(integer(type, scene.dice.below(elementsOf(user->getOperand(0)->getType()))));
  else
    use->set(scene.dice.coin() ? nearbyConstant(cast<Constant>(use->get()), scene.dice)
                               : scene.before(user).constant(type));
  return true;
}

/// Another member of the family that holds `member`, or 0.
unsigned sibling(unsigned member, std::initializer_list<std::initializer_list<unsigned>> families,
                 Dice& dice) {
  for (const auto& family : families)
    if (is_contained(family, member))
      return dice.among(family);
  return 0;
}

Value* siblingOf(Instruction& old, Generator& g) {
  using Op = Instruction;
  namespace Id = Intrinsic;
  if (auto* call = dyn_cast<IntrinsicInst>(&old)) {
    const Id::ID id = sibling(
        call->getIntrinsicID(),
        {{Id::smin, Id::smax, Id::umin, Id::umax, Id::sadd_sat, Id::ssub_sat, Id::uadd_sat, Id::usub_sat},
         {Id::ctlz, Id::cttz, Id::abs},
         {Id::fshl, Id::fshr},
         {Id::fma, Id::fmuladd},
         {Id::minnum, Id::maxnum, Id::minimum, Id::maximum, Id::copysign},
         {Id::fabs, Id::canonicalize, Id::floor, Id::ceil, Id::trunc, Id::rint, Id::round},
         {Id::fptosi_sat, Id::fptoui_sat}},
        g.dice);
    return id ? g.call(id, old.getType(), SmallVector<Value*>(call->args())) : nullptr;
  }
  const unsigned opcode = sibling(old.getOpcode(),
                                  {{Op::Add, Op::Sub, Op::Mul, Op::And, Op::Or, Op::Xor},
                                   {Op::Shl, Op::LShr, Op::AShr},
                                   {Op::UDiv, Op::SDiv, Op::URem, Op::SRem},
                                   {Op::FAdd, Op::FSub, Op::FMul},
                                   {Op::ZExt, Op::SExt},
                                   {Op::UIToFP, Op::SIToFP},
                                   {Op::FPToUI, Op::FPToSI}},
                                  g.dice);
  if (!opcode)
    return nullptr;
  if (old.isCast())
    return g.ir.CreateCast(static_cast<Op::CastOps>(opcode), old.getOperand(0), old.getType());
  return g.flagged(
      g.ir.CreateBinOp(static_cast<Op::BinaryOps>(opcode), old.getOperand(0), old.getOperand(1)));
}

bool changeOperation(const Scene& scene) {
  Instruction* old = scene.instruction(isComputation);
  if (!old)
    return false;
  Generator generator = scene.before(old);
  Value* replacement = siblingOf(*old, generator);
  if (replacement)
    old->replaceAllUsesWith(replacement);
  return replacement != nullptr;
}

/// FuzzMutate's changes to flags, predicates and operand order.
bool modifyInstruction(const Scene& scene) {
  Instruction* chosen = scene.instruction(isComputation);
  if (!chosen)
    return false;
  RandomIRBuilder builder(static_cast<int>(scene.dice.below(INT32_MAX)), {});
  InstModificationIRStrategy().mutate(*chosen, builder);
  // With these a difference is never more than inconclusive, which would waste the function.
  if (isa<FPMathOperator>(chosen)) {
    chosen->setHasAllowReassoc(false);
    chosen->setHasAllowReciprocal(false);
    chosen->setHasApproxFunc(false);
  }
  return true;
}

bool bypassInstruction(const Scene& scene) {
  Instruction* chosen = scene.instruction(isComputation);
  if (!chosen)
    return false;
  const auto operands = to_vector(chosen->operand_values());
  Value* const* same =
      scene.dice.weighted(operands, [&](Value* each) { return each->getType() == chosen->getType(); });
  chosen->replaceAllUsesWith(same && scene.dice.coin() ? *same
                                                       : scene.before(chosen).parameter(chosen->getType()));
  return true;
}

bool returnEarlierValue(const Scene& scene) {
  ReturnInst* only = scene.result() ? scene.draft.onlyReturn() : nullptr;
  Instruction* chosen = scene.instruction([&](const Instruction& each) {
    return only && isComputation(each) && each.getParent() == only->getParent() &&
           widthOf(each.getType()) >= 8;
  });
  if (chosen)
    scene.draft.setResult(chosen);
  return chosen != nullptr;
}

bool replaceResult(const Scene& scene, function_ref<Value*(Generator&, Value* old)> make) {
  Value* old = scene.result();
  if (!old)
    return false;
  Generator generator = scene.before(scene.draft.onlyReturn());
  scene.draft.setResult(make(generator, old));
  return true;
}

bool wrapResult(const Scene& scene) {
  return replaceResult(scene, [](Generator& g, Value* old) {
    return g.expressionOf(old, g.dice.percent(70) ? old->getType() : randomType(g.context(), g.dice));
  });
}

/// Shows whether the bits above a narrow result are what later code takes them to be.
bool widenResult(const Scene& scene) {
  return replaceResult(scene, [](Generator& g, Value* old) {
    const unsigned bits = widthOf(old->getType()) * elementsOf(old->getType());
    Value* raw = g.ir.CreateBitCast(old, g.ir.getIntNTy(bits));
    return g.ir.CreateIntCast(raw, g.ir.getIntNTy(bits < 32 ? 32 : 64), g.dice.percent(30));
  });
}

bool useValueAgain(const Scene& scene) {
  return replaceResult(scene,
                       [](Generator& g, Value* old) { return g.combine(old, g.leaf(old->getType())); });
}

bool retype(const Scene& scene) {
  return replaceResult(scene, [](Generator& g, Value* old) {
    Type* type = randomType(g.context(), g.dice);
    while (type->isFPOrFPVectorTy() != old->getType()->isFPOrFPVectorTy())
      type = randomType(g.context(), g.dice);
    return transplant(g, old, type);
  });
}

bool repeatExpression(const Scene& scene) {
  return replaceOperand(
      scene, [](Generator& g, Value* old) { return g.combine(old, transplant(g, old, old->getType())); });
}

bool crossOver(const Scene& scene) {
  if (!scene.donor)
    return false;
  std::vector<Instruction*> roots;
  for (Instruction& instruction : instructions(*scene.donor))
    if (isComputation(instruction))
      roots.push_back(&instruction);
  if (roots.empty())
    return false;
  Instruction* root = scene.dice.coin() ? roots.back() : scene.dice.among(roots);
  return replaceOperand(scene, [&](Generator& g, Value* old) { return transplant(g, root, old->getType()); });
}

AttributeSet toggled(AttributeSet attributes, Attribute::AttrKind kind, LLVMContext& context) {
  return attributes.hasAttribute(kind) ? attributes.removeAttribute(context, kind)
                                       : attributes.addAttribute(context, kind);
}

bool changeUniformity(const Scene& scene) {
  const bool all = scene.dice.percent(30);
  for (Draft::Parameter& parameter : scene.draft.parameters)
    if (widthOf(parameter.value->getType()) != 1 && (all || scene.dice.percent(40)))
      parameter.attributes = toggled(parameter.attributes, Attribute::InReg, scene.context());
  return !scene.draft.parameters.empty();
}

bool changeExtension(const Scene& scene) {
  bool changed = false;
  const auto extend = [&](AttributeSet& attributes, Type* type) {
    if (!type->isIntegerTy() || widthOf(type) >= 32 || scene.dice.coin())
      return;
    const bool isSigned = scene.dice.coin();
    attributes = attributes.removeAttribute(scene.context(), isSigned ? Attribute::ZExt : Attribute::SExt);
    attributes = toggled(attributes, isSigned ? Attribute::SExt : Attribute::ZExt, scene.context());
    changed = true;
  };
  if (scene.draft.convention != CallingConv::C)
    return false;
  for (Draft::Parameter& parameter : scene.draft.parameters)
    extend(parameter.attributes, parameter.value->getType());
  if (Value* result = scene.result())
    extend(scene.draft.resultAttributes, result->getType());
  return changed;
}

bool changeFloatMode(const Scene& scene) {
  if (!scene.instruction([](const Instruction& each) { return each.getType()->isFPOrFPVectorTy(); }))
    return false;
  Function& function = scene.draft.body();
  Dice& dice = scene.dice;
  if (dice.percent(70))
    function.addFnAttr(
        dice.pick({"denormal-fp-math", "denormal-fp-math-f32"}),
        dice.pick({"preserve-sign,preserve-sign", "preserve-sign,preserve-sign", "ieee,ieee"}));
  else if (dice.coin())
    function.addFnAttr(dice.pick({"amdgpu-ieee", "amdgpu-dx10-clamp"}),
                       dice.pick({"false", "false", "true"}));
  else
    function.addFnAttr(dice.pick({"no-nans-fp-math", "no-signed-zeros-fp-math"}),
                       dice.pick({"true", "false"}));
  return true;
}

/// A kernel's or a compute shader's arguments arrive in other ways, and its result goes to memory.
bool makeEntryPoint(const Scene& scene) {
  Value* result = scene.result();
  if (!result || scene.draft.convention != CallingConv::C || widthOf(result->getType()) % 8 != 0)
    return false;
  const bool shader = scene.target.os != OperatingSystem::Hsa && scene.dice.coin();
  Generator g = scene.before(scene.draft.onlyReturn());
  g.ir.CreateStore(result, scene.draft.addParameter(g.ir.getPtrTy(1), false));
  scene.draft.setResult(nullptr);
  scene.draft.convention = shader ? CallingConv::AMDGPU_CS : CallingConv::AMDGPU_KERNEL;
  return true;
}

/// Unused parameters in front fill the argument registers, so that the others arrive on the stack.
bool crowdParameters(const Scene& scene) {
  if (scene.draft.convention != CallingConv::C)
    return false;
  std::vector<Draft::Parameter>& parameters = scene.draft.parameters;
  for (const unsigned words : {16U, scene.dice.between(13, 16)}) {
    scene.draft.addParameter(FixedVectorType::get(Type::getInt32Ty(scene.context()), words), false);
    parameters.back().keptIfUnused = true;
    std::rotate(parameters.begin(), parameters.end() - 1, parameters.end());
  }
  return true;
}

struct Mutation {
  unsigned weight;
  unsigned weightWhenLarge;
  bool (*apply)(const Scene&);
};

constexpr Mutation mutations[] = {
    {20, 6, newOperand},        {24, 4, wrapOperand},
    {20, 20, rewireOperand},    {12, 16, fixOperand},
    {16, 6, narrowOperand},     {28, 28, changeConstant},
    {24, 24, changeOperation},  {14, 14, modifyInstruction},
    {8, 50, bypassInstruction}, {4, 24, returnEarlierValue},
    {24, 4, wrapResult},        {6, 3, widenResult},
    {8, 4, useValueAgain},      {14, 14, retype},
    {3, 0, repeatExpression},   {16, 4, crossOver},
    {14, 14, changeUniformity}, {4, 4, changeExtension},
    {10, 10, changeFloatMode},  {3, 3, makeEntryPoint},
    {1, 1, crowdParameters},
};

void mutateOnce(const Scene& scene) {
  const bool large = scene.draft.body().getInstructionCount() > comfortableSize;
  const auto weight = [&](const Mutation& each) { return large ? each.weightWhenLarge : each.weight; };
  for (int attempt = 0; attempt < 8; ++attempt)
    if (scene.dice.weighted(mutations, weight)->apply(scene))
      return;
}

} // namespace

Function& generateFunction(Module& module, const Target& target, Dice& dice) {
  Draft draft(module);
  const Scene scene{draft, nullptr, target, dice};
  Type* type = randomType(module.getContext(), dice);
  draft.setResult(scene.before(draft.onlyReturn(), dice.pick({1, 2, 2, 3})).expression(type));
  if (dice.percent(20))
    changeFloatMode(scene);
  if (widthOf(type) < 32 && dice.percent(30))
    widenResult(scene);
  return draft.finish();
}

Function& mutateFunction(Function& function, Function* donor, const Target& target, Dice& dice) {
  Function* current = &function;
  for (unsigned count = dice.pick({1, 1, 2, 2, 3}); count > 0; --count) {
    Draft draft(*current);
    mutateOnce({draft, donor, target, dice});
    current = &draft.finish();
  }
  return *current;
}

static bool suitsAlone(const Function& function, const Target& target) {
  const CallingConv::ID convention = function.getCallingConv();
  const bool isShader = !is_contained<CallingConv::ID>(
      {CallingConv::C, CallingConv::Fast, CallingConv::AMDGPU_KERNEL, CallingConv::AMDGPU_Gfx}, convention);
  if (isShader && target.os == OperatingSystem::Hsa)
    return false;
  const auto isFlat = [](const Value* value) {
    return value->getType()->isPointerTy() && value->getType()->getPointerAddressSpace() == 0 &&
           !isa<Function>(value);
  };
  const auto usesFlat = [&](const Instruction& each) { return any_of(each.operand_values(), isFlat); };
  if (target.generation == Generation::Gfx6 && any_of(instructions(function), usesFlat))
    return false;
  // Releases before 15 do not read opaque pointers.
  if (target.llvmRelease < 15 && any_of(
                                     instructions(function),
                                     [](const Instruction& each) {
                                       return each.mayReadOrWriteMemory() || isa<AddrSpaceCastInst>(each);
                                     }))
    return false;
  const auto isTooNew = [&](const Instruction& each) {
    const auto hasType = [&](auto wanted) {
      return wanted(*each.getType()->getScalarType()) ||
             any_of(each.operand_values(),
                    [&](const Value* value) { return wanted(*value->getType()->getScalarType()); });
    };
    const bool isExpanded =
        each.isIntDivRem() || hasType([](const Type& type) { return type.isFloatingPointTy(); });
    return (!hasChange(target, Change::BFloatArithmetic) &&
            hasType([](const Type& type) { return type.isBFloatTy(); })) ||
           (!hasChange(target, Change::WideIntegerExpansions) && isExpanded &&
            hasType([](const Type& type) { return type.isIntegerTy() && type.getIntegerBitWidth() > 64; }));
  };
  return none_of(instructions(function), isTooNew) && hasIntrinsicsFor(function, target);
}

bool suitsTarget(const Function& function, const Target& target) {
  return all_of(functionsOf(function), [&](const Function* each) { return suitsAlone(*each, target); });
}

} // namespace wavecheck::mutator
