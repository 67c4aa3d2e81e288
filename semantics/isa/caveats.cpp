#include "semantics/isa/caveats.h"

#include "semantics/isa/opcode.h"
#include "semantics/state/fixed_function.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace wavecheck {
namespace {

using llvm::StringRef;

int64_t offsetOf(const Instruction& instruction) {
  int64_t offset = 0;
  for (const Modifier& modifier : instruction.modifiers)
    if (modifier.name.starts_with("offset") && !modifier.values.empty())
      offset |= modifier.values.front();
  return offset;
}

bool isFaultyOnGfx6(const Instruction& instruction, const Opcode& opcode) {
  const StringRef name = instruction.mnemonic;
  return name.starts_with("v_div_scale") || name.starts_with("v_frexp") || name == "v_fract_f64" ||
         (opcode.unit == ExecutionUnit::Lds && opcode.memory != MemoryClass::None &&
          offsetOf(instruction) != 0);
}

bool mayAddScratchAddressWrongly(const Instruction& instruction, const Target& target) {
  const auto isRegister = [](const Operand& operand) { return operand.kind == Operand::Kind::Register; };
  const bool addsTwoRegisters = llvm::count_if(instruction.operands, isRegister) == 3;
  if (target.generation == Generation::Gfx11 && addsTwoRegisters)
    return true;
  const int64_t offset = offsetOf(instruction);
  return offset < 0 && (target.has("negative-scratch-offset-bug") ||
                        (offset % 4 != 0 && target.has("negative-unaligned-scratch-offset-bug")));
}

/// The bus has only these three atomics.
bool crossesPcie(StringRef name, const Opcode& opcode) {
  return name.contains("swap") || (name.contains("_atomic_add") && !opcode.has(Trait::FloatAtomic));
}

} // namespace

llvm::SmallVector<std::string_view, 2> caveatsOf(const Instruction& instruction, const Target& target) {
  const Opcode& opcode = opcodeOf(instruction.mnemonic);
  llvm::SmallVector<std::string_view, 2> ids;
  if (target.generation == Generation::Gfx6 && isFaultyOnGfx6(instruction, opcode))
    ids.push_back("gfx6-faults");
  if (opcode.unit == ExecutionUnit::Scratch && mayAddScratchAddressWrongly(instruction, target))
    ids.push_back("address-faults");
  if (opcode.unit == ExecutionUnit::Flat && opcode.bytes > 4 && target.has("lds-misaligned-bug") &&
      !target.has("cumode"))
    ids.push_back("address-faults");
  if (opcode.memory == MemoryClass::Atomic && opcode.isVectorMemory() &&
      opcode.unit != ExecutionUnit::Image && !crossesPcie(instruction.mnemonic, opcode))
    ids.push_back("atomics-reach-memory");
  if (opcode.has(Trait::EventWait))
    ids.push_back("hints-unchecked");
  if (const Modifier* hint = instruction.modifier("th"); hint && hint->text == "TH_LOAD_LU")
    ids.push_back("last-use");
  if (StringRef name = instruction.mnemonic; name.consume_front("image_") && takesGradientsFromQuad(name))
    ids.push_back("helper-lanes");
  if (opcode.unit == ExecutionUnit::Export ||
      (opcode.memory == MemoryClass::Store &&
       (opcode.unit == ExecutionUnit::Image || StringRef(instruction.mnemonic).contains("_format"))))
    ids.push_back("unit-order");
  if (mayEnableTraps(instruction))
    ids.push_back("exceptions-unchecked");
  return ids;
}

bool convertsData(const Instruction& instruction) {
  const StringRef name = instruction.mnemonic;
  return name.starts_with("image_") || (name.contains("buffer_") && name.contains("_format"));
}

bool needsWaitAtOnce(const Instruction& instruction) { return instruction.mnemonic.starts_with("ds_gws_"); }

std::optional<unsigned> shaderKindOf(const Instruction& instruction, const Target& target) {
  if (instruction.mnemonic != "ds_ordered_count" || target.generation >= Generation::Gfx11)
    return std::nullopt;
  return offsetOf(instruction) >> 10 & 3;
}

bool mayEnableTraps(const Instruction& instruction) {
  constexpr unsigned firstBit = 11, lastBit = 20;
  if (!hasTrait(instruction, {Trait::SetRegister}) || instruction.operands.empty())
    return false;
  const Operand& field = instruction.operands[0];
  unsigned id = field.integer & 63, offset = field.integer >> 6 & 31, width = (field.integer >> 11 & 31) + 1;
  if (!field.arguments.empty()) {
    if (StringRef(field.arguments[0]).getAsInteger(0, id))
      id = field.arguments[0].ends_with("_MODE") ? 1 : 0;
    width = 32;
    if (field.arguments.size() == 3) {
      llvm::to_integer(field.arguments[1], offset);
      llvm::to_integer(field.arguments[2], width);
    }
  }
  return id == 1 && offset <= lastBit && offset + width > firstBit;
}

const char* truncatedField(const Instruction& instruction, const Target& target) {
  const unsigned offsetBits = target.generation >= Generation::Gfx12 ? 23 : 12;
  if (opcodeOf(instruction.mnemonic).unit == ExecutionUnit::Buffer &&
      uint64_t(offsetOf(instruction)) >> offsetBits != 0)
    return "its offset does not fit its field";
  return nullptr;
}

} // namespace wavecheck
