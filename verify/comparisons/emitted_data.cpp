#include "verify/comparisons/emitted_data.h"

#include "support/errors.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/DataLayout.h>
#include <llvm/IR/GlobalVariable.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/AMDGPUAddrSpace.h>

namespace wavecheck {
namespace {

class ContentsComparer {
public:
  ContentsComparer(const llvm::GlobalVariable& variable, const DataObject& emitted, DataComparison& result)
      : name_("@" + variable.getName().str()), layout_(variable.getDataLayout()), emitted_(emitted),
        result_(result) {}

  void compare(const llvm::Constant& value, uint64_t offset) {
    llvm::Type* type = value.getType();
    const uint64_t bytes = layout_.getTypeStoreSize(type);
    if (result_.fault || llvm::isa<llvm::UndefValue>(value))
      return;
    if (value.isNullValue())
      return compareBytes(offset, bytes, [](uint64_t) { return uint8_t{0}; });
    if (const auto* data = llvm::dyn_cast<llvm::ConstantDataSequential>(&value))
      return compareBytes(offset, bytes,
                          [raw = data->getRawDataValues()](uint64_t at) { return uint8_t(raw[at]); });
    if (type->isAggregateType() || type->isVectorTy())
      return compareMembers(value, offset);
    if (const auto* integer = llvm::dyn_cast<llvm::ConstantInt>(&value))
      return compareNumber(offset, integer->getValue().zext(8 * bytes));
    if (const auto* real = llvm::dyn_cast<llvm::ConstantFP>(&value))
      return compareNumber(offset, real->getValueAPF().bitcastToAPInt());
    compareAddress(value, offset, bytes);
  }

private:
  void compareBytes(uint64_t offset, uint64_t count, llvm::function_ref<uint8_t(uint64_t)> expected) {
    if (auto next = emitted_.addresses.lower_bound(offset + count); next != emitted_.addresses.begin())
      if (--next; next->first + next->second.bytes > offset)
        throw Unsupported("a symbol where the initialiser of " + name_ + " has a number");
    for (uint64_t at = 0; at < count && !result_.fault; ++at)
      if (expected(at) != emitted_.bytes[offset + at])
        result_.fault = {"byte " + std::to_string(offset + at) + " of " + name_, expected(at),
                         emitted_.bytes[offset + at]};
  }

  void compareNumber(uint64_t offset, const llvm::APInt& bits) {
    compareBytes(offset, bits.getBitWidth() / 8,
                 [&](uint64_t at) { return uint8_t(bits.extractBitsAsZExtValue(8, 8 * at)); });
  }

  void compareMembers(const llvm::Constant& value, uint64_t offset) {
    llvm::Type* type = value.getType();
    auto* record = llvm::dyn_cast<llvm::StructType>(type);
    if (llvm::isa<llvm::ConstantExpr>(value) ||
        (type->isVectorTy() && !layout_.typeSizeEqualsStoreSize(type->getScalarType()))) {
      result_.isComplete = false;
      return;
    }
    for (unsigned index = 0; const llvm::Constant* member = value.getAggregateElement(index); ++index) {
      const uint64_t stride = type->isVectorTy() ? layout_.getTypeStoreSize(member->getType())
                                                 : layout_.getTypeAllocSize(member->getType());
      compare(*member, offset + (record ? uint64_t(layout_.getStructLayout(record)->getElementOffset(index))
                                        : index * stride));
    }
  }

  void compareAddress(const llvm::Constant& value, uint64_t offset, uint64_t bytes) {
    const auto* pointer = &value;
    if (const auto* cast = llvm::dyn_cast<llvm::ConstantExpr>(pointer);
        cast && cast->getOpcode() == llvm::Instruction::PtrToInt)
      pointer = cast->getOperand(0);
    llvm::APInt addend(64, 0);
    const llvm::GlobalValue* global = nullptr;
    if (pointer->getType()->isPointerTy() && layout_.getIndexTypeSizeInBits(pointer->getType()) == 64)
      global = llvm::dyn_cast<llvm::GlobalObject>(
          pointer->stripAndAccumulateConstantOffsets(layout_, addend, /*AllowNonInbounds=*/true));
    const auto found = emitted_.addresses.find(offset);
    const bool isNamed = found != emitted_.addresses.end() && !found->second.symbol.empty();
    if (!global || !global->hasName() || layout_.getPointerTypeSizeInBits(global->getType()) != 64 ||
        (found != emitted_.addresses.end() && !isNamed)) {
      result_.isComplete = false;
      return;
    }
    const std::string symbol = global->getName().str();
    if (isNamed && found->second.bytes == bytes && found->second.addend == addend.getSExtValue() &&
        llvm::is_contained({symbol, ".L" + symbol, ".L" + symbol + "$local"}, found->second.symbol))
      return;
    // A linked code object names an address by whatever lies there.
    const llvm::Type* pointee = global->getValueType();
    const bool liesOutside =
        pointee->isSized() && addend.uge(layout_.getTypeAllocSize(global->getValueType()));
    if (isNamed && found->second.symbol != symbol &&
        (liesOutside || global->getParent()->getNamedAlias(found->second.symbol)))
      result_.isComplete = false;
    else
      result_.fault = {"the address at byte " + std::to_string(offset) + " of " + name_, 1, 0};
  }

  std::string name_;
  const llvm::DataLayout& layout_;
  const DataObject& emitted_;
  DataComparison& result_;
};

} // namespace

DataComparison compareEmittedData(const llvm::GlobalVariable& variable, const Assembly& assembly) {
  if (variable.isDeclarationForLinker() || variable.getAddressSpace() == llvm::AMDGPUAS::LOCAL_ADDRESS)
    return {};
  const std::string name = variable.getName().str();
  const auto found = assembly.data.find((variable.hasPrivateLinkage() ? ".L" : "") + name);
  if (found == assembly.data.end())
    return {.isComplete = false};
  const DataObject& emitted = found->second;
  if (llvm::any_of(emitted.addresses, [](const auto& entry) { return entry.second.bytes == 0; }))
    throw Unsupported("data for @" + name + " in a form that is not understood");

  const llvm::DataLayout& layout = variable.getDataLayout();
  const uint64_t bytes = layout.getTypeStoreSize(variable.getValueType());
  const uint64_t alignment = variable.getPointerAlignment(layout).value();
  if (emitted.bytes.size() < bytes)
    return {{{"the size of @" + name, bytes, emitted.bytes.size()}}};
  if (emitted.alignment < alignment)
    return {{{"the alignment of @" + name, alignment, emitted.alignment}}};
  if (!emitted.isWritable && !variable.isConstant() && !variable.hasSection() &&
      variable.getAddressSpace() != llvm::AMDGPUAS::CONSTANT_ADDRESS)
    return {{{"the right to write @" + name, 1, 0}}};
  DataComparison result{.isComplete = emitted.isWritable || variable.isConstant() || !variable.hasSection()};
  ContentsComparer(variable, emitted, result).compare(*variable.getInitializer(), 0);
  return result;
}

} // namespace wavecheck
