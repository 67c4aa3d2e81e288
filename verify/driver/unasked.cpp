#include "verify/driver/unasked.h"

#include "semantics/isa/caveats.h"
#include "semantics/isa/description.h"
#include "verify/driver/global_memory.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/AMDGPUAddrSpace.h>

namespace wavecheck {
namespace {

constexpr uint64_t lastUseHint = 3, cascadeBit = 4;

/// Whether it need not work across the PCIe bus. Before gfx942, a float atomic needs coarse-grained memory.
bool staysNear(const llvm::AtomicRMWInst& atomic, const Target& target) {
  // llc makes one on a buffer with the instruction of the same name.
  if (atomic.getMetadata("amdgpu.no.fine.grained.memory") ||
      atomic.getPointerAddressSpace() == llvm::AMDGPUAS::BUFFER_FAT_POINTER)
    return true;
  if (atomic.isFloatingPointOperation() && target.generation < Generation::Gfx12 &&
      !target.has("gfx940-insts"))
    return false;
  return atomic.getSyncScopeID() != llvm::SyncScope::System || atomic.getMetadata("amdgpu.no.remote.memory");
}

/// An intrinsic's cache policy is its last operand.
uint64_t temporalHintOf(const llvm::CallBase& call) {
  const auto* policy =
      call.arg_empty() ? nullptr : llvm::dyn_cast<llvm::ConstantInt>(*std::prev(call.arg_end()));
  return policy ? policy->getLimitedValue() & 7 : 0;
}

unsigned shaderKindOf(const llvm::Function& function) {
  switch (function.getCallingConv()) {
  case llvm::CallingConv::AMDGPU_PS: return 1;
  case llvm::CallingConv::AMDGPU_VS: return 2;
  case llvm::CallingConv::AMDGPU_GS: return 3;
  default: return 0;
  }
}

/// What a source gives the compiler leave to do.
struct Asked {
  bool lastUse = false;
  bool cascade = false;
  unsigned nearAtomics = 0;
  bool hasFarAtomic = false; ///< One must cross the PCIe bus, which lacks it.
  unsigned images = 0;
  unsigned formats = 0; ///< Accesses to buffers through one.

  void add(const llvm::Instruction& instruction, const Target& target) {
    using Atomic = llvm::AtomicRMWInst;
    lastUse |= instruction.getMetadata("amdgpu.last.use") != nullptr;
    if (const auto* atomic = llvm::dyn_cast<Atomic>(&instruction);
        atomic && mayBeGlobal(atomic->getPointerOperand()) &&
        !llvm::is_contained({Atomic::Add, Atomic::Xchg}, atomic->getOperation())) {
      nearAtomics += staysNear(*atomic, target);
      hasFarAtomic |= !staysNear(*atomic, target);
    }
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    if (!call || !(call->isInlineAsm() || llvm::isa<llvm::IntrinsicInst>(call)))
      return;
    // These choose their instruction and its cache policy themselves.
    const llvm::StringRef name = call->isInlineAsm() ? "" : call->getCalledFunction()->getName();
    lastUse |= call->isInlineAsm() ||
               ((name.contains(".load") || name.contains(".image.")) && temporalHintOf(*call) == lastUseHint);
    cascade |= call->isInlineAsm() || (name.contains(".atomic") && (temporalHintOf(*call) & cascadeBit) != 0);
    const bool crossesPcie = name.contains(".atomic.add") || name.contains("swap");
    nearAtomics += call->isInlineAsm() || (name.contains(".atomic") && !crossesPcie);
    formats += call->isInlineAsm() || name.contains(".tbuffer.") || name.contains(".format");
    images += call->isInlineAsm() || name.contains(".image.");
  }
};

/// The compiler marks the last reload of what it has spilled, whose address is the same in all lanes.
bool mayBeReload(const Instruction& instruction, const Target& target) {
  const Description description = describeInstruction(instruction, target);
  return description.unit == ExecutionUnit::Scratch &&
         llvm::none_of(description.reads, [](const RegisterUse& use) {
           return use.role == OperandRole::Address && use.reg.file == RegisterFile::Vgpr;
         });
}

} // namespace

std::string findUnasked(llvm::ArrayRef<const llvm::Function*> source,
                        llvm::ArrayRef<const MachineFunction*> code, const Target& target) {
  Asked asked;
  for (const llvm::Function* function : source)
    for (const llvm::Instruction& instruction : llvm::instructions(*function))
      asked.add(instruction, target);
  for (const MachineFunction* function : code) {
    unsigned images = 0, formats = 0, nearAtomics = 0;
    for (const auto [index, instruction] : llvm::enumerate(function->instructions)) {
      const Opcode& opcode = opcodeOf(instruction.mnemonic);
      const auto caveats = caveatsOf(instruction, target);
      if (!asked.lastUse && llvm::is_contained(caveats, "last-use") && !mayBeReload(instruction, target))
        return "a load that lets the cache drop its bytes, which the source does not ask for";
      if (const Modifier* hint = instruction.modifier("th")) {
        if (!asked.cascade && llvm::StringRef(hint->text).contains("CASCADE"))
          return "an atomic that may wait in a cache, which the source does not ask for";
        if (opcode.memory == MemoryClass::Prefetch && opcode.unit != ExecutionUnit::Smem)
          return "a prefetch that may fault, whose address is not compared";
      }
      // Before GFX8, llc makes every global atomic with a buffer instruction, whatever its scope.
      nearAtomics += (opcode.unit != ExecutionUnit::Buffer || target.generation >= Generation::Gfx8) &&
                     llvm::is_contained(caveats, "atomics-reach-memory");
      if (const std::optional<unsigned> kind = shaderKindOf(instruction, target);
          kind && function == code.front() && kind != shaderKindOf(*source.front()))
        return "an ordered count for another kind of shader";
      if (needsWaitAtOnce(instruction) &&
          (index + 1 == function->instructions.size() ||
           !hasTrait(function->instructions[index + 1], {Trait::CounterWait})))
        return "global wave sync with no wait straight after it";
      images += opcode.unit == ExecutionUnit::Image;
      formats += opcode.unit != ExecutionUnit::Image && convertsData(instruction);
    }
    if (images > asked.images)
      return "more image instructions than the source has";
    if (formats > asked.formats)
      return "more accesses through a format than the source has";
    // Where all may stay near, any number of copies is harmless.
    if (nearAtomics > asked.nearAtomics && (asked.nearAtomics == 0 || asked.hasFarAtomic))
      return "an atomic that the PCIe bus lacks, on memory that may be remote";
  }
  return "";
}

} // namespace wavecheck
