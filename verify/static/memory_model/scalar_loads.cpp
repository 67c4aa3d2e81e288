// The scalar cache does not see vector stores, so a scalar load must not read what one may have written.

#include "verify/static/memory_model/accesses.h"
#include "verify/static/memory_model/pairing.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/BasicAliasAnalysis.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/ScopedNoAliasAA.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TypeBasedAliasAnalysis.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/AMDGPUAddrSpace.h>

#include <set>

namespace wavecheck::memory_model {
namespace {

bool isVectorStore(const Description& description) {
  return description.isVectorMemory() && description.space != MemorySpace::Scratch &&
         (description.memory == MemoryClass::Store || description.memory == MemoryClass::Atomic);
}

/// For each scalar load that can run after a vector store, with no invalidation between, one such store.
std::map<size_t, size_t> loadsAfterStores(const DescribedCode& code) {
  std::map<size_t, size_t> loads;
  std::vector<bool> isSeen(code.size() + 1);
  for (size_t store = 0; store < code.size(); ++store) {
    if (!isVectorStore(code[store]))
      continue;
    for (FunctionBlocks::Indices pending = code.flow.after(store); !pending.empty();) {
      const size_t index = pending.pop_back_val();
      if (index == code.size() || isSeen[index])
        continue;
      isSeen[index] = true;
      const bool isScalar = code[index].unit == ExecutionUnit::Smem;
      const Instruction& instruction = code.instruction(index);
      if (isScalar && code[index].memory == MemoryClass::Load && !instruction.modifier("glc") &&
          !instruction.modifier("scope"))
        loads.emplace(index, store);
      if (!isScalar || !code[index].has(Trait::Invalidates))
        pending.append(code.flow.after(index));
    }
  }
  return loads;
}

/// What the source's reads and writes of global memory say of a scalar load.
class SourceMemory {
public:
  explicit SourceMemory(const llvm::Function& source)
      : function_(const_cast<llvm::Function&>(source)), libraries_(source.getParent()->getTargetTriple()),
        library_(libraries_), assumptions_(function_), dominators_(function_),
        basic_(source.getDataLayout(), source, library_, assumptions_, &dominators_), types_(false),
        aliases_(library_) {
    aliases_.addAAResult(basic_);
    aliases_.addAAResult(types_);
    aliases_.addAAResult(scopes_);
    for (const llvm::Instruction& instruction : llvm::instructions(source))
      add(instruction);
  }

  /// If each read that an address can belong to may follow a write to it, one such pair.
  std::optional<std::pair<const llvm::Instruction*, const llvm::Instruction*>> clobberOf(Origins address) {
    std::optional<std::pair<const llvm::Instruction*, const llvm::Instruction*>> found;
    for (const auto& [read, origins] : reads_) {
      const bool mayBeIt = mayComeFrom(address, origins);
      const llvm::Instruction* write = mayBeIt ? writeBefore(*read) : nullptr;
      if (mayBeIt && !write)
        return std::nullopt;
      if (write && !found)
        found = {read, write};
    }
    return found;
  }

  bool isExhausted() const { return questionsLeft_ == 0; }

private:
  static bool isGlobal(const llvm::Value& pointer) {
    const unsigned space = pointer.getType()->getPointerAddressSpace();
    return llvm::AMDGPU::isFlatGlobalAddrSpace(space) || space == llvm::AMDGPUAS::CONSTANT_ADDRESS_32BIT;
  }

