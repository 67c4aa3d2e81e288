#pragma once

#include "codegen/read/assembly.h"

#include <llvm/CodeGen/MachineFunction.h>

// The backend's own tables are in private headers, so its registers and opcodes are known by their names.
namespace wavecheck {

llvm::StringRef opcodeName(const llvm::MachineInstr& instruction);

/// The register of a name such as `VGPR0_VGPR1`, `VGPR2_HI16` or `VCC`. SCC and MODE are none.
std::optional<Register> registerNamed(llvm::StringRef name);
std::optional<Register> registerOf(const llvm::MachineFunction& function, llvm::MCRegister physical);
/// MIR's name for one word, as in `vgpr3` or `vcc_lo`, or nothing for a word that generic MIR cannot name.
std::string mirNameOf(const Register& word);
/// LLVM's number for a name, or no register.
llvm::MCRegister physicalNamed(const llvm::MachineFunction& function, llvm::StringRef name);

/// Where a register's value lives.
struct RegisterShape {
  RegisterFile file = RegisterFile::Sgpr; ///< Sgpr for all that is scalar.
  unsigned width = 32;
  /// A `vreg_1`: a lane mask, of which a copy writes only the active lanes' bits.
  bool isLaneBits = false;

  bool isVector() const { return file != RegisterFile::Sgpr; }
  unsigned words() const { return (width + 31) / 32; }
};

/// Of a physical register, or of a virtual one that has a class. Throws Unsupported.
RegisterShape shapeOf(const llvm::MachineFunction& function, llvm::Register reg, unsigned waveSize);

/// Calls `visit` with each instruction, those in bundles too.
template <class Visit>
void forEachInstruction(const llvm::MachineFunction& function, Visit visit) {
  for (const llvm::MachineBasicBlock& block : function)
    for (const llvm::MachineInstr& instruction : block.instrs())
      if (!instruction.isDebugInstr() && !instruction.isBundle())
        visit(instruction);
}

template <class Visit>
void forEachOperand(const llvm::MachineFunction& function, Visit visit) {
  forEachInstruction(function, [&](const llvm::MachineInstr& instruction) {
    llvm::for_each(instruction.operands(), visit);
  });
}

} // namespace wavecheck
