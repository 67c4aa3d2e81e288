// Moves whose registers are chosen at run time, through M0.

#include "semantics/isa/indexing.h"

#include "semantics/isa/families.h"
#include "semantics/isa/table.h"
#include "support/errors.h"

namespace wavecheck {
namespace {

constexpr unsigned indexingBit = 27; ///< In MODE.
constexpr int longestVector = 32;

/// The registers that an index from `base` may reach, with their indices. These are the declared ones within
/// a vector's length either way: the compiler folds constant offsets into the base.
std::vector<std::pair<int, Register>> reachable(const Wave& wave, const Register& base) {
  wave.effects().assume("index-reach");
  std::vector<std::pair<int, Register>> found;
  for (int index = -std::min(longestVector, int(base.index)); index < longestVector; ++index) {
    const Register reg{base.file, base.index + index, base.count};
    if (index % int(base.count) == 0 && wave.isDeclared(reg))
      found.emplace_back(index, reg);
  }
  return found;
}

Term readIndexed(const Wave& wave, const Operand& operand, Term index) {
  const Register& base = wave.registerOf(operand);
  Term value = wave.graph().junk(32 * base.count, isVector(base) ? Scope::Lane : Scope::Wave);
  for (const auto& [number, reg] : reachable(wave, base))
    value = ite(eq(index, number), wave.read(reg), value);
  return value;
}

void writeIndexed(Wave& wave, const Operand& operand, Term index, Term value) {
  if (value.width() != 32 * wave.registerOf(operand).count)
    wave.malformed("the operands differ in width");
  Term escapes = wave.guard();
  for (const auto& [number, reg] : reachable(wave, operand.reg)) {
    wave.write(reg, ite(eq(index, number), value, wave.read(reg)));
    escapes = escapes & ne(index, number);
  }
  if (index.isConstant())
    wave.effects().unmodelledIf(escapes, "indexed move to a register that the code does not name");
  else
    wave.effects().indexEscapesIf(escapes);
}

void move(Wave& wave, const Instruction& instruction, Term sourceIndex, Term destinationIndex) {
  allowModifiers(instruction, {});
  expectOperands(wave, instruction, 2);
  const Operand& source = instruction.operands[1];
  const OperandType type = instruction.mnemonic.ends_with("b64") ? OperandType::B64 : OperandType::B32;
  Term value = sourceIndex ? readIndexed(wave, source, sourceIndex) : wave.read(source, type);
  if (destinationIndex)
    writeIndexed(wave, instruction.operands[0], destinationIndex, value);
  else
    wave.write(instruction.operands[0], value);
}

Meaning relativeMove(bool indexesSource, bool indexesDestination) {
  return [=](Wave& wave, const Instruction& instruction) {
    move(wave, instruction, indexesSource ? wave.m0() : Term(), indexesDestination ? wave.m0() : Term());
  };
}

/// M0 takes the index in bits 7:0, and in 15:12 which operands it applies to.
void startIndexing(Wave& wave, const Instruction& instruction) {
  allowModifiers(instruction, {});
  expectOperands(wave, instruction, 2);
  const Operand& targets = instruction.operands[1];
  uint64_t mask = targets.integer;
  for (const std::string& name : targets.arguments)
    mask |= name == "SRC0" ? 1 : name == "SRC1" ? 2 : name == "SRC2" ? 4 : 8;
  Term m0 = insert(wave.m0(), 0, trunc(wave.read(instruction.operands[0]), 8));
  wave.set({RegisterFile::M0}, insert(m0, 12, wave.graph().constant(4, mask)));
  wave.setMode(insert(wave.mode(), indexingBit, wave.graph().boolean(true)));
}

void stopIndexing(Wave& wave, const Instruction& instruction) {
  allowModifiers(instruction, {});
  expectOperands(wave, instruction, 0);
  wave.setMode(insert(wave.mode(), indexingBit, wave.graph().boolean(false)));
}

} // namespace

bool isIndexingVgprs(const Wave& wave) { return (wave.mode().node().knownOnes >> indexingBit & 1) != 0; }

void executeIndexed(Wave& wave, const Instruction& instruction) {
  Term targets = extract(wave.m0(), 12, 4);
  if (instruction.mnemonic != "v_mov_b32" || !targets.isConstant())
    throw Unsupported("indexed instruction " + instruction.mnemonic);
  wave.setInstruction(&instruction);
  expectOperands(wave, instruction, 2);
  const Operand& source = instruction.operands[1];
  const bool indexesSource =
      targets.value()[0] && source.kind == Operand::Kind::Register && isVector(source.reg);
  // LLVM subtracts from a register's number with a negative index, so the eight bits must wrap around.
  Term index = sext(trunc(wave.m0(), 8), 32);
  move(wave, instruction, indexesSource ? index : Term(), targets.value()[3] ? index : Term());
  wave.setInstruction(nullptr);
}

void addIndexingInstructions(InstructionTable& table) {
  table.beginFamily("Indexed registers");
  for (const char* width : {"b32", "b64"}) {
    table.add(std::string("s_movrels_") + width, relativeMove(true, false));
    table.add(std::string("s_movreld_") + width, relativeMove(false, true));
  }
  table.add("v_movrels_b32", relativeMove(true, false));
  table.add("v_movreld_b32", relativeMove(false, true));
  table.add("v_movrelsd_b32", relativeMove(true, true));
  table.add("s_set_gpr_idx_on", startIndexing).only(gfx8, gfx9);
  table.add("s_set_gpr_idx_off", stopIndexing).only(gfx8, gfx9);
}

} // namespace wavecheck
