#include "codegen/mir/mir_registers.h"

#include "support/errors.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/CodeGen/MachineRegisterInfo.h>
#include <llvm/CodeGen/TargetInstrInfo.h>

namespace wavecheck {

using llvm::StringRef;

StringRef opcodeName(const llvm::MachineInstr& instruction) {
  return instruction.getMF()->getSubtarget().getInstrInfo()->getName(instruction.getOpcode());
}

std::optional<Register> registerNamed(StringRef name) {
  using enum RegisterFile;
  const RegisterHalf half = name.consume_back("_LO16")   ? RegisterHalf::Low
                            : name.consume_back("_HI16") ? RegisterHalf::High
                                                         : RegisterHalf::Whole;
  for (auto [prefix, file] :
       {std::pair("VCC", Vcc), std::pair("EXEC", Exec), std::pair("FLAT_SCR", FlatScratch)})
    if (StringRef rest = name; rest.consume_front(prefix) && llvm::is_contained({"", "_LO", "_HI"}, rest))
      return Register{file, rest == "_HI", rest.empty() ? 2U : 1U, half};
  if (name == "M0")
    return Register{M0, 0, 1, half};
  if (name.starts_with("SGPR_NULL"))
    return Register{Null, 0, name.ends_with("64") ? 2U : 1U};
  for (auto [prefix, file] :
       {std::pair("SGPR", Sgpr), std::pair("VGPR", Vgpr), std::pair("AGPR", Agpr), std::pair("TTMP", Ttmp)}) {
    StringRef first = name.split('_').first;
    if (unsigned index = 0; first.consume_front(prefix) && llvm::to_integer(first, index))
      return Register{file, index, unsigned(name.count(prefix)), half};
  }
  return std::nullopt;
}

std::optional<Register> registerOf(const llvm::MachineFunction& function, llvm::MCRegister physical) {
  return registerNamed(function.getSubtarget().getRegisterInfo()->getName(physical));
}

std::string mirNameOf(const Register& word) {
  switch (word.file) {
  case RegisterFile::Sgpr: return "sgpr" + std::to_string(word.index);
  case RegisterFile::Vgpr: return "vgpr" + std::to_string(word.index);
  case RegisterFile::Agpr: return "agpr" + std::to_string(word.index);
  case RegisterFile::Ttmp: return "ttmp" + std::to_string(word.index);
  case RegisterFile::Vcc: return word.index == 0 ? "vcc_lo" : "vcc_hi";
  case RegisterFile::M0: return "m0";
  default: return {};
  }
}

llvm::MCRegister physicalNamed(const llvm::MachineFunction& function, StringRef name) {
  // All processors share one numbering.
  static const llvm::StringMap<unsigned> numbers = [&] {
    const llvm::TargetRegisterInfo& registers = *function.getSubtarget().getRegisterInfo();
    llvm::StringMap<unsigned> all;
    for (unsigned number = 1; number < registers.getNumRegs(); ++number)
      all[registers.getName(number)] = number;
    return all;
  }();
  return numbers.lookup(name);
}

RegisterShape shapeOf(const llvm::MachineFunction& function, llvm::Register reg, unsigned waveSize) {
  const llvm::TargetRegisterInfo& registers = *function.getSubtarget().getRegisterInfo();
  if (reg.isPhysical()) {
    const StringRef name = registers.getName(reg);
    if (const std::optional<Register> named = registerNamed(name)) {
      const bool isVector = named->file == RegisterFile::Vgpr || named->file == RegisterFile::Agpr;
      return {isVector ? named->file : RegisterFile::Sgpr,
              named->half == RegisterHalf::Whole ? 32 * named->count : 16};
    }
    if (name == "SCC")
      return {.width = 1};
    if (name == "PRIVATE_RSRC_REG")
      return {.width = 128};
    if (name.starts_with("SRC_SHARED_") || name.starts_with("SRC_PRIVATE_"))
      return {.width = name.ends_with("_LO") ? 32U : 64U};
    if (name == "SP_REG" || name == "FP_REG")
      return {};
    throw Unsupported("register $" + name.lower() + " in MIR");
  }
  const llvm::TargetRegisterClass* members = function.getRegInfo().getRegClassOrNull(reg);
  if (!members)
    throw Unsupported("generic register among target instructions");
  const StringRef name = registers.getRegClassName(members);
  if (const unsigned width = registers.getRegSizeInBits(*members); width > 1)
    return {name.starts_with("AReg") || name.starts_with("AGPR") ? RegisterFile::Agpr
            : name.starts_with("V") || name.starts_with("AV")    ? RegisterFile::Vgpr
                                                                 : RegisterFile::Sgpr,
            width};
  return {.width = waveSize, .isLaneBits = name == "VReg_1"};
}

} // namespace wavecheck
