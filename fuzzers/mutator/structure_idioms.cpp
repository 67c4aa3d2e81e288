// Idioms that move values about, whatever their type: through vectors, memory and control flow.

#include "fuzzers/mutator/generator.h"

using namespace llvm;

namespace wavecheck::mutator {
namespace {

bool isAny(const Type* /*type*/) { return true; }
bool isVector(const Type* type) { return type->isVectorTy(); }
bool isElement(const Type* type) { return !type->isVectorTy() && widthOf(type) <= 64; }
bool isMask(const Type* type) { return type->isIntegerTy(1); }
bool isStorable(const Type* type) { return widthOf(type) % 8 == 0; }
bool isAtomic(const Type* type) { return type->isIntegerTy(32) || type->isIntegerTy(64); }
bool isSplittable(const Type* type) {
  return widthOf(type) >= 16 && widthOf(type) * elementsOf(type) % 16 == 0;
}

Value* select(Generator& g, Type* type) {
  Value* condition = g.condition(g.dice.percent(30) ? type->getScalarType() : type);
  Value* chosen = g.flagged(g.ir.CreateSelect(condition, g.operand(type), g.operand(type)));
  return g.dice.percent(30) ? g.combine(chosen, g.operand(type)) : chosen;
}

Value* conversion(Generator& g, Type* type) {
  Type* element = randomScalarType(g.context(), g.dice);
  return g.convert(
      g.expression(widthOf(element) > 64 && isVector(type) ? element : type->getWithNewType(element)), type);
}

Value* predicateAsNumber(Generator& g, Type* type) {
  return g.convert(g.expression(type->getWithNewType(g.ir.getInt1Ty())), type);
}

Value* reinterpretation(Generator& g, Type* type) {
  const unsigned bits = widthOf(type) * elementsOf(type);
  Type* element = randomScalarType(g.context(), g.dice);
  if (bits % widthOf(element) != 0 || bits / widthOf(element) > 8)
    element = g.ir.getIntNTy(bits / 2);
  const unsigned count = bits / widthOf(element);
  Type* other = count == 1 ? element : FixedVectorType::get(element, count);
  return isNumeric(other) ? g.ir.CreateBitCast(g.expression(other), type) : g.variable(type);
}

Value* frozen(Generator& g, Type* type) { return g.ir.CreateFreeze(g.expression(type)); }

Value* laneIndex(Generator& g, Type* vector) {
  if (g.dice.percent(25))
    return g.below(g.ir.getInt32Ty(), elementsOf(vector));
  return g.ir.getInt32(g.dice.below(elementsOf(vector)));
}

/// A vector of which some elements are constant, so that each part of a later operation folds differently.
Value* builtVector(Generator& g, Type* type) {
  Value* vector = g.constant(type);
  const unsigned count = elementsOf(type);
  const unsigned first = g.dice.below(count);
  for (unsigned done = 0, wanted = g.dice.between(1, std::min(count, 4U)); done < wanted; ++done)
    vector = g.ir.CreateInsertElement(vector, g.variable(type->getScalarType()),
                                      g.ir.getInt32((first + done) % count));
  return vector;
}

Value* builtOperands(Generator& g, Type* type) {
  Value* left = builtVector(g, type);
  Value* right = g.dice.coin() ? builtVector(g, type) : g.operand(type);
  if (type->isIntOrIntVectorTy() && g.dice.percent(30))
    return g.ir.CreateBinOp(g.dice.pick({Instruction::And, Instruction::Mul}), left, right);
  return g.combine(left, right);
}

Value* insertion(Generator& g, Type* type) {
  return g.ir.CreateInsertElement(g.variable(type), g.operand(type->getScalarType()), laneIndex(g, type));
}

Value* shuffle(Generator& g, Type* type) {
  Type* from = g.dice.percent(70) ? type : FixedVectorType::get(type->getScalarType(), g.dice.between(2, 4));
  SmallVector<int> mask;
  for (unsigned index = 0; index < elementsOf(type); ++index)
    mask.push_back(g.dice.percent(4) ? PoisonMaskElem : static_cast<int>(g.dice.below(2 * elementsOf(from))));
  Value* first = g.variable(from);
  Value* shuffled = g.ir.CreateShuffleVector(first, g.dice.percent(40) ? first : g.operand(from), mask);
  return g.dice.coin() ? shuffled : g.combine(shuffled, g.variable(type));
}

Type* vectorOf(Generator& g, Type* element) {
  return FixedVectorType::get(element, widthOf(element) <= 16 ? g.dice.pick({2, 2, 3, 4, 4, 8})
                                                              : g.dice.pick({2, 2, 3, 4}));
}

Value* extraction(Generator& g, Type* type) {
  Type* vector = vectorOf(g, type);
  return g.ir.CreateExtractElement(g.variable(vector), laneIndex(g, vector));
}

Value* reduction(Generator& g, Type* type) {
  using namespace Intrinsic;
  const ID id = type->isIntegerTy()
                    ? g.dice.pick({vector_reduce_add, vector_reduce_mul, vector_reduce_and, vector_reduce_or,
                                   vector_reduce_xor, vector_reduce_smin, vector_reduce_smax,
                                   vector_reduce_umin, vector_reduce_umax})
                    : g.dice.pick({vector_reduce_fmin, vector_reduce_fmax});
  return g.call(id, type, {g.variable(vectorOf(g, type))});
}

enum AddressSpace : unsigned { Flat = 0, Global = 1, Local = 3, ReadOnly = 4, Private = 5 };

Value* basePointer(Generator& g, unsigned space) {
  Type* type = g.ir.getPtrTy(space);
  for (const Draft::Parameter& parameter : g.draft.parameters)
    if (parameter.value->getType() == type && g.dice.percent(75))
      return parameter.value;
  return g.parameter(type);
}

unsigned writableSpace(Generator& g) {
  const unsigned space = g.dice.pick({Global, Global, Global, Local, Local, Flat});
  return space == Flat && g.target.generation == Generation::Gfx6 ? Global : space;
}

/// An address that the backend will try to split into a base, an index and an offset field.
Value* address(Generator& g, unsigned space, Type* type) {
  Value* pointer = basePointer(g, space);
  const GEPNoWrapFlags flags = g.dice.coin() ? GEPNoWrapFlags::inBounds() : GEPNoWrapFlags::none();
  if (g.dice.percent(40)) {
    Value* index = g.narrow(g.ir.getInt32Ty(), g.dice.pick({4, 8, 16, 32}), g.dice.percent(30));
    pointer = g.ir.CreateGEP(type, pointer, index, "", flags);
  }
  if (g.dice.percent(60)) {
    const int64_t edge = int64_t{1} << g.dice.pick({0, 1, 2, 6, 8, 9, 10, 11, 12, 14, 16, 18, 20, 22});
    const int64_t offset = (edge - g.dice.below(2)) * g.dice.pick({1, 1, -1});
    pointer = g.ir.CreateGEP(type, pointer, ConstantInt::getSigned(g.ir.getInt32Ty(), offset), "", flags);
  }
  return pointer;
}

Align alignment(Generator& g, Type* type) {
  const unsigned bytes = widthOf(type) * elementsOf(type) / 8;
  return commonAlignment(Align(g.dice.pick({1, 2, 4, 16, 16, 16})), bytes);
}

Value* loadFrom(Generator& g, unsigned space, Type* type) {
  return g.ir.CreateAlignedLoad(type, address(g, space, type), alignment(g, type), g.dice.percent(5));
}

Value* load(Generator& g, Type* type) {
  const unsigned space = g.dice.percent(25) ? ReadOnly : writableSpace(g);
  Type* stored = g.dice.percent(35) ? type->getWithNewType(g.ir.getIntNTy(g.dice.pick({8, 16}))) : type;
  Value* value = g.convert(loadFrom(g, space, stored), type);
  return g.dice.coin() ? value : g.combine(value, loadFrom(g, space, type));
}

/// Stores that a load may or may not overlap, and that may be merged or forwarded.
Value* storeThenLoad(Generator& g, Type* type) {
  const unsigned space = writableSpace(g);
  for (unsigned count = g.dice.between(1, 2); count > 0; --count) {
    Type* stored = g.dice.coin() ? type : g.ir.getIntNTy(g.dice.pick({8, 16, 32, 64}));
    Value* value = g.operand(stored);
    g.ir.CreateAlignedStore(value, address(g, space, stored), alignment(g, stored), g.dice.percent(5));
  }
  return loadFrom(g, space, type);
}

/// A small private array with a computed index, which becomes registers or scratch memory.
Value* privateArray(Generator& g, Type* type) {
  const unsigned count = g.dice.between(2, 4);
  BasicBlock& entry = g.draft.body().getEntryBlock();
  Value* array = new AllocaInst(ArrayType::get(type, count), Private, nullptr, Align(16), "", entry.begin());
  const auto slot = [&](Value* index) { return g.ir.CreateInBoundsGEP(type, array, index); };
  for (unsigned index = 0; index < count; ++index) {
    Value* value = g.dice.coin() ? g.constant(type) : g.leaf(type);
    g.ir.CreateStore(value, slot(g.ir.getInt32(index)));
  }
  if (g.dice.coin()) {
    Value* value = g.operand(type);
    g.ir.CreateStore(value, slot(g.below(g.ir.getInt32Ty(), count)));
  }
  Type* loaded = g.dice.percent(25) ? g.ir.getIntNTy(std::min(widthOf(type), g.dice.pick({8U, 16U}))) : type;
  return g.convert(g.ir.CreateLoad(loaded, slot(g.below(g.ir.getInt32Ty(), count))), type);
}

Value* atomicUpdate(Generator& g, Type* type) {
  using Rmw = AtomicRMWInst;
  Value* value = g.operand(type);
  return g.ir.CreateAtomicRMW(
      g.dice.pick({Rmw::Add, Rmw::Sub, Rmw::And, Rmw::Or, Rmw::Xor, Rmw::Max, Rmw::UMin, Rmw::Xchg}),
      address(g, g.dice.pick({Global, Local}), type), value, Align(widthOf(type) / 8),
      AtomicOrdering::Monotonic);
}

/// Compares flat pointers made from narrower ones, whose null is not zero.
Value* pointerComparison(Generator& g, Type* type) {
  if (g.target.generation == Generation::Gfx6)
    return g.condition(type);
  const unsigned space = g.dice.pick({Local, Private, Global});
  const auto flat = [&] {
    Value* pointer = g.ir.CreateAddrSpaceCast(g.parameter(g.ir.getPtrTy(space)), g.ir.getPtrTy());
    if (g.dice.percent(25))
      return g.call(Intrinsic::ptrmask, {pointer, g.constant(g.ir.getInt64Ty())});
    return g.dice.percent(25) ? g.ir.CreatePtrAdd(pointer, g.ir.getInt64(g.dice.below(9))) : pointer;
  };
  return g.ir.CreateICmpEQ(flat(), g.dice.coin() ? flat() : ConstantPointerNull::get(g.ir.getPtrTy()));
}

/// Ends the current block, with no terminator yet, and returns a block that holds the code after it.
BasicBlock* splitHere(Generator& g) {
  BasicBlock* head = g.ir.GetInsertBlock();
  BasicBlock* rest = head->splitBasicBlock(g.ir.GetInsertPoint());
  head->getTerminator()->eraseFromParent();
  g.ir.SetInsertPoint(head);
  return rest;
}

/// A new block that goes on to `next`, with the generator inside it.
BasicBlock* enterBlockBefore(Generator& g, BasicBlock* next) {
  BasicBlock* block = BasicBlock::Create(g.context(), "", next->getParent(), next);
  g.ir.SetInsertPoint(BranchInst::Create(next, block));
  return block;
}

PHINode* phiIn(BasicBlock* block, Type* type) { return PHINode::Create(type, 2, "", block->begin()); }

/// A block that computes one of the values of `result`.
BasicBlock* arm(Generator& g, PHINode* result) {
  BasicBlock* block = enterBlockBefore(g, result->getParent());
  Type* type = result->getType();
  Value* value = g.scoped([&] { return g.dice.percent(70) ? g.expression(type) : g.operand(type); });
  result->addIncoming(value, g.ir.GetInsertBlock());
  return block;
}

Value* resumeAfter(Generator& g, PHINode* result) {
  g.ir.SetInsertPoint(result->getParent()->getFirstNonPHIIt());
  return result;
}

Value* branch(Generator& g, Type* type) {
  Value* condition = g.ir.CreateFreeze(g.condition(type->getScalarType()));
  Value* skipped = g.dice.coin() ? g.operand(type) : nullptr;
  BasicBlock* head = g.ir.GetInsertBlock();
  BasicBlock* join = splitHere(g);
  PHINode* result = phiIn(join, type);
  if (skipped)
    result->addIncoming(skipped, head);
  BasicBlock* taken = arm(g, result);
  BranchInst::Create(taken, skipped ? join : arm(g, result), condition, head);
  return resumeAfter(g, result);
}

Value* multiwayBranch(Generator& g, Type* type) {
  Value* selector = g.below(g.ir.getInt32Ty(), 4);
  Value* otherwise = g.operand(type);
  BasicBlock* head = g.ir.GetInsertBlock();
  PHINode* result = phiIn(splitHere(g), type);
  result->addIncoming(otherwise, head);
  SwitchInst* choice = g.ir.CreateSwitch(selector, result->getParent());
  choice->addCase(g.ir.getInt32(0), arm(g, result));
  choice->addCase(g.ir.getInt32(g.dice.between(1, 3)), arm(g, result));
  return resumeAfter(g, result);
}

/// A loop of at most eight rounds, which lanes may leave at different times and by different exits.
Value* loop(Generator& g, Type* type) {
  Value* rounds = g.below(g.ir.getInt32Ty(), 8);
  Value* initial = g.operand(type);
  BasicBlock* head = g.ir.GetInsertBlock();
  BasicBlock* exit = splitHere(g);
  PHINode* result = phiIn(exit, type);
  BasicBlock* latch = BasicBlock::Create(g.context(), "", exit->getParent(), exit);
  BasicBlock* header = enterBlockBefore(g, latch);
  BranchInst::Create(header, head);
  PHINode* carried = phiIn(header, type);
  PHINode* counter = phiIn(header, g.ir.getInt32Ty());
  g.offer(counter);
  Value* next = g.expressionOf(g.offer(carried), type);
  if (g.dice.percent(35)) {
    Value* leave = g.ir.CreateFreeze(g.condition(type->getScalarType()));
    BasicBlock* last = g.ir.GetInsertBlock();
    last->getTerminator()->eraseFromParent();
    BranchInst::Create(exit, latch, leave, last);
    result->addIncoming(carried, last);
  }
  g.ir.SetInsertPoint(latch);
  counter->addIncoming(g.ir.getInt32(0), head);
  counter->addIncoming(g.ir.CreateAdd(counter, g.ir.getInt32(1)), latch);
  carried->addIncoming(initial, head);
  carried->addIncoming(next, latch);
  result->addIncoming(next, latch);
  g.ir.CreateCondBr(g.ir.CreateICmpULT(counter, rounds), header, exit);
  return resumeAfter(g, result);
}

constexpr Idiom vectors[] = {
    {7, isAny, select},
    {10, isAny, conversion},
    {4, isAny, predicateAsNumber},
    {5, isSplittable, reinterpretation},
    {1, isAny, frozen},
    {10, isVector, builtVector},
    {10, isVector, builtOperands},
    {6, isVector, insertion},
    {12, isVector, shuffle},
    {4, isElement, extraction},
    {1, isElement, reduction},
};

constexpr Idiom memory[] = {
    {3, isStorable, load},       {2, isStorable, storeThenLoad}, {1, isStorable, privateArray},
    {1, isAtomic, atomicUpdate}, {4, isMask, pointerComparison},
};

constexpr Idiom control[] = {{3, isAny, branch}, {1, isAny, multiwayBranch}, {2, isAny, loop}};

} // namespace

std::span<const Idiom> vectorIdioms() { return vectors; }
std::span<const Idiom> memoryIdioms() { return memory; }
std::span<const Idiom> controlIdioms() { return control; }

} // namespace wavecheck::mutator
