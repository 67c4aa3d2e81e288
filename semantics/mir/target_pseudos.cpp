#include "semantics/mir/target_pseudos.h"

#include "semantics/term/floats.h"
#include "support/errors.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/CodeGen/TargetRegisterInfo.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>

// What the backend's pseudo-instructions mean. None of it comes from the passes that expand them, so those
// can be checked too.

namespace wavecheck {
namespace {

using llvm::MachineInstr;
using Pseudo = const MachineInstr&;

unsigned resultWidth(Pseudo pseudo, const MirValues& values) {
  return values.shapeOf(pseudo.getOperand(0)).width;
}

Term source(Pseudo pseudo, const MirValues& values, unsigned index) {
  return values.read(pseudo.getOperand(index), resultWidth(pseudo, values));
}

Term mask(Pseudo pseudo, const MirValues& values, unsigned index) {
  const unsigned waveSize = values.wave().graph().waveSize();
  const Term bits = values.get(pseudo.getOperand(index), waveSize);
  if (bits.width() != waveSize || bits.perLane())
    throw Unsupported(opcodeName(pseudo).str() + " on what is no lane mask");
  return bits;
}

Term give(Pseudo pseudo, MirValues& values, Term result) {
  values.define(pseudo.getOperand(0), result);
  return {};
}

Term nothing(Pseudo /*pseudo*/, MirValues& /*values*/) { return {}; }

Term move(Pseudo pseudo, MirValues& values) { return give(pseudo, values, source(pseudo, values, 1)); }

Term moveInEveryLane(Pseudo pseudo, MirValues& values) {
  values.copy(pseudo.getOperand(0), values.get(pseudo.getOperand(1), 32),
              values.wave().graph().boolean(true));
  return {};
}

Term forget(Pseudo pseudo, MirValues& values) {
  for (const llvm::MachineOperand& result : pseudo.all_defs())
    values.forget(result.isUndef() ? MirPlace(result.getReg()) : MirPlace(result));
  return {};
}

Term sequence(Pseudo pseudo, MirValues& values) {
  const llvm::Register whole = pseudo.getOperand(0).getReg();
  std::vector<std::pair<MirPlace, Term>> parts;
  for (unsigned index = 1; index + 1 < pseudo.getNumExplicitOperands(); index += 2)
    parts.emplace_back(MirPlace(whole, pseudo.getOperand(index + 1).getImm()), source(pseudo, values, index));
  values.forget(whole);
  for (const auto& [place, value] : parts)
    values.copy(place, value);
  return {};
}

Term insertPart(Pseudo pseudo, MirValues& values) {
  const Term part = source(pseudo, values, 2);
  move(pseudo, values);
  values.copy({pseudo.getOperand(0).getReg(), unsigned(pseudo.getOperand(3).getImm())}, part);
  return {};
}

Term extractPart(Pseudo pseudo, MirValues& values) {
  const llvm::MachineOperand& whole = pseudo.getOperand(1);
  const unsigned part = pseudo.getMF()->getSubtarget().getRegisterInfo()->composeSubRegIndices(
      whole.getSubReg(), pseudo.getOperand(2).getImm());
  return give(pseudo, values, values.get(MirPlace(whole.getReg(), part)));
}

template <bool Subtracts>
Term wideSum(Pseudo pseudo, MirValues& values) {
  const Term a = source(pseudo, values, 1), b = source(pseudo, values, 2);
  return give(pseudo, values, Subtracts ? a - b : a + b);
}

Term wideSelect(Pseudo pseudo, MirValues& values) {
  return give(pseudo, values,
              ite(laneBit(mask(pseudo, values, 3)), source(pseudo, values, 2), source(pseudo, values, 1)));
}

/// The last operand is a rounding field of MODE, which si-mode-register sets for the conversion.
template <Format From, Format To>
Term narrowInDirection(Pseudo pseudo, MirValues& values) {
  constexpr std::array directions{Rounding::NearestEven, Rounding::Up, Rounding::Down, Rounding::TowardZero};
  if (!extract(values.wave().mode(), 4, 4).isOnes())
    throw Unsupported(opcodeName(pseudo).str() + " where denormals may be flushed");
  const Float result = convert({values.read(pseudo.getOperand(1), widthOf(From)), From}, To,
                               {directions.at(pseudo.getOperand(2).getImm() & 3)});
  return give(pseudo, values, withNaN(result, result.bits).bits);
}

Term spill(Pseudo pseudo, MirValues& values) {
  const llvm::MachineOperand& reg = pseudo.getOperand(0);
  const MirPlace slot(llvm::Register::index2StackSlot(pseudo.getOperand(1).getIndex()));
  Wave& wave = values.wave();
  const Term lanes = opcodeName(pseudo).contains("_WWM_") ? wave.graph().boolean(true) : wave.active();
  if (!reg.isDef())
    values.copy(slot, given(lanes, values.get(reg, 32)), lanes);
  else
    values.copy(reg, given(lanes, values.get(slot)), lanes);
  return {};
}

/// Leaves on the lanes of the condition, and gives the others.
Term startIf(Pseudo pseudo, MirValues& values) {
  Wave& wave = values.wave();
  const Term entering = wave.exec() & mask(pseudo, values, 1);
  give(pseudo, values, entering ^ wave.exec());
  wave.setExec(entering);
  return eq(entering, 0);
}

/// Swaps the lanes that took the first branch for those that did not.
Term startElse(Pseudo pseudo, MirValues& values) {
  Wave& wave = values.wave();
  const Term waiting = mask(pseudo, values, 1);
  give(pseudo, values, wave.exec() & ~waiting);
  wave.setExec(waiting);
  return eq(waiting, 0);
}

Term endIf(Pseudo pseudo, MirValues& values) {
  values.wave().setExec(values.wave().exec() | mask(pseudo, values, 0));
  return {};
}

Term leaveLoop(Pseudo pseudo, MirValues& values) {
  return give(pseudo, values, (values.wave().exec() & mask(pseudo, values, 1)) | mask(pseudo, values, 2));
}

Term repeatLoop(Pseudo pseudo, MirValues& values) {
  values.wave().setExec(values.wave().exec() & ~mask(pseudo, values, 0));
  return ne(values.wave().exec(), 0);
}

Term enterWholeWave(Pseudo pseudo, MirValues& values) {
  give(pseudo, values, values.wave().exec());
  values.wave().setExec(values.wave().exec().like(-1));
  return {};
}

const llvm::StringMap<PseudoMeaning>& meanings() {
  static const llvm::StringMap<PseudoMeaning> table = {
      {"COPY", move},
      {"V_MOV_B64_PSEUDO", move},
      {"S_MOV_B64_IMM_PSEUDO", move},
      {"AV_MOV_B32_IMM_PSEUDO", move},
      {"AV_MOV_B64_IMM_PSEUDO", move},
      {"S_INVERSE_BALLOT_U32", move},
      {"S_INVERSE_BALLOT_U64", move},
      {"SI_PC_ADD_REL_OFFSET", move},
      {"EXIT_STRICT_WWM", move},
      {"ENTER_STRICT_WWM", enterWholeWave},
      {"WWM_COPY", moveInEveryLane},
      {"IMPLICIT_DEF", forget},
      {"KILL", nothing},
      {"REG_SEQUENCE", sequence},
      {"INSERT_SUBREG", insertPart},
      {"EXTRACT_SUBREG", extractPart},
      {"S_ADD_U64_PSEUDO", wideSum<false>},
      {"S_SUB_U64_PSEUDO", wideSum<true>},
      {"V_ADD_U64_PSEUDO", wideSum<false>},
      {"V_SUB_U64_PSEUDO", wideSum<true>},
      {"V_CNDMASK_B64_PSEUDO", wideSelect},
      {"FPTRUNC_ROUND_F16_F32_PSEUDO", narrowInDirection<Format::Single, Format::Half>},
      {"FPTRUNC_ROUND_F32_F64_PSEUDO", narrowInDirection<Format::Double, Format::Single>},
      {"ATOMIC_FENCE", nothing},
      {"S_WAITCNT_lds_direct", nothing},
      {"SI_IF", startIf},
      {"SI_ELSE", startElse},
      {"SI_END_CF", endIf},
      {"SI_IF_BREAK", leaveLoop},
      {"SI_LOOP", repeatLoop},
      {"SI_WATERFALL_LOOP", [](Pseudo, MirValues& values) { return ne(values.wave().exec(), 0); }},
      {"S_BRANCH", [](Pseudo, MirValues& values) { return values.wave().graph().boolean(true); }},
      {"S_CBRANCH_SCC0", [](Pseudo, MirValues& values) { return ~values.wave().scc(); }},
      {"S_CBRANCH_SCC1", [](Pseudo, MirValues& values) { return values.wave().scc(); }},
      {"S_CBRANCH_VCCZ", [](Pseudo, MirValues& values) { return eq(values.wave().vcc(), 0); }},
      {"S_CBRANCH_VCCNZ", [](Pseudo, MirValues& values) { return ne(values.wave().vcc(), 0); }},
      {"S_CBRANCH_EXECZ", [](Pseudo, MirValues& values) { return eq(values.wave().exec(), 0); }},
      {"S_CBRANCH_EXECNZ", [](Pseudo, MirValues& values) { return ne(values.wave().exec(), 0); }},
  };
  return table;
}

} // namespace

PseudoMeaning meaningOfPseudo(const MachineInstr& instruction) {
  if (const PseudoMeaning meaning = meanings().lookup(opcodeName(instruction)))
    return meaning;
  return isSpill(instruction) ? spill : instruction.isMetaInstruction() ? nothing : nullptr;
}

bool rejoinsLanes(const MachineInstr& instruction) {
  return opcodeName(instruction) == "SI_END_CF" || opcodeName(instruction) == "SI_ELSE";
}

const llvm::MachineOperand& rejoinedLanes(const MachineInstr& instruction) {
  return instruction.getOperand(instruction.getNumExplicitDefs());
}

} // namespace wavecheck