  void add(const llvm::Instruction& instruction) {
    ++questionsLeft_;
    if (const std::optional<llvm::MemoryLocation> location = llvm::MemoryLocation::getOrNone(&instruction)) {
      const unsigned space = location->Ptr->getType()->getPointerAddressSpace();
      if (llvm::isa<llvm::LoadInst>(instruction) && space != llvm::AMDGPUAS::LOCAL_ADDRESS &&
          space != llvm::AMDGPUAS::PRIVATE_ADDRESS)
        reads_.emplace_back(&instruction, originsOf(*location->Ptr));
      else if (isGlobal(*location->Ptr) && !llvm::isa<llvm::UndefValue>(instruction.getOperand(0)))
        writes_.push_back(&instruction);
    } else if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) {
      // An intrinsic may ask for a scalar load, and a callee may have been inlined.
      const bool takesAddress = llvm::any_of(call->args(), [](const llvm::Use& argument) {
        return argument->getType()->isPointerTy() ||
               (argument->getType()->isVectorTy() && argument->getType()->isIntOrIntVectorTy(32));
      });
      if (takesAddress || call->getIntrinsicID() == llvm::Intrinsic::not_intrinsic)
        reads_.emplace_back(call, origin::untraced);
    }
  }

  const llvm::Instruction* writeBefore(const llvm::Instruction& read) {
    const auto [known, isNew] = clobbers_.try_emplace(&read);
    const auto* load = llvm::dyn_cast<llvm::LoadInst>(&read);
    if (!isNew || !load || readsConstant(read, *load->getPointerOperand()) ||
        load->hasMetadata("amdgpu.noclobber"))
      return known->second;
    for (const llvm::Instruction* write : writes_) {
      if (questionsLeft_ == 0)
        return nullptr;
      --questionsLeft_;
      if (llvm::isPotentiallyReachable(write, load, nullptr, &dominators_) &&
          !aliases_.isNoAlias(llvm::MemoryLocation::get(write), llvm::MemoryLocation::get(load)))
        return known->second = write;
    }
    return nullptr;
  }

  llvm::Function& function_;
  llvm::TargetLibraryInfoImpl libraries_;
  llvm::TargetLibraryInfo library_;
  llvm::AssumptionCache assumptions_;
  llvm::DominatorTree dominators_;
  llvm::BasicAAResult basic_;
  llvm::TypeBasedAAResult types_;
  llvm::ScopedNoAliasAAResult scopes_;
  llvm::AAResults aliases_;
  std::vector<std::pair<const llvm::Instruction*, Origins>> reads_;
  std::vector<const llvm::Instruction*> writes_;
  llvm::DenseMap<const llvm::Instruction*, const llvm::Instruction*> clobbers_;
  size_t questionsLeft_ = 256; ///< With one more for each instruction.
};

} // namespace

void checkScalarLoads(const DescribedCode& code, const llvm::Function& source, const Caches& caches,
                      StaticReport& report) {
  const std::map<size_t, size_t> loads = loadsAfterStores(code);
  if (loads.empty())
    return;
  const std::vector<MachineAccess> accesses = accessesOf(code, source, 0);
  std::optional<SourceMemory> memory;
  std::set<Origins> judged;
  for (const auto& [load, store] : loads) {
    // The compiler has loads of its own, from the launch's pointers and from tables beside the code.
    const Origins address = accesses[load].origins;
    if (!accesses[load].isReached ||
        (address & (origin::launchPointer | origin::programCounter | origin::scratch)) ||
        !judged.insert(address).second)
      continue;
    if ((address & origin::untraced) || !(address & (origin::anyArgument | origin::loaded))) {
      report.assume("scalar-loads-unwritten");
      continue;
    }
    if (!memory)
      memory.emplace(source);
    const auto clobber = memory->clobberOf(address);
    if (memory->isExhausted())
      return report.assume("scalar-loads-unwritten");
    if (!clobber)
      continue;
    const Place first = placeOf(code.instruction(store));
    const Place second = placeOf(code.instruction(load));
    report.faults.push_back({.check = "memory-model",
                             .rule = "scalar-load-after-store",
                             .source = caches.source(),
                             .message = cite(second) + " does " + quote(*clobber->first) +
                                        " through the scalar cache, which does not see " + cite(first) +
                                        ", yet " + quote(*clobber->second) + " may write the same bytes",
                             .fix = "a vector load",
                             .first = first,
                             .second = second});
    return;
  }
}

} // namespace wavecheck::memory_model
