#pragma once

#include "codegen/target/llvm_setup.h"
#include "codegen/target/target.h"

#include <llvm-c/Target.h>
#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCCodeEmitter.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCDisassembler/MCDisassembler.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstPrinter.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCRegisterInfo.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/MCTargetOptions.h>
#include <llvm/MC/TargetRegistry.h>

#include <map>

namespace wavecheck {

/// An instance of every instruction that LLVM knows for one processor.
class LlvmInstructions {
public:
  LlvmInstructions(const std::string& processor, const std::string& features)
      : subtarget_(target_.createMCSubtargetInfo(triple_, processor, features)) {
    LLVMInitializeAMDGPUDisassembler();
    context_.setDiagnosticHandler([](auto&&...) {});
    if (!processor.starts_with("gfx6") && !processor.starts_with("gfx7"))
      disassembler_.reset(target_.createMCDisassembler(*subtarget_, context_));
  }

  /// Encodes each opcode whose name holds one of `families`. What the disassembler makes of those bytes is
  /// an instruction of this processor, with operands that it can have. GFX6 and GFX7 have no disassembler.
  std::map<unsigned, llvm::MCInst> all(llvm::ArrayRef<llvm::StringRef> families) {
    std::map<unsigned, llvm::MCInst> found;
    for (unsigned opcode = 0; opcode < opcodes_->getNumOpcodes(); ++opcode) {
      auto inFamily = [name = opcodes_->getName(opcode)](llvm::StringRef family) {
        return name.contains(family);
      };
      if (opcodes_->get(opcode).isPseudo() || llvm::none_of(families, inFamily) ||
          (inFamily("gfx1250") && !subtarget_->getCPU().contains("gfx1250")) || inFamily("pad_s_nop"))
        continue;
      // The lowest bit of a cache policy makes an atomic return.
      const llvm::MCInstrDesc& descriptor = opcodes_->get(opcode);
      const bool returns = descriptor.mayStore() && descriptor.getNumDefs() > 0;
      if (!disassembler_) {
        found.emplace(opcode, instanceOf(opcode, returns));
        continue;
      }
      for (int64_t number : {returns, !returns})
        if (std::optional<llvm::MCInst> decoded = roundTrip(instanceOf(opcode, number)))
          found.emplace(decoded->getOpcode(), *decoded);
    }
    return found;
  }

  const llvm::MCInstrDesc& descriptorOf(const llvm::MCInst& instruction) const {
    return opcodes_->get(instruction.getOpcode());
  }

  std::string textOf(const llvm::MCInst& instruction) const {
    std::string text;
    llvm::raw_string_ostream out(text);
    printer_->printInst(&instruction, 0, "", *subtarget_, out);
    return text;
  }

  /// Such as `VGPR0_VGPR1` or `EXEC`.
  llvm::StringRef nameOf(llvm::MCRegister reg) const { return registers_->getName(reg); }

private:
  /// Each operand gets registers of its own, unless it is tied to another.
  llvm::MCInst instanceOf(unsigned opcode, int64_t number) {
    const llvm::MCInstrDesc& descriptor = opcodes_->get(opcode);
    llvm::MCInst instruction;
    instruction.setOpcode(opcode);
    for (auto [index, operand] : llvm::enumerate(descriptor.operands())) {
      const int tied = descriptor.getOperandConstraint(index, llvm::MCOI::TIED_TO);
      const int registerClass =
          opcodes_->getOpRegClassID(operand, subtarget_->getHwMode(llvm::MCSubtargetInfo::HwMode_RegInfo));
      instruction.addOperand(tied >= 0 ? instruction.getOperand(tied)
                             : registerClass < 0
                                 ? llvm::MCOperand::createImm(number)
                                 : llvm::MCOperand::createReg(freeRegister(registerClass, instruction)));
    }
    return instruction;
  }

  llvm::MCRegister freeRegister(int registerClass, const llvm::MCInst& instruction) {
    auto [entry, isNew] = numbered_.try_emplace(registerClass);
    const llvm::MCRegisterClass& members = registers_->getRegClass(registerClass);
    if (isNew)
      llvm::copy_if(members, std::back_inserter(entry->second), [&](llvm::MCPhysReg reg) {
        return nameOf(reg).substr(1).starts_with("GPR") && !nameOf(reg).contains("HI16");
      });
    for (llvm::MCPhysReg reg : entry->second)
      if (llvm::none_of(instruction, [&](const llvm::MCOperand& operand) {
            return operand.isReg() && registers_->regsOverlap(operand.getReg(), reg);
          }))
        return reg;
    return members.getRegister(0);
  }

  std::optional<llvm::MCInst> roundTrip(const llvm::MCInst& instruction) const {
    llvm::SmallVector<char, 32> bytes;
    llvm::SmallVector<llvm::MCFixup> fixups;
    emitter_->encodeInstruction(instruction, bytes, fixups, *subtarget_);
    llvm::MCInst decoded;
    uint64_t size = 0;
    const llvm::ArrayRef data(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
    if (disassembler_->getInstruction(decoded, size, data, 0, llvm::nulls()) != llvm::MCDisassembler::Success)
      return std::nullopt;
    return decoded;
  }

  llvm::Triple triple_{"amdgcn-amd-amdhsa"};
  const llvm::Target& target_ = findLlvmTarget(triple_);
  std::unique_ptr<llvm::MCRegisterInfo> registers_{target_.createMCRegInfo(triple_)};
  std::unique_ptr<llvm::MCAsmInfo> syntax_{target_.createMCAsmInfo(*registers_, triple_, {})};
  std::unique_ptr<llvm::MCInstrInfo> opcodes_{target_.createMCInstrInfo()};
  std::unique_ptr<llvm::MCSubtargetInfo> subtarget_;
  llvm::MCContext context_{triple_, syntax_.get(), registers_.get(), subtarget_.get()};
  std::unique_ptr<llvm::MCInstPrinter> printer_{
      target_.createMCInstPrinter(triple_, 0, *syntax_, *opcodes_, *registers_)};
  std::unique_ptr<llvm::MCCodeEmitter> emitter_{target_.createMCCodeEmitter(*opcodes_, context_)};
  std::unique_ptr<llvm::MCDisassembler> disassembler_;
  std::map<int, std::vector<llvm::MCPhysReg>> numbered_;
};

} // namespace wavecheck
