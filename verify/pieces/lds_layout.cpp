#include "verify/pieces/lds_layout.h"

#include "support/errors.h"

#include <llvm/IR/Instruction.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/AMDGPUAddrSpace.h>
#include <llvm/Support/OptimizedStructLayout.h>

namespace wavecheck::pieces {
namespace {

bool isUsedIn(const llvm::Value& value, const llvm::Function& function) {
  return llvm::any_of(value.users(), [&](const llvm::User* user) {
    const auto* instruction = llvm::dyn_cast<llvm::Instruction>(user);
    return instruction ? instruction->getFunction() == &function
                       : !llvm::isa<llvm::GlobalValue>(user) && isUsedIn(*user, function);
  });
}

} // namespace

uint32_t LdsLayout::placeOf(const llvm::GlobalVariable& variable, const llvm::Function& kernel,
                            uint64_t alignment, uint32_t end) {
  if (extents_.empty()) {
    const llvm::DataLayout& layout = kernel.getDataLayout();
    std::vector<const llvm::GlobalVariable*> used;
    for (const llvm::GlobalVariable& each : kernel.getParent()->globals())
      if (each.getAddressSpace() == llvm::AMDGPUAS::LOCAL_ADDRESS && isUsedIn(each, kernel))
        used.push_back(&each);
    std::ranges::sort(used, {}, [](const llvm::GlobalVariable* each) { return each->getName(); });
    std::vector<llvm::OptimizedStructLayoutField> fields;
    for (const llvm::GlobalVariable* each : used)
      if (const uint64_t bytes = layout.getTypeAllocSize(each->getValueType()); bytes != 0) {
        // The backend raises the alignment so that it can use wide accesses.
        const llvm::Align wide(std::min<uint64_t>(llvm::PowerOf2Ceil(bytes), 16));
        fields.emplace_back(
            each, bytes,
            std::max(wide, layout.getValueOrABITypeAlignment(each->getAlign(), each->getValueType())));
      }
    llvm::performOptimizedStructLayout(fields);
    for (const llvm::OptimizedStructLayoutField& field : fields)
      extents_[static_cast<const llvm::GlobalVariable*>(field.Id)] = {field.Offset, field.getEndOffset()};
  }
  const auto found = extents_.find(&variable);
  if (found == extents_.end() || found->second.first % alignment != 0 || found->second.second > end)
    throw Unsupported("a proof cannot tell where an LDS variable lies");
  return found->second.first;
}

} // namespace wavecheck::pieces
