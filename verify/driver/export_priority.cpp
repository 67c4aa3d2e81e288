#include "verify/driver/export_priority.h"

#include "semantics/isa/opcode.h"

#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>

namespace wavecheck {
namespace {

constexpr int64_t normalPriority = 2;

bool namesPriority(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  const auto* text = call ? llvm::dyn_cast<llvm::InlineAsm>(call->getCalledOperand()) : nullptr;
  return text ? text->getAsmString().contains_insensitive("setprio")
              : call && call->getIntrinsicID() == llvm::Intrinsic::amdgcn_s_setprio;
}

bool setsPriority(const Instruction& instruction) { return hasTrait(instruction, {Trait::SetsPriority}); }
bool exports(const Instruction& instruction) {
  return opcodeOf(instruction.mnemonic).unit == ExecutionUnit::Export;
}
bool calls(const Instruction& instruction) {
  return opcodeOf(instruction.mnemonic).branching == Branching::Call;
}

bool raisesPriorityFirst(const MachineFunction& code) {
  const auto first = llvm::find_if(code.instructions, [](const Instruction& instruction) {
    return setsPriority(instruction) || exports(instruction) ||
           opcodeOf(instruction.mnemonic).branching != Branching::None;
  });
  return first != code.instructions.end() && setsPriority(*first) && first->operands.size() == 1 &&
         first->operands[0].integer == normalPriority;
}

} // namespace

bool hasPlainPriorities(llvm::ArrayRef<const llvm::Function*> source,
                        llvm::ArrayRef<const MachineFunction*> code, const Target& target) {
  if (!target.has("required-export-priority"))
    return true;
  const auto has = [&](bool (*holds)(const Instruction&)) {
    return llvm::any_of(code,
                        [&](const MachineFunction* each) { return llvm::any_of(each->instructions, holds); });
  };
  if (llvm::any_of(source, [](const llvm::Function* each) {
        return llvm::any_of(llvm::instructions(*each), namesPriority);
      }))
    return false;
  // Compute shaders and kernels need none.
  if (const auto convention = source.front()->getCallingConv();
      convention == llvm::CallingConv::AMDGPU_KERNEL || convention == llvm::CallingConv::AMDGPU_CS)
    return !has(setsPriority);
  if (!has(exports))
    return has(calls) || !has(setsPriority);
  return llvm::isCallableCC(source.front()->getCallingConv()) || raisesPriorityFirst(*code.front());
}

} // namespace wavecheck
