#include "verify/static/launch/source_facts.h"

#include "verify/static/folding.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/AMDGPUAddrSpace.h>

namespace wavecheck::launch {
namespace {

/// The blocks that can be reached, past branches on no constant.
llvm::SmallSetVector<const llvm::BasicBlock*, 8> liveBlocks(const llvm::Function& function) {
  llvm::SmallSetVector<const llvm::BasicBlock*, 8> blocks;
  blocks.insert(&function.getEntryBlock());
  for (size_t next = 0; next < blocks.size(); ++next) {
    const llvm::Instruction* last = blocks[next]->getTerminator();
    if (last->getNumSuccessors() < 2 || !llvm::isa<llvm::Constant>(folded(*last->getOperand(0))))
      blocks.insert_range(llvm::successors(last));
  }
  return blocks;
}

uint64_t sizeOf(const llvm::Value& object, const llvm::DataLayout& layout) {
  if (const auto* alloca = llvm::dyn_cast<llvm::AllocaInst>(&object))
    return alloca->getAllocationSize(layout).value_or(llvm::TypeSize::getZero()).getKnownMinValue();
  const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&object);
  return variable && variable->getValueType()->isSized()
             ? layout.getTypeAllocSize(variable->getValueType()).getKnownMinValue()
             : 0;
}

struct ObjectUse {
  uint64_t bytes = 0;
  bool isNeeded = false;
  bool isIndexed = false;
  bool isIndexedVolatile = false;
};

class ObjectSurvey {
public:
  ObjectSurvey(const llvm::Function& source, unsigned space)
      : layout_(source.getDataLayout()), space_(space) {
    for (const llvm::Function* function : withCallees(source)) {
      const auto live = liveBlocks(*function);
      for (const llvm::Instruction& instruction : llvm::instructions(*function))
        add(instruction, live.contains(instruction.getParent()));
    }
  }

  llvm::MapVector<const llvm::Value*, ObjectUse> objects;
  bool staysInObjects = true;

private:
  bool castsStrayPointer(const llvm::Value& value) const {
    const auto* cast = llvm::dyn_cast<llvm::AddrSpaceCastOperator>(&value);
    return cast && cast->getSrcAddressSpace() == space_ &&
           sizeOf(*llvm::getUnderlyingObject(cast, 0), layout_) == 0;
  }

  void add(const llvm::Instruction& instruction, bool isLive) {
    // The backend may give a flat access a branch for this address space, or see through its pointer's cast.
    const bool isFlatAtomic =
        llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(instruction) &&
        instruction.getOperand(0)->getType()->getPointerAddressSpace() == llvm::AMDGPUAS::FLAT_ADDRESS;
    if (isFlatAtomic || castsStrayPointer(instruction) ||
        llvm::any_of(instruction.operand_values(),
                     [&](const llvm::Value* operand) { return castsStrayPointer(*operand); }))
      staysInObjects = false;
    if (!instruction.mayReadOrWriteMemory() || instruction.isLifetimeStartOrEnd())
      return;
    const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    // What a callee does with a pointer is seen in the callee.
    if (call && !llvm::isa<llvm::IntrinsicInst>(call) && !call->isInlineAsm() && !call->hasByValArgument())
      return;
    for (const llvm::Use& operand : instruction.operands()) {
      if (!operand->getType()->isPointerTy() || (store && operand.getOperandNo() == 0))
        continue;
      const llvm::Value* object = llvm::getUnderlyingObject(operand, 0);
      // Such a pointer is whatever its registers held, which may be the scratch descriptor.
      if (llvm::isa<llvm::UndefValue>(object))
        staysInObjects = false;
      if (object->getType()->getPointerAddressSpace() != space_ &&
          operand->getType()->getPointerAddressSpace() != space_)
        continue;
      const bool isWritten =
          instruction.mayWriteToMemory() && !(store && llvm::isa<llvm::UndefValue>(store->getValueOperand()));
      addAccess(instruction, *operand, *object,
                isLive && !call && (isWritten || (!store && isNeeded(instruction))));
    }
  }

  void addAccess(const llvm::Instruction& instruction, const llvm::Value& pointer, const llvm::Value& object,
                 bool isSure) {
    const uint64_t bytes = sizeOf(object, layout_);
    int64_t offset = 0;
    const bool isConstant = llvm::GetPointerBaseWithConstantOffset(&pointer, offset, layout_) == &object;
    llvm::Type* type = instruction.getAccessType();
    const uint64_t accessed = type && type->isSized() ? layout_.getTypeStoreSize(type).getKnownMinValue() : 1;
    if (bytes == 0 || (isConstant && (offset < 0 || offset + accessed > bytes)) ||
        hasConstantIndex(pointer, isConstant))
      staysInObjects = false;
    if (bytes == 0)
      return;
    ObjectUse& use = objects[&object];
    use.bytes = bytes;
    use.isNeeded |= isSure;
    use.isIndexed |= !isConstant;
    use.isIndexedVolatile |= !isConstant && isSure && instruction.isVolatile();
  }

