#pragma once

#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/CodeGen/MachineRegisterInfo.h>
#include <llvm/CodeGen/RegisterBank.h>

namespace wavecheck::ir {

/// Whether a generic register is a condition that target instructions hold as a bit for each lane.
inline bool isLaneMask(const llvm::MachineFunction& function, llvm::Register reg) {
  const llvm::MachineRegisterInfo& registers = function.getRegInfo();
  if (!reg.isVirtual() || registers.getType(reg) != llvm::LLT::scalar(1))
    return false;
  if (const llvm::RegisterBank* bank = registers.getRegBankOrNull(reg))
    return llvm::StringRef(bank->getName()) == "VCC";
  // The backend takes a truncated value in a scalar class for a scalar condition.
  const llvm::MachineInstr* definition = registers.getVRegDef(reg);
  return registers.getRegClassOrNull(reg) &&
         (!definition || definition->getOpcode() != llvm::TargetOpcode::G_TRUNC);
}

} // namespace wavecheck::ir
