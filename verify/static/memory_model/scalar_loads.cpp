// The scalar cache sees neither vector stores nor the invalidations of an acquire. So a scalar load must not
// read what may have been written since the kernel began.

#include "verify/static/memory_model/accesses.h"
#include "verify/static/memory_model/pairing.h"
#include "verify/static/memory_model/source_steps.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/BasicAliasAnalysis.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/ScopedNoAliasAA.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TypeBasedAliasAnalysis.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/AMDGPUAddrSpace.h>

#include <set>

namespace wavecheck::memory_model {
namespace {

constexpr size_t caller = SIZE_MAX;

bool isScalarLoad(const Opcode& opcode) {
  return opcode.unit == ExecutionUnit::Smem && opcode.memory == MemoryClass::Load;
}

/// A store, a call, or the vector invalidation that an acquire ends with.
bool mayOutdate(const Opcode& opcode) {
  return opcode.branching == Branching::Call ||
         (opcode.isVectorMemory() && opcode.unit != ExecutionUnit::Scratch &&
          (opcode.memory == MemoryClass::Store || opcode.memory == MemoryClass::Atomic ||
           opcode.has(Trait::Invalidates)));
}

/// Whether a load counts as safe if it passes the scalar cache by, or follows its invalidation. That takes
/// waits and scopes too, which nothing checks.
enum class Bypasses : uint8_t { Trusted, Ignored };

/// For each scalar load that can run after such an instruction or the caller, one of those.
std::map<size_t, size_t> exposedLoads(const DescribedCode& code, bool isCalled, Bypasses bypasses) {
  const bool trusts = bypasses == Bypasses::Trusted;
  std::map<size_t, size_t> loads;
  std::vector<bool> isSeen(code.size() + 1);
  auto follow = [&](size_t cause, FunctionBlocks::Indices pending) {
    while (!pending.empty()) {
      const size_t index = pending.pop_back_val();
      if (index == code.size() || isSeen[index])
        continue;
      isSeen[index] = true;
      const Instruction& instruction = code.instruction(index);
      if (isScalarLoad(code[index]) &&
          !(trusts && (instruction.modifier("glc") || instruction.modifier("scope"))))
        loads.emplace(index, cause);
      if (!trusts || code[index].unit != ExecutionUnit::Smem || !code[index].has(Trait::Invalidates))
        pending.append(code.flow.after(index));
    }
  };
  for (size_t index = 0; index < code.size(); ++index)
    if (mayOutdate(code[index]))
      follow(index, code.flow.after(index));
  if (isCalled)
    follow(caller, {0});
  return loads;
}

bool isGlobal(const llvm::Value& pointer) {
  return llvm::AMDGPU::isFlatGlobalAddrSpace(pointer.getType()->getPointerAddressSpace());
}

/// Through a global or flat pointer, or through a buffer.
bool mayReachGlobal(const llvm::Type& type) {
  using namespace llvm::AMDGPUAS;
  return type.isPtrOrPtrVectorTy() &&
         !llvm::is_contained<unsigned>({LOCAL_ADDRESS, PRIVATE_ADDRESS, REGION_ADDRESS},
                                       type.getPointerAddressSpace());
}

/// By a store, an atomic or an intrinsic. One that takes no pointer may take a descriptor as words.
bool storesGlobally(const llvm::Instruction& instruction) {
  if (const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction)) {
    if (call->onlyReadsMemory() || call->onlyAccessesInaccessibleMemory() || call->isAssumeLikeIntrinsic())
      return false;
    const bool takesPointer = llvm::any_of(
        call->args(), [](const llvm::Use& argument) { return argument->getType()->isPtrOrPtrVectorTy(); });
    return llvm::any_of(call->args(), [&](const llvm::Use& argument) {
      const llvm::Type& type = *argument->getType();
      return takesPointer ? mayReachGlobal(type) && !call->onlyReadsMemory(argument.getOperandNo())
                          : type.isVectorTy() && type.isIntOrIntVectorTy(32);
    });
  }
  const std::optional<llvm::MemoryLocation> location = llvm::MemoryLocation::getOrNone(&instruction);
  return location && !llvm::isa<llvm::LoadInst>(instruction) && mayReachGlobal(*location->Ptr->getType()) &&
         !llvm::isa<llvm::UndefValue>(instruction.getOperand(0));
}

/// Whether a function, or any that it calls in turn, may store to global memory.
bool mayStore(const llvm::Function& root) {
  llvm::SmallSetVector<const llvm::Function*, 8> functions;
  functions.insert(&root);
  for (size_t next = 0; next < functions.size(); ++next) {
    if (functions[next]->isDeclaration())
      return true;
    for (const llvm::Instruction& instruction : llvm::instructions(*functions[next])) {
      const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      if (storesGlobally(instruction) || (call && call->isIndirectCall() && !call->onlyReadsMemory()))
        return true;
      if (call && call->getCalledFunction() && !call->getIntrinsicID() && !call->onlyReadsMemory())
        functions.insert(call->getCalledFunction());
    }
  }
  return false;
}

/// Whether an access can be known to reach a variable, to a compiler that sees through all it can.
bool mayResolveTo(const llvm::Instruction& access, llvm::StringRef variable) {
  const std::optional<llvm::MemoryLocation> location = llvm::MemoryLocation::getOrNone(&access);
  return !location || llvm::any_of(objectsOf(*location->Ptr), [&](const llvm::Value* object) {
    return llvm::isa<llvm::GlobalVariable>(object) ? object->getName() == variable
                                                   : !llvm::isa<llvm::Argument>(object);
  });
}

bool readsScalarBuffer(const llvm::CallBase& call) {
  return call.getCalledFunction()->getName().contains(".s.buffer.load");
}

/// A read in the source, and what may have changed its bytes. That is null for the caller.
struct Clobber {
  const llvm::Instruction* read;
  const llvm::Instruction* write;
  bool acquires = false; ///< It does not write there itself, but brings in the writes of others.
};

/// What the source's reads and writes of global memory say of a scalar load.
class SourceMemory {
public:
  SourceMemory(const llvm::Function& source, const MachineFunction& code)
      : function_(const_cast<llvm::Function&>(source)), libraries_(source.getParent()->getTargetTriple()),
        library_(libraries_), assumptions_(function_), dominators_(function_),
        basic_(source.getDataLayout(), source, library_, assumptions_, &dominators_), types_(false),
        aliases_(library_), symbols_(symbolsIn(code)), mayFold_(SourceSteps(source).mayFold),
        hasSwapLoops_(llvm::any_of(code.instructions, [](const Instruction& instruction) {
          return hasTrait(instruction, {Trait::CompareSwap});
        })) {
    aliases_.addAAResult(basic_);
    aliases_.addAAResult(types_);
    aliases_.addAAResult(scopes_);
    for (const llvm::Instruction& instruction : llvm::instructions(source))
      add(instruction);
  }

