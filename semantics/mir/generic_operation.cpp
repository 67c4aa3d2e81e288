#include "semantics/mir/generic_operation.h"

#include "semantics/ir/function_rules.h"
#include "semantics/mir/memory_opcodes.h"
#include "semantics/mir/opcodes.h"
#include "support/errors.h"

#include <llvm/CodeGen/MachineInstr.h>
#include <llvm/IR/Intrinsics.h>

namespace wavecheck::ir {
namespace {

using llvm::MachineInstr;

Flags flagsOf(const MachineInstr& instruction) {
  const auto has = [&](MachineInstr::MIFlag flag) { return instruction.getFlag(flag); };
  return {.noUnsignedWrap = has(MachineInstr::NoUWrap),
          .noSignedWrap = has(MachineInstr::NoSWrap) || has(MachineInstr::NoUSWrap),
          .inBounds = has(MachineInstr::InBounds),
          .exact = has(MachineInstr::IsExact),
          .disjoint = has(MachineInstr::Disjoint),
          .nonNegative = has(MachineInstr::NonNeg),
          .sameSign = has(MachineInstr::SameSign),
          .noNaNs = has(MachineInstr::FmNoNans),
          .noInfinities = has(MachineInstr::FmNoInfs),
          .noSignedZeros = has(MachineInstr::FmNsz),
          .contract = has(MachineInstr::FmContract),
          .reassociate = has(MachineInstr::FmReassoc),
          .reciprocal = has(MachineInstr::FmArcp),
          .approximate = has(MachineInstr::FmAfn)};
}

/// MIR's types do not tell floats from integers, but the flags need to.
void markFloats(std::string_view opcode, Operation& operation) {
  const Flags& flags = operation.flags;
  const bool selectsFloats =
      opcode == "G_SELECT" && (flags.noNaNs || flags.noInfinities || flags.noSignedZeros);
  for (unsigned index = 0; index < floatOperandsOf(opcode); ++index)
    operation.operands.at(index).type.format = formatOf(operation.operands.at(index).type);
  if (givesFloat(opcode) || selectsFloats)
    for (size_t index = 0;
         index < operation.operands[selectsFloats].elements.size() && index < operation.results.size();
         ++index)
      operation.results[index].format = formatOf(operation.results[index]);
  if (floatOperandsOf(opcode) > 0)
    operation.flags = withImpliedFlags(flags, operation.context.rules);
}

/// Passes copy `nnan` and `ninf` to each step of an expansion, and justify a pointer's flags by the size of
/// objects that are unknown here.
void dropUncheckedFlags(std::string_view opcode, Operation& operation) {
  Flags& flags = operation.flags;
  const bool ofPointer =
      opcode == "G_PTR_ADD" && (flags.noUnsignedWrap || flags.noSignedWrap || flags.inBounds);
  if (ofPointer || flags.noNaNs || flags.noInfinities)
    operation.context.effects.assume("mir-flags");
  flags.noNaNs = flags.noInfinities = false;
  if (ofPointer)
    flags = {};
}

} // namespace

Elements computeGeneric(std::string_view opcode, const MachineInstr& instruction, MirSide side,
                        Operation& operation) {
  const auto settled = [&](std::string_view name, Elements results) {
    return side == MirSide::Checked ? withQuietNaNs(name, std::move(results), operation) : results;
  };
  operation.flags = flagsOf(instruction);
  if (opcode.starts_with("G_INTRINSIC") &&
      instruction.getOperand(instruction.getNumExplicitDefs()).isIntrinsicID()) {
    const std::string_view name = llvm::Intrinsic::getBaseName(
        instruction.getOperand(instruction.getNumExplicitDefs()).getIntrinsicID());
    if (name == "llvm.amdgcn.s.setreg")
      throw Unsupported("change of MODE in MIR");
    if (name.ends_with("wwm") || name.ends_with("wqm") || name.find(".interp.inreg.") != name.npos ||
        name.ends_with(".rtz.f16"))
      throw Unsupported("whole-wave or whole-quad mode in MIR");
    if (side == MirSide::Checked)
      dropUncheckedFlags(opcode, operation);
    if (instruction.getNumExplicitDefs() == 2 && name.find(".buffer.load") != name.npos)
      return ir::perform(std::string(name) + "(tfe)", operation);
    const std::optional<Elements> mask = controlFlowIntrinsic(name, operation);
    return mask ? *mask : settled(name, OperationTable::instance()[name](operation));
  }
  if (std::optional<Elements> loaded = accessMemory(opcode, instruction, operation))
    return std::move(*loaded);
  if (!genericOpcodes().entries().contains(opcode))
    throw Unsupported("MIR opcode " + std::string(opcode));
  markFloats(opcode, operation);
  if (side == MirSide::Checked)
    dropUncheckedFlags(opcode, operation);
  return settled(opcode, genericOpcodes()[opcode](operation));
}

} // namespace wavecheck::ir
