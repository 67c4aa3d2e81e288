#include "semantics/ir/frame.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/GlobalVariable.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

// An access must stay within the object that its pointer is based on. Where a phi or a select chooses among
// objects, the run keeps track of which one it was.

namespace wavecheck::ir {
namespace {

constexpr unsigned numberWidth = 16;

llvm::SmallVector<const llvm::Value*, 2> objectsOf(const llvm::Value& pointer) {
  llvm::SmallVector<const llvm::Value*, 2> objects;
  llvm::getUnderlyingObjects(&pointer, objects, nullptr, /*MaxLookup=*/0);
  return objects;
}

} // namespace

std::optional<uint64_t> sizeOfObject(const llvm::Value& object, const llvm::DataLayout& layout) {
  if (const auto* alloca = llvm::dyn_cast<llvm::AllocaInst>(&object))
    if (const std::optional<llvm::TypeSize> size = alloca->getAllocationSize(layout))
      return size->getKnownMinValue();
  const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&object);
  if (!variable || !variable->hasInitializer() || variable->isInterposable())
    return std::nullopt;
  const uint64_t bytes = layout.getTypeAllocSize(variable->getValueType());
  return bytes == 0 ? std::nullopt : std::optional(bytes);
}

void Frame::findMixedPointers(size_t& slotCount) {
  for (const llvm::Instruction& instruction : llvm::instructions(function_)) {
    if (!llvm::isa<llvm::PHINode, llvm::SelectInst>(instruction) || !instruction.getType()->isPointerTy())
      continue;
    const auto objects = objectsOf(instruction);
    for (const llvm::Value* object : objects)
      if (objects.size() > 1 && sizeOfObject(*object, layout_)) {
        objectNumbers_.try_emplace(object, objectNumbers_.size() + 1);
        slotCount += objectSlots_.try_emplace(&instruction, slotCount).second;
      }
  }
}

/// The object's number, or 0 for one of unknown size.
Term Frame::objectOf(const llvm::Value& pointer) {
  const auto slot = objectSlots_.find(llvm::getUnderlyingObject(&pointer, /*MaxLookup=*/0));
  if (slot != objectSlots_.end() && state_[slot->second])
    return state_[slot->second];
  const auto objects = objectsOf(pointer);
  return context_.graph.constant(numberWidth, objects.size() == 1 ? objectNumbers_.lookup(objects[0]) : 0);
}

void Frame::keepWithinObject(const llvm::Value& pointer, const Place& place, Term bytes) {
  const auto keepWithin = [&](Term isOfObject, Term start, Term size) {
    const Term length = zext(bytes, 64);
    context_.undefinedIf(isOfObject & ne(length, 0) &
                         (ugt(length, size) | ugt(zext(place.pointer.bits - start, 64), size - length)));
  };
  // An alloca of variable size is given more room than it asks for, in which no other object lies.
  if (place.addressSpace == address_space::scratch || place.addressSpace == address_space::flat)
    for (const Frame* frame = this; frame; frame = frame->caller_)
      for (const auto& [address, size] : frame->variableAllocas_) {
        const Term start = castAddress(context_, address, address_space::scratch, place.addressSpace);
        keepWithin(ult(place.pointer.bits - start, largestDynamicAlloca), start, size);
      }
  if (objectSlots_.empty() || place.facts.objectStart)
    return;
  for (const llvm::Value* object : objectsOf(pointer)) {
    const PointerFacts facts = objectNumbers_.contains(object) ? factsOf(*object) : PointerFacts();
    const Term start = facts.objectStart
                           ? castAddress(context_, facts.objectStart,
                                         object->getType()->getPointerAddressSpace(), place.addressSpace)
                           : Term();
    if (start)
      keepWithin(eq(objectOf(pointer), objectNumbers_.lookup(object)), start,
                 context_.graph.constant(64, facts.objectBytes));
  }
}

} // namespace wavecheck::ir
