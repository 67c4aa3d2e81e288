#include "codegen/read/vgpr_banks.h"

#include "codegen/read/assembly_statements.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

namespace wavecheck {
namespace {

using llvm::StringRef;

/// In the order of their bits in MODE.
enum Field : uint8_t { Result, First, Second, Third, NoField };
using Fields = llvm::SmallVector<Field, 5>;

bool containsAny(StringRef name, std::initializer_list<StringRef> parts) {
  return llvm::any_of(parts, [&](StringRef part) { return name.contains(part); });
}

Fields fieldsOfAlu(StringRef name, size_t operands) {
  if (name.starts_with("v_wmma_ld_scale"))
    return {};
  if (name.starts_with("v_cmp") && operands == 2)
    return {First, Second};
  if (containsAny(name, {"_co_", "_div_scale_"}) && operands > 3)
    return {Result, NoField, First, Second, Third};
  return {Result, First, Second, Third};
}

/// The field that holds each of an instruction's operands, as far as they have one.
Fields fieldsOf(const Instruction& instruction) {
  const StringRef name = instruction.mnemonic;
  if (name.starts_with("v_"))
    return fieldsOfAlu(name, instruction.operands.size());
  if (name.contains("buffer_"))
    return {Result, First};
  if (name.contains("_store_addtid"))
    return {Second};
  const Modifier* hint = instruction.modifier("th");
  const bool returns =
      containsAny(name, {"_load", "_read", "_rtn", "permute", "_swizzle", "_append", "_consume"}) ||
      (hint && name.contains("_atomic") &&
       (hint->values.empty() ? StringRef(hint->text).contains("RETURN") : hint->values[0] & 1));
  return returns ? Fields{Result, First, Second, Third} : Fields{First, Second, Third};
}

struct Banks {
  uint8_t bits = 0;
  uint8_t disputed = 0; ///< The bits on which paths disagree.
};

bool selectsBanks(const Instruction& instruction) { return instruction.mnemonic == "s_set_vgpr_msb"; }

bool setsModeToConstant(const Instruction& instruction) {
  if (instruction.mnemonic != "s_setreg_imm32_b32" || instruction.operands.size() != 2)
    return false;
  const Operand& field = instruction.operands[0];
  if (field.arguments.empty())
    return (field.integer & 63) == 1;
  return llvm::is_contained({"HW_REG_MODE", "HW_REG_WAVE_MODE", "1"}, StringRef(field.arguments[0]).trim());
}

/// Whatever field s_setreg_imm32_b32 names in MODE, it takes the banks from their place in its constant.
std::optional<uint8_t> banksWrittenBy(const Instruction& instruction) {
  if (instruction.operands.empty() || instruction.operands.back().kind != Operand::Kind::Integer)
    return std::nullopt;
  const int64_t number = instruction.operands.back().integer;
  if (selectsBanks(instruction))
    return banksSetBy(number);
  return setsModeToConstant(instruction) ? std::optional<uint8_t>(number >> firstBankBit) : std::nullopt;
}

/// The labels that an instruction names count as its targets, which covers long branches too: no bank is
/// set between their parts.
std::vector<std::optional<Banks>> banksBeforeEach(const MachineFunction& function) {
  std::vector<std::optional<Banks>> before(function.instructions.size() + 1);
  std::vector<size_t> pending;
  const auto reach = [&](size_t index, Banks banks) {
    std::optional<Banks>& known = before[index];
    if (known) {
      banks.disputed |= known->disputed | (known->bits ^ banks.bits);
      if (banks.disputed == known->disputed)
        return;
    }
    known = banks;
    pending.push_back(index);
  };
  for (reach(0, {}); !pending.empty();) {
    const size_t index = pending.back();
    pending.pop_back();
    if (index == function.instructions.size())
      continue;
    const Instruction& instruction = function.instructions[index];
    const std::optional<uint8_t> written = banksWrittenBy(instruction);
    const Banks after = written ? Banks{*written} : *before[index];
    for (const Operand& operand : instruction.operands)
      if (const auto label = function.labels.find(operand.name); label != function.labels.end())
        reach(label->second, after);
    if (statements::fallsThrough(instruction))
      reach(index + 1, after);
  }
  return before;
}

/// False if a bank is not known.
bool applyBanks(Instruction& instruction, Banks banks) {
  constexpr unsigned bankSize = 256;
  const Fields fields = fieldsOf(instruction);
  for (auto [operand, field] : llvm::zip(instruction.operands, fields)) {
    if (operand.kind != Operand::Kind::Register || operand.reg.file != RegisterFile::Vgpr)
      continue;
    operand.reg.index += bankSize * (banks.bits >> 2 * field & 3);
    if ((banks.disputed >> 2 * field & 3) != 0 || operand.reg.index + operand.reg.count > 4 * bankSize)
      return false;
  }
  return llvm::all_of(instruction.dual, [&](Instruction& half) { return applyBanks(half, banks); });
}

/// A long branch's target is given the banks of its addition.
bool setsBanksInLongBranch(const MachineFunction& function) {
  bool isInside = false;
  for (const Instruction& instruction : function.instructions) {
    if (isInside && banksWrittenBy(instruction))
      return true;
    isInside |= !instruction.operands.empty() && !instruction.operands.back().base.empty();
    isInside &= statements::fallsThrough(instruction);
  }
  return false;
}

} // namespace

void resolveVgprBanks(MachineFunction& function, std::string_view processor) {
  if (processor != "gfx1250" && llvm::none_of(function.instructions, selectsBanks))
    return;
  const std::vector<std::optional<Banks>> before = banksBeforeEach(function);
  bool isKnown = !setsBanksInLongBranch(function);
  for (auto [instruction, banks] : llvm::zip(function.instructions, before)) {
    if (banks && (banks->bits | banks->disputed) != 0)
      isKnown &= applyBanks(instruction, *banks);
    if (banksWrittenBy(instruction))
      instruction.modifiers.push_back({.name = std::string(banksFollowed)});
    else if (selectsBanks(instruction))
      isKnown = false;
  }
  if (!isKnown && !function.unreadable)
    function.unreadable = "a VGPR whose bank is not the same on every path";
}

} // namespace wavecheck