  /// An index such as `undef` or a constant expression, which the backend will fold to some number.
  static bool hasConstantIndex(const llvm::Value& pointer, bool isKnown) {
    const auto* step = llvm::dyn_cast<llvm::GEPOperator>(&pointer);
    return !isKnown && step && llvm::any_of(step->indices(), [](const llvm::Use& index) {
      return llvm::isa<llvm::Constant>(index) && !llvm::isa<llvm::ConstantInt>(index);
    });
  }

  const llvm::DataLayout& layout_;
  unsigned space_;
};

} // namespace

bool isKernel(const llvm::Function& source) {
  return source.getCallingConv() == llvm::CallingConv::AMDGPU_KERNEL ||
         source.getCallingConv() == llvm::CallingConv::SPIR_KERNEL;
}

llvm::SmallVector<const llvm::Function*, 4> withCallees(const llvm::Function& source) {
  llvm::SmallSetVector<const llvm::Function*, 4> functions;
  functions.insert(&source);
  for (size_t next = 0; next < functions.size(); ++next)
    for (const llvm::BasicBlock* block : liveBlocks(*functions[next]))
      for (const llvm::Instruction& instruction : *block)
        if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction))
          if (const llvm::Function* callee = call->getCalledFunction(); callee && !callee->isDeclaration())
            functions.insert(callee);
  return functions.takeVector();
}

bool isNeeded(const llvm::Value& value) {
  constexpr size_t mostUsers = 256;
  llvm::SmallSetVector<const llvm::Value*, 16> users;
  users.insert(&value);
  for (size_t next = 0; next < users.size() && next < mostUsers; ++next)
    for (const llvm::User* user : users[next]->users()) {
      const auto* instruction = llvm::dyn_cast<llvm::Instruction>(user);
      if (!instruction || llvm::isa<llvm::AssumeInst>(instruction))
        continue;
      if (instruction->mayHaveSideEffects() || instruction->isTerminator())
        return true;
      users.insert(instruction);
    }
  return false;
}

SpaceUse useOfLds(const llvm::Function& source, bool externalsAreLinked) {
  const ObjectSurvey survey(source, llvm::AMDGPUAS::LOCAL_ADDRESS);
  SpaceUse use{.staysInObjects = survey.staysInObjects};
  for (const auto& [object, each] : survey.objects) {
    const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(object);
    // A variable that has been given its address lies in a block that a front end has laid out.
    if (!variable || variable->isAbsoluteSymbolRef() ||
        (externalsAreLinked && variable->hasExternalLinkage()))
      use.staysInObjects = false;
    else if (each.isNeeded)
      use.leastBytes += each.bytes;
  }
  return use;
}

std::optional<uint64_t> lateAllocaBytes(const llvm::Function& source) {
  constexpr uint64_t stackAlignment = 16;
  uint64_t bytes = 0;
  for (const llvm::Function* function : withCallees(source))
    for (const llvm::Instruction& instruction : llvm::instructions(*function))
      if (const auto* alloca = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
          alloca && !alloca->isStaticAlloca()) {
        if (!llvm::isa<llvm::ConstantInt>(alloca->getArraySize()))
          return std::nullopt;
        bytes +=
            sizeOf(*alloca, source.getDataLayout()) + std::max(alloca->getAlign().value(), stackAlignment);
      }
  return bytes;
}

SpaceUse useOfScratch(const llvm::Function& source) {
  const ObjectSurvey survey(source, llvm::AMDGPUAS::PRIVATE_ADDRESS);
  SpaceUse use{.staysInObjects = survey.staysInObjects, .smallestIndexed = UINT64_MAX};
  const auto live = liveBlocks(source);
  bool followsOtherCode = false;
  for (const llvm::Instruction& instruction : llvm::instructions(source)) {
    const auto* alloca = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    if (!alloca) {
      followsOtherCode = true;
      continue;
    }
    use.mayHaveLateAlloca |= followsOtherCode;
    const ObjectUse each = alloca->isStaticAlloca() ? survey.objects.lookup(alloca) : ObjectUse();
    use.hasLateAlloca |= !alloca->isStaticAlloca();
    use.hasDynamicAlloca |= !llvm::isa<llvm::Constant>(alloca->getArraySize()) &&
                            live.contains(alloca->getParent()) && isNeeded(*alloca);
    use.smallestIndexed = std::min(use.smallestIndexed, each.isIndexed ? each.bytes : 0);
    // Objects whose lifetimes are apart may share their bytes.
    if (each.isIndexedVolatile)
      use.leastBytes = std::max(use.leastBytes, each.bytes);
  }
  if (use.smallestIndexed == UINT64_MAX)
    use.smallestIndexed = 0;
  return use;
}

} // namespace wavecheck::launch
