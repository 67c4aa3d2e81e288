#include "semantics/ir/frame.h"
#include "support/errors.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/GlobalVariable.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Operator.h>
#include <llvm/Support/SaveAndRestore.h>

namespace wavecheck::ir {
namespace {

using LeafVisitor = llvm::function_ref<void(llvm::Type& leaf, uint64_t offset)>;

/// Visits the scalars and vectors of a type as it lies in memory.
void forEachLeaf(llvm::Type& type, const llvm::DataLayout& layout, uint64_t offset, LeafVisitor visit) {
  if (auto* record = llvm::dyn_cast<llvm::StructType>(&type)) {
    for (unsigned index = 0; index < record->getNumElements(); ++index)
      forEachLeaf(*record->getElementType(index), layout,
                  offset + layout.getStructLayout(record)->getElementOffset(index), visit);
  } else if (type.isArrayTy()) {
    llvm::Type& element = *type.getArrayElementType();
    for (uint64_t index = 0; index < type.getArrayNumElements(); ++index)
      forEachLeaf(element, layout, offset + index * layout.getTypeAllocSize(&element), visit);
  } else {
    visit(type, offset);
  }
}

/// How many elements come before an aggregate's member.
size_t elementsBefore(const llvm::Type* type, llvm::ArrayRef<unsigned> path, const llvm::DataLayout& layout) {
  size_t count = 0;
  for (const unsigned index : path) {
    if (type->isArrayTy())
      count += index * flatten(*type->getArrayElementType(), layout).size();
    else
      for (const llvm::Type* earlier : type->subtypes().take_front(index))
        count += flatten(*earlier, layout).size();
    type = type->getContainedType(type->isArrayTy() ? 0 : index);
  }
  return count;
}

/// Whether one of the ranges of !noalias.addrspace, which may wrap, holds an address space.
bool listsSpace(const llvm::MDNode& ranges, unsigned space) {
  const auto bound = [&](unsigned index) {
    return uint32_t(llvm::mdconst::extract<llvm::ConstantInt>(ranges.getOperand(index))->getZExtValue());
  };
  for (unsigned index = 0; index < ranges.getNumOperands(); index += 2)
    if (space - bound(index) < bound(index + 1) - bound(index))
      return true;
  return false;
}

Rigour rigourOf(bool isVolatile, llvm::AtomicOrdering ordering) {
  if (isVolatile || ordering == llvm::AtomicOrdering::NotAtomic)
    return Rigour::Volatile;
  return llvm::isStrongerThanMonotonic(ordering) ? Rigour::Ordered : Rigour::Relaxed;
}

const Element& elementOrSplat(const Elements& elements, size_t index) {
  return elements[elements.size() == 1 ? 0 : index];
}

} // namespace

Elements Frame::evaluate(const llvm::Operator& user) {
  using llvm::cast;
  using llvm::Instruction;
  switch (user.getOpcode()) {
  case Instruction::GetElementPtr: return elementPointer(cast<llvm::GEPOperator>(user));
  case Instruction::ExtractValue:
  case Instruction::InsertValue: return member(cast<Instruction>(user));
  case Instruction::Alloca: return allocate(cast<llvm::AllocaInst>(user));
  case Instruction::Load: return loadValue(cast<llvm::LoadInst>(user));
  case Instruction::Store: storeValue(cast<llvm::StoreInst>(user)); return {};
  case Instruction::AtomicRMW:
  case Instruction::AtomicCmpXchg: return atomicValue(cast<Instruction>(user));
  case Instruction::Call: return call(cast<llvm::CallBase>(user));
  default: return tabulated(user);
  }
}

Elements Frame::tabulated(const llvm::Operator& user) {
  const Meaning& meaning = OperationTable::instance()[llvm::Instruction::getOpcodeName(user.getOpcode())];
  Operation operation{context_, {}, flatten(*user.getType(), layout_), flagsOf(user, context_.rules)};
  for (const llvm::Value* operand : user.operands())
    operation.operands.push_back(operandOf(*operand));
  const auto append = [&](llvm::ArrayRef<int> numbers) {
    Operand& operand = operation.operands.emplace_back(Operand{{}, ScalarType{32}});
    for (const int number : numbers)
      operand.elements.push_back(context_.defined(context_.graph.constant(32, number)));
  };
  if (const auto* comparison = llvm::dyn_cast<llvm::CmpInst>(&user))
    append(int(comparison->getPredicate()));
  if (const auto* shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(&user))
    append(shuffle->getShuffleMask());
  else if (user.getOpcode() == llvm::Instruction::ShuffleVector)
    append(llvm::cast<llvm::ConstantExpr>(user).getShuffleMask());
  return meaning(operation);
}

Elements Frame::elementPointer(const llvm::GEPOperator& gep) {
  const Flags flags = flagsOf(gep, context_.rules);
  const unsigned width = layout_.getIndexSizeInBits(gep.getPointerAddressSpace());
  Elements pointers = valueOf(*gep.getPointerOperand());
  pointers.resize(flatten(*gep.getType(), layout_).size(), Element(pointers[0]));
  for (auto step = llvm::gep_type_begin(gep); step != llvm::gep_type_end(gep); ++step) {
    const Elements indices = valueOf(*step.getOperand());
    for (size_t index = 0; index < pointers.size(); ++index) {
      Element offset = elementOrSplat(indices, index);
      if (llvm::StructType* record = step.getStructTypeOrNull())
        offset.bits = context_.graph.constant(
            width, layout_.getStructLayout(record)->getElementOffset(offset.bits.value().getZExtValue()));
      else
        offset =
            scaleIndex(offset, step.getSequentialElementStride(layout_).getKnownMinValue(), width, flags);
      pointers[index] = advance(context_, pointers[index], gep.getPointerAddressSpace(), offset, flags);
    }
  }
  return pointers;
}

Elements Frame::member(const llvm::Instruction& instruction) {
  const llvm::Type* type = instruction.getOperand(0)->getType();
  Elements whole = valueOf(*instruction.getOperand(0));
  if (const auto* insertion = llvm::dyn_cast<llvm::InsertValueInst>(&instruction)) {
    llvm::copy(valueOf(*insertion->getInsertedValueOperand()),
               whole.begin() + ptrdiff_t(elementsBefore(type, insertion->getIndices(), layout_)));
    return whole;
  }
  const size_t first =
      elementsBefore(type, llvm::cast<llvm::ExtractValueInst>(instruction).getIndices(), layout_);
  return llvm::ArrayRef(whole).slice(first, flatten(*instruction.getType(), layout_).size());
}

Elements Frame::allocate(const llvm::AllocaInst& alloca) {
  if (alloca.getAddressSpace() != address_space::scratch)
    throw Unsupported("alloca outside private memory");
  if (inLoop_ && !block_->isEntryBlock())
    throw Unsupported("alloca in a loop");
  const uint64_t each = layout_.getTypeAllocSize(alloca.getAllocatedType()).getKnownMinValue();
  const Term count = zext(context_.require(valueOf(*alloca.getArraySize())[0]), 64);
  uint64_t bytes = largestDynamicAlloca;
  if (count.isConstant())
    bytes = each * count.value().getZExtValue();
  else
    context_.effects.unmodelledIf(context_.guard & ugt(count, int64_t(bytes / std::max<uint64_t>(each, 1))),
                                  "large alloca of variable size");
  const Term address = context_.effects.allocate(Space::Private, bytes, alloca.getAlign().value());
  if (!count.isConstant())
    variableAllocas_.emplace_back(address, count * count.like(int64_t(each)));
  return {context_.defined(address)};
}

Place Frame::accessedPlace(const llvm::Instruction& instruction, const llvm::Value& pointer,
                           uint64_t alignment) {
  Place place = placeAt(pointer, alignment);
  place.isVolatile = instruction.isVolatile();
  if (context_.wholeWave && place.pointer.bits.perLane())
    throw Unsupported("memory access in whole-wave mode");
  const uint64_t bytes = layout_.getTypeStoreSize(instruction.getAccessType());
  keepApart(instruction, place, context_.graph.constant(64, bytes), !llvm::isa<llvm::LoadInst>(instruction));
  keepWithinObject(pointer, place, context_.graph.constant(64, bytes));
  const llvm::MDNode* excluded = instruction.getMetadata(llvm::LLVMContext::MD_noalias_addrspace);
  if (!excluded || place.addressSpace != address_space::flat)
    return place;
  // An address in neither aperture may be of a constant object, which only a load can reach.
  const bool mayBeConstant =
      llvm::isa<llvm::LoadInst>(instruction) &&
      !(listsSpace(*excluded, address_space::constant) && listsSpace(*excluded, address_space::constant32));
  // A volatile access may be made to null, which every address space has.
  const Term isObject = place.isVolatile ? ne(place.pointer.bits, 0) : context_.graph.boolean(true);
  for (const unsigned space : {address_space::global, address_space::local, address_space::scratch})
    if (listsSpace(*excluded, space) && (space != address_space::global || !mayBeConstant))
      context_.undefinedIf(liesIn(context_, place.pointer.bits, space) & isObject);
  return place;
}

/// LLVM knows that a global variable can be read, unless it may be null, and may do so early or widely.
void Frame::markVariablesReadable(const llvm::Value& pointer) {
  llvm::SmallVector<const llvm::Value*, 2> objects;
  llvm::getUnderlyingObjects(&pointer, objects);
  const llvm::SaveAndRestore guard(context_.guard, context_.launch.active());
  for (const llvm::Value* object : objects)
    if (const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(object);
        variable && variable->getAddressSpace() != address_space::local &&
        !variable->hasExternalWeakLinkage() && variable->getValueType()->isSized())
      if (const uint64_t bytes = layout_.getTypeAllocSize(variable->getValueType()); bytes != 0)
        markDereferenceable(context_, placeAt(*variable, 1), bytes);
}

Elements Frame::loadValue(const llvm::LoadInst& instruction) {
  Place place = accessedPlace(instruction, *instruction.getPointerOperand(), instruction.getAlign().value());
  place.isVolatile = !instruction.isUnordered();
  place.rigour = rigourOf(instruction.isVolatile(), instruction.getOrdering());
  place.invariant = instruction.hasMetadata(llvm::LLVMContext::MD_invariant_load);
  if (const llvm::MDNode* range = instruction.getMetadata(llvm::LLVMContext::MD_range))
    place.valuesBelow = llvm::getConstantRangeFromMetadata(*range).getUnsignedMax().getLimitedValue() + 1;
  llvm::Type& type = *instruction.getType();
  Elements value;
  if (flatten(type, layout_).empty())
    return value;
  if (!instruction.isVolatile())
    markVariablesReadable(*instruction.getPointerOperand());
  if (type.isAggregateType())
    markDereferenceable(context_, place, layout_.getTypeStoreSize(&type));
  forEachLeaf(type, layout_, 0, [&](llvm::Type& leaf, uint64_t offset) {
    llvm::append_range(value, load(context_, place.plus(offset), flatten(leaf, layout_)));
  });
  applyMetadata(value, instruction);
  if (place.addressSpace == address_space::constant ||
      llvm::getUnderlyingObject(instruction.getPointerOperand())->getType()->getPointerAddressSpace() ==
          address_space::constant)
    assumeFromHost(context_, value, flatten(type, layout_));
  return value;
}

void Frame::storeValue(const llvm::StoreInst& instruction) {
  Place place = accessedPlace(instruction, *instruction.getPointerOperand(), instruction.getAlign().value());
  place.isVolatile = !instruction.isUnordered();
  place.rigour = rigourOf(instruction.isVolatile(), instruction.getOrdering());
  llvm::Type& type = *instruction.getValueOperand()->getType();
  const Elements value = valueOf(*instruction.getValueOperand());
  llvm::ArrayRef<Element> rest = value;
  uint64_t written = 0;
  const auto padUpTo = [&](uint64_t offset) {
    if (offset > written && !place.isVolatile)
      store(context_, place.plus(written), context_.undef(8 * (offset - written)));
  };
  forEachLeaf(type, layout_, 0, [&](llvm::Type& leaf, uint64_t offset) {
    const size_t count = flatten(leaf, layout_).size();
    padUpTo(offset);
    store(context_, place.plus(offset), rest.take_front(count));
    rest = rest.drop_front(count);
    written = offset + layout_.getTypeStoreSize(&leaf);
  });
  padUpTo(layout_.getTypeStoreSize(&type));
}

Elements Frame::atomicValue(const llvm::Instruction& instruction) {
  if (const auto* exchange = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&instruction)) {
    const Place place =
        accessedPlace(instruction, *exchange->getPointerOperand(), exchange->getAlign().value());
    const Element expected = valueOf(*exchange->getCompareOperand())[0];
    return compareAndSwap(context_, place, expected, valueOf(*exchange->getNewValOperand())[0]);
  }
  const auto& change = llvm::cast<llvm::AtomicRMWInst>(instruction);
  const Place place = accessedPlace(instruction, *change.getPointerOperand(), change.getAlign().value());
  const Operand value = operandOf(*change.getValOperand());
  const AtomicUpdate update =
      atomicUpdate(context_, llvm::AtomicRMWInst::getOperationName(change.getOperation()), value,
                   change.getMetadata("amdgpu.ignore.denormal.mode") ||
                       function_.getFnAttribute("amdgpu-unsafe-fp-atomics").getValueAsString() == "true");
  const Term old = atomic(context_, place, value.type.width * value.elements.size(), update);
  return regroup(context_.defined(old), flatten(*change.getType(), layout_));
}

} // namespace wavecheck::ir