  /// One of the reads that an address can belong to, if every one of them may follow a write.
  std::optional<Clobber> clobberOf(const MachineAccess& load) {
    std::optional<Clobber> found;
    bool mayBeFresh = false;
    for (const auto& [read, origins] : reads_) {
      if (load.variable.empty() ? !mayComeFrom(load.origins, origins) : !mayResolveTo(*read, load.variable))
        continue;
      const std::optional<Clobber> clobber = clobberOf(*read);
      found = clobber ? clobber : found;
      mayBeFresh |= !clobber;
    }
    isUnsure_ |= found && mayBeFresh;
    return mayBeFresh ? std::nullopt : found;
  }

  /// Whether nothing can have written what one read finds.
  bool isFresh(const llvm::Instruction& read) {
    if (const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&read); call && readsScalarBuffer(*call))
      return true;
    return !clobberOf(read) && !isUnsure_;
  }

  /// Whether the source asks for scalar loads from buffers, which it thereby declares constant.
  bool readsScalarBuffers() const { return readsScalarBuffers_; }

  /// Whether a load was let pass that may be stale: a write may be in dead code, the load may be one of
  /// several reads, or time ran out.
  bool isUnsure() const { return isUnsure_; }

private:
  void add(const llvm::Instruction& instruction) {
    ++questionsLeft_;
    if (acquires(instruction))
      writes_.push_back({nullptr, &instruction, true});
    if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
      const unsigned space = load->getPointerAddressSpace();
      if (space != llvm::AMDGPUAS::LOCAL_ADDRESS && space != llvm::AMDGPUAS::PRIVATE_ADDRESS)
        reads_.emplace_back(load, originsOf(*load->getPointerOperand()));
    } else if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) {
      addCall(*call);
    } else if (storesGlobally(instruction)) {
      writes_.push_back({nullptr, &instruction});
      // A loop of compare-and-swap may start from any old value.
      if (hasSwapLoops_ && llvm::isa<llvm::AtomicRMWInst>(instruction))
        reads_.emplace_back(&instruction, originsOf(*instruction.getOperand(0)));
    }
  }

  /// A fence acquires through an earlier atomic. Those of a work-group go with its barriers, at which only
  /// the stores before them count.
  bool acquires(const llvm::Instruction& instruction) {
    if (!instruction.isAtomic() || llvm::isa<llvm::StoreInst>(instruction))
      return false;
    const bool isFence = llvm::isa<llvm::FenceInst>(instruction);
    if (!isFence && !isGlobal(*instruction.getOperand(0)))
      return false;
    if (!isFence)
      lastAtomicRead_ = &instruction;
    return llvm::isAcquireOrStronger(orderingOf(instruction)) &&
           scopeOf(instruction) > (isFence ? Scope::Group : Scope::Wave) && lastAtomicRead_ &&
           (!isFence || llvm::isPotentiallyReachable(lastAtomicRead_, &instruction, nullptr, &dominators_));
  }

  /// Inline assembly and an inlined callee may hold any load.
  void addCall(const llvm::CallBase& call) {
    const llvm::Function* callee = call.getCalledFunction();
    if (callee && callee->isIntrinsic())
      return addIntrinsic(call);
    if (!call.isIndirectCall() && !(callee && symbols_.contains(callee->getName()))) {
      reads_.emplace_back(&call, origin::untraced);
      return;
    }
    const auto [stores, isNew] = calleesThatStore_.try_emplace(callee, true);
    if (isNew && callee)
      stores->second = mayStore(*callee);
    if (stores->second)
      writes_.push_back({nullptr, &call});
  }

  /// Of AMDGPU's own intrinsics, only those for scalar buffer loads become scalar loads.
  void addIntrinsic(const llvm::CallBase& call) {
    if (storesGlobally(call))
      writes_.push_back({nullptr, &call});
    const llvm::Function& callee = *call.getCalledFunction();
    readsScalarBuffers_ |= readsScalarBuffer(call);
    if (callee.isTargetIntrinsic() || !call.mayReadFromMemory() || call.onlyAccessesInaccessibleMemory())
      return;
    for (const llvm::Use& argument : call.args())
      if (mayReachGlobal(*argument->getType()) && !call.onlyWritesMemory(argument.getOperandNo()))
        reads_.emplace_back(&call, originsOf(*argument));
  }

  /// The bytes that a load or a copy reads.
  static std::optional<llvm::MemoryLocation> readBy(const llvm::Instruction& read) {
    if (const auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(&read))
      return llvm::MemoryLocation::getForSource(copy);
    return llvm::isa<llvm::LoadInst>(read) ? llvm::MemoryLocation::getOrNone(&read) : std::nullopt;
  }

  std::optional<Clobber> clobberOf(const llvm::Instruction& read) {
    const auto [known, isNew] = clobbers_.try_emplace(&read);
    const std::optional<llvm::MemoryLocation> bytes = readBy(read);
    isUnsure_ |= !bytes && llvm::isa<llvm::CallBase>(read);
    if (!isNew || !bytes || readsConstant(read, *bytes->Ptr) || read.hasMetadata("amdgpu.noclobber"))
      return known->second;
    for (const auto& [unused, write, isAcquire] : writes_) {
      if (questionsLeft_ == 0) {
        isUnsure_ = true;
        return std::nullopt;
      }
      --questionsLeft_;
      if (write == &read || !llvm::isPotentiallyReachable(write, &read, nullptr, &dominators_) ||
          !(isAcquire ? isShared(*bytes->Ptr) : mayChange(*write, *bytes)))
        continue;
      if (!mayFold_ || dominators_.dominates(write, &read))
        return known->second = {&read, write, isAcquire};
      isUnsure_ = true;
    }
    if (llvm::isCallableCC(function_.getCallingConv()))
      known->second = {&read, nullptr};
    return known->second;
  }

  /// What `noalias` promises holds against other work-items too.
  static bool isShared(const llvm::Value& pointer) {
    return llvm::none_of(objectsOf(pointer), [](const llvm::Value* object) {
      const auto* argument = llvm::dyn_cast<llvm::Argument>(object);
      return argument && argument->hasNoAliasAttr();
    });
  }

  bool mayChange(const llvm::Instruction& write, const llvm::MemoryLocation& location) {
    if (llvm::isa<llvm::CallBase>(write))
      return llvm::isModSet(aliases_.getModRefInfo(&write, location));
    return !aliases_.isNoAlias(llvm::MemoryLocation::get(&write), location);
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
  llvm::StringSet<> symbols_;
  bool mayFold_;
  bool hasSwapLoops_;
  bool isUnsure_ = false;
  bool readsScalarBuffers_ = false;
  llvm::DenseMap<const llvm::Function*, bool> calleesThatStore_;
  std::vector<std::pair<const llvm::Instruction*, Origins>> reads_;
  std::vector<Clobber> writes_; ///< Each with no read yet.
  const llvm::Instruction* lastAtomicRead_ = nullptr;
  llvm::DenseMap<const llvm::Instruction*, std::optional<Clobber>> clobbers_;
  size_t questionsLeft_ = 256; ///< With one more for each instruction.
};

} // namespace

