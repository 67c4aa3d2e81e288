#include "codegen/read/vgpr_banks.h"
#include "codegen/target/cdna5.h"
#include "semantics/isa/families.h"
#include "semantics/isa/table.h"
#include "semantics/state/cluster.h"
#include "support/errors.h"

#include <llvm/ADT/StringSwitch.h>

namespace wavecheck {
namespace {

enum class HardwareRegister {
  Mode = 1,
  TrapStatus = 3,
  MemoryBases = 15,
  FlatScratchLow = 20,
  FlatScratchHigh = 21,
  ClusterState = 28
};

/// Bits of MODE that switch on register indexing or skip vector instructions, before GFX10.
constexpr int64_t executionControls = 3 << 27;

struct RegisterField {
  HardwareRegister id = HardwareRegister::Mode;
  unsigned offset = 0;
  unsigned width = 32;
};

[[noreturn]] void refuse(const std::string& name) { throw Unsupported("hardware register " + name); }

HardwareRegister registerNamed(llvm::StringRef name) {
  unsigned id = 0;
  if (!name.getAsInteger(0, id))
    return HardwareRegister(id);
  auto known = llvm::StringSwitch<std::optional<HardwareRegister>>(name)
                   .Cases({"HW_REG_MODE", "HW_REG_WAVE_MODE"}, HardwareRegister::Mode)
                   .Case("HW_REG_TRAPSTS", HardwareRegister::TrapStatus)
                   .Case("HW_REG_SH_MEM_BASES", HardwareRegister::MemoryBases)
                   .Case("HW_REG_FLAT_SCR_LO", HardwareRegister::FlatScratchLow)
                   .Case("HW_REG_FLAT_SCR_HI", HardwareRegister::FlatScratchHigh)
                   .Case("HW_REG_IB_STS2", HardwareRegister::ClusterState)
                   .Default(std::nullopt);
  if (!known)
    refuse(name.str());
  return *known;
}

RegisterField fieldOf(const Wave& wave, const Operand& operand) {
  RegisterField field;
  const std::vector<std::string>& arguments = operand.arguments;
  if (operand.kind == Operand::Kind::Integer) {
    auto bits = unsigned(operand.integer);
    field = {HardwareRegister(bits & 63), bits >> 6 & 31, (bits >> 11 & 31) + 1};
  } else if (operand.name == "hwreg" && (arguments.size() == 1 || arguments.size() == 3)) {
    field.id = registerNamed(llvm::StringRef(arguments[0]).trim());
    if (arguments.size() == 3 && (llvm::StringRef(arguments[1]).trim().getAsInteger(0, field.offset) ||
                                  llvm::StringRef(arguments[2]).trim().getAsInteger(0, field.width)))
      wave.malformed("hwreg takes an offset and a width as numbers");
  } else {
    wave.malformed("expected hwreg(register) or hwreg(register, offset, width)");
  }
  if (field.offset > 31 || field.width == 0 || field.width > 32)
    wave.malformed("hwreg names bits outside the register");
  field.width = std::min(field.width, 32 - field.offset);
  return field;
}

Register flatScratchWord(const Wave& wave, HardwareRegister id) {
  if (wave.generation() < gfx10 || isCdna5(wave.target()) ||
      (id != HardwareRegister::FlatScratchLow && id != HardwareRegister::FlatScratchHigh))
    refuse(std::to_string(int(id)));
  return {RegisterFile::FlatScratch, id == HardwareRegister::FlatScratchHigh ? 1U : 0U};
}

Term contents(const Wave& wave, HardwareRegister id) {
  const Launch& launch = wave.launch();
  if (id == HardwareRegister::Mode)
    return wave.mode();
  const bool hasBases = wave.generation() >= gfx9 && wave.generation() <= gfx11;
  if (id == HardwareRegister::MemoryBases && hasBases && launch.sharedAperture && launch.privateAperture) {
    Term unaligned = ne(trunc(launch.sharedAperture | launch.privateAperture, 16), 0);
    wave.effects().unmodelledIf(wave.guard() & unaligned, "an aperture that SH_MEM_BASES cannot hold");
    return concat(extract(launch.sharedAperture, 16, 16), extract(launch.privateAperture, 16, 16));
  }
  return wave.get(flatScratchWord(wave, id));
}

/// Whether it is the bit by which global wave sync asks for a request again. It is taken to stay clear.
bool isMemoryViolation(const Wave& wave, const RegisterField& field) {
  if (field.id != HardwareRegister::TrapStatus || field.offset != 8 || field.width != 1 ||
      wave.generation() >= gfx12)
    return false;
  wave.effects().assume("gws-accepted");
  return true;
}

/// CDNA 5 guide, 3.4.9. The other fields of this register are not modelled.
Term clusterField(const Wave& wave, const RegisterField& field) {
  if (field.width != 4 || (field.offset != 6 && field.offset != 21))
    refuse("HW_REG_IB_STS2");
  const Cluster cluster(wave.graph());
  return field.offset == 6 ? cluster.number : cluster.flatPlace;
}

/// What gfx1250's MODE becomes, if `plain` is what it would on another processor. The VGPRs have been
/// numbered already, so the banks may change only where that was foreseen.
Term withBanks(const Wave& wave, const Instruction& instruction, const RegisterField& field, Term plain) {
  constexpr unsigned replayBit = 25;
  // It says how the hardware retries an access, and entry points set it.
  if (field.offset == replayBit && field.width == 1) {
    wave.effects().unmodelledIf(wave.guard() & ~bit(plain, replayBit),
                                "s_setreg that clears MODE's replay bit");
    plain = wave.mode();
  }
  const Term old = extract(wave.mode(), firstBankBit, 8);
  const Term changes = ne(extract(plain, firstBankBit, 8), old);
  const Term banks = instruction.mnemonic == "s_setreg_imm32_b32"
                         ? extract(wave.read(instruction.operands[1]), firstBankBit, 8)
                         : old;
  wave.effects().unmodelledIf(wave.guard() & (instruction.modifier(banksFollowed)
                                                  ? changes & ne(extract(plain, firstBankBit, 8), 0)
                                                  : changes | ne(banks, old)),
                              "s_setreg that picks banks of VGPRs");
  if (banks != old)
    wave.effects().assume("setreg-sets-banks");
  return insert(plain, firstBankBit, banks);
}

void selectBanks(Wave& wave, const Instruction& instruction) {
  expectOperands(wave, instruction, 1);
  allowModifiers(instruction, {banksFollowed});
  wave.setMode(insert(wave.mode(), firstBankBit,
                      wave.graph().constant(8, banksSetBy(instruction.operands[0].integer))));
}

void getRegister(Wave& wave, const Instruction& instruction) {
  expectOperands(wave, instruction, 2);
  allowModifiers(instruction, {});
  RegisterField field = fieldOf(wave, instruction.operands[1]);
  if (isMemoryViolation(wave, field))
    return wave.write(instruction.operands[0], wave.graph().constant(32, 0));
  if (field.id == HardwareRegister::ClusterState && isCdna5(wave.target()))
    return wave.write(instruction.operands[0], zext(clusterField(wave, field), 32));
  wave.write(instruction.operands[0], zext(extract(contents(wave, field.id), field.offset, field.width), 32));
}

void setRegister(Wave& wave, const Instruction& instruction) {
  expectOperands(wave, instruction, 2);
  allowModifiers(instruction, {banksFollowed});
  RegisterField field = fieldOf(wave, instruction.operands[0]);
  if (bit(wave.read(instruction.operands[1]), 0).isZero() && isMemoryViolation(wave, field))
    return;
  Term value =
      insert(contents(wave, field.id), field.offset, trunc(wave.read(instruction.operands[1]), field.width));
  if (field.id != HardwareRegister::Mode)
    return wave.set(flatScratchWord(wave, field.id), value);
  if (wave.generation() < gfx10 && field.offset + field.width > 27)
    wave.effects().unmodelledIf(wave.guard() & ne(value & executionControls, 0),
                                "VSKIP or indexing set in MODE");
  wave.setMode(isCdna5(wave.target()) ? withBanks(wave, instruction, field, value) : value);
}

Meaning setModeNibble(unsigned offset) {
  return [offset](Wave& wave, const Instruction& instruction) {
    expectOperands(wave, instruction, 1);
    allowModifiers(instruction, {});
    if (instruction.operands[0].kind != Operand::Kind::Integer)
      wave.malformed("expected a number");
    wave.setMode(insert(wave.mode(), offset, wave.graph().constant(4, instruction.operands[0].integer)));
  };
}

} // namespace

void addModeRegister(InstructionTable& table) {
  table.beginFamily("Hardware registers");
  table.add("s_getreg_b32", getRegister);
  table.add("s_setreg_b32", setRegister);
  table.add("s_setreg_imm32_b32", setRegister);
  table.add("s_set_vgpr_msb", selectBanks).needs("gfx1250-insts");
  table.add("s_round_mode", setModeNibble(0)).since(gfx10);
  table.add("s_denorm_mode", setModeNibble(4)).since(gfx10);
}

} // namespace wavecheck
