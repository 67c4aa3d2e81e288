#include "verify/driver/unasked.h"

#include "semantics/isa/caveats.h"
#include "semantics/isa/description.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/IntrinsicInst.h>

namespace wavecheck {
namespace {

/// What a source gives the compiler leave to do.
struct Asked {
  bool lastUse = false;
  bool nearAtomics = false; ///< Some atomic need not work across the PCIe bus.
  unsigned images = 0;

  void add(const llvm::Instruction& instruction) {
    lastUse |= instruction.getMetadata("amdgpu.last.use") != nullptr;
    if (const auto* atomic = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction))
      nearAtomics |= atomic->getSyncScopeID() != llvm::SyncScope::System ||
                     atomic->getMetadata("amdgpu.no.remote.memory") ||
                     atomic->getMetadata("amdgpu.no.fine.grained.memory");
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    if (!call || !(call->isInlineAsm() || llvm::isa<llvm::IntrinsicInst>(call)))
      return;
    // These choose their instruction and its cache policy themselves.
    const llvm::StringRef name = call->isInlineAsm() ? "" : call->getCalledFunction()->getName();
    lastUse |= call->isInlineAsm() || name.contains(".load") || name.contains(".image.");
    nearAtomics |= call->isInlineAsm() || name.contains(".atomic");
    images += call->isInlineAsm() || name.contains(".image.");
  }
};

/// Whether a load from an image, or through a format, has a store of that kind before or after it.
bool mixesUnitAccesses(const MachineFunction& code, const Target& target) {
  bool reads = false, writes = false;
  for (const Instruction& instruction : code.instructions)
    if (convertsData(instruction)) {
      const Description description = describeInstruction(instruction, target);
      reads |= description.memory == MemoryClass::Load;
      writes |= description.memory == MemoryClass::Store || description.memory == MemoryClass::Atomic;
    }
  return reads && writes;
}

} // namespace

std::string findUnasked(llvm::ArrayRef<const llvm::Function*> source,
                        llvm::ArrayRef<const MachineFunction*> code, const Target& target) {
  Asked asked;
  for (const llvm::Function* function : source)
    for (const llvm::Instruction& instruction : llvm::instructions(*function))
      asked.add(instruction);
  for (const MachineFunction* function : code) {
    unsigned images = 0;
    for (const auto [index, instruction] : llvm::enumerate(function->instructions)) {
      const Opcode& opcode = opcodeOf(instruction.mnemonic);
      const auto caveats = caveatsOf(instruction, target);
      // The compiler marks the last reload of what it has spilled.
      if (!asked.lastUse && opcode.unit != ExecutionUnit::Scratch && llvm::is_contained(caveats, "last-use"))
        return "a load that lets the cache drop its bytes, which the source does not ask for";
      if (!asked.nearAtomics && opcode.unit != ExecutionUnit::Buffer &&
          llvm::is_contained(caveats, "atomics-reach-memory"))
        return "an atomic that the PCIe bus lacks, on memory that may be remote";
      if (needsWaitAtOnce(instruction) &&
          (index + 1 == function->instructions.size() ||
           !hasTrait(function->instructions[index + 1], {Trait::CounterWait})))
        return "global wave sync with no wait straight after it";
      images += opcode.unit == ExecutionUnit::Image;
    }
    if (images > asked.images)
      return "more image instructions than the source has";
    if (mixesUnitAccesses(*function, target))
      return "a load from an image or through a format may be on the wrong side of a store";
  }
  return "";
}

} // namespace wavecheck