bool mayHaveStaleLoad(const MachineFunction& code, const llvm::Function& source) {
  bool isOutdated = llvm::isCallableCC(source.getCallingConv());
  bool hasLoaded = false;
  for (const Instruction& instruction : code.instructions) {
    const Opcode& opcode = opcodeOf(instruction.mnemonic);
    const bool mayGoBack = opcode.branching != Branching::None && opcode.branching != Branching::EndProgram;
    if (isOutdated && (isScalarLoad(opcode) || (hasLoaded && mayGoBack)))
      return true;
    hasLoaded |= isScalarLoad(opcode);
    isOutdated |= mayOutdate(opcode);
  }
  return false;
}

void checkScalarLoads(const DescribedCode& code, const llvm::Function& source, const Caches& caches,
                      StaticReport& report) {
  const std::map<size_t, size_t> loads =
      exposedLoads(code, llvm::isCallableCC(source.getCallingConv()), Bypasses::Trusted);
  if (loads.empty())
    return;
  const std::vector<MachineAccess> accesses = accessesOf(code, source, 0);
  std::optional<SourceMemory> memory;
  std::set<std::tuple<Origins, std::string, bool>> judged;
  for (const auto& [load, cause] : loads) {
    // The compiler has loads of its own, from the launch's pointers and from tables beside the code.
    const MachineAccess& access = accesses[load];
    const bool isCompilers =
        access.variable.empty()
            ? (access.origins & (origin::launchPointer | origin::programCounter | origin::scratch)) ||
                  !(access.origins & (origin::anyArgument | origin::loaded | origin::untraced))
            : !source.getParent()->getNamedGlobal(access.variable);
    const bool isFromBuffer = llvm::any_of(
        code[load].reads, [](const RegisterUse& use) { return use.role == OperandRole::Descriptor; });
    if (!access.isReached || isCompilers ||
        !judged.emplace(access.origins, access.variable, isFromBuffer).second)
      continue;
    if (access.variable.empty() && (access.origins & origin::untraced)) {
      report.assume("scalar-loads-unwritten");
      continue;
    }
    if (!memory)
      memory.emplace(source, code.function);
    if (isFromBuffer && memory->readsScalarBuffers())
      continue;
    const std::optional<Clobber> clobber = memory->clobberOf(access);
    if (memory->isUnsure())
      report.assume("scalar-loads-unwritten");
    if (!clobber)
      continue;
    const Place second = placeOf(code.instruction(load));
    report.faults.push_back(
        {.check = "memory-model",
         .rule = "scalar-load-after-store",
         .source = caches.source(),
         .message = cite(second) + " does " + quote(*clobber->read) +
                    " through the scalar cache, which does not see " +
                    (!clobber->write     ? "what the caller stored"
                     : clobber->acquires ? "what " + quote(*clobber->write) + " acquires"
                                         : "what " + quote(*clobber->write) + " may write there"),
         .fix = "a vector load",
         .first = cause == caller ? Place{"a store of the caller"} : placeOf(code.instruction(cause)),
         .second = second});
    return;
  }
}

std::string reviewScalarLoads(const DescribedCode& code, const llvm::Function& source,
                              const Counterparts& counterparts) {
  std::optional<SourceMemory> memory;
  for (const auto& [load, cause] :
       exposedLoads(code, llvm::isCallableCC(source.getCallingConv()), Bypasses::Ignored)) {
    const Instruction& instruction = code.instruction(load);
    const auto reads = counterparts.find(instruction.line);
    if (reads == counterparts.end() || instruction.isInline)
      continue;
    if (!memory)
      memory.emplace(source, code.function);
    for (const llvm::Instruction* read : reads->second)
      if (read->getFunction() != &source ? !mayReadConstant(read) : !memory->isFresh(*read))
        return "the scalar cache may hold old bytes for " + quote(*read);
  }
  return "";
}

} // namespace wavecheck::memory_model
