#include "semantics/isa/table.h"

#include "semantics/isa/description.h"
#include "semantics/isa/families.h"
#include "semantics/isa/opcode.h"
#include "support/errors.h"

#include <llvm/ADT/STLExtras.h>

namespace wavecheck {
namespace {

void apply(Wave& wave, const Instruction& instruction) {
  const Definition* definition = instructionTable().find(instruction.mnemonic, wave.target());
  if (!definition)
    throw Unsupported("instruction " + instruction.mnemonic);
  definition->meaning(wave, instruction);
}

/// Both halves read their sources before either writes, and each writes only its first operand.
void applyDual(Wave& wave, const Instruction& first, const Instruction& second) {
  if (!hasTrait(first, {Trait::DualHalf}) || !hasTrait(second, {Trait::DualHalf}) ||
      second.operands.empty() || wave.graph().waveSize() != 32)
    wave.malformed("only two v_dual instructions can be paired, and only in wave32");
  Wave other = wave;
  apply(wave, first);
  apply(other, second);
  const Register& destination = wave.registerOf(second.operands[0]);
  if (overlap(destination, first.operands[0].reg))
    wave.malformed("both halves write one register");
  wave.set(destination, other.get(destination));
}

} // namespace

const InstructionTable& instructionTable() {
  static const InstructionTable instance = [] {
    InstructionTable table;
    addScalarAlu(table);
    addModeRegister(table);
    addComparisons(table);
    addVectorInteger(table);
    addVectorFloat(table);
    addConversions(table);
    addTranscendentals(table);
    addPacked(table);
    addCdna5Alu(table);
    addSmallFloats(table);
    addMatrixInstructions(table);
    addWmmaInstructions(table);
    addControlInstructions(table);
    addBarrierInstructions(table);
    addCrossLaneInstructions(table);
    addIndexingInstructions(table);
    addScalarMemoryInstructions(table);
    addVectorMemoryInstructions(table);
    addLdsInstructions(table);
    const size_t beforeGraphics = table.definitions_.size();
    addGraphicsInstructions(table);
    addInterpolation(table);
    addRayInstructions(table);
    for (Definition& definition : llvm::drop_begin(table.definitions_, beforeGraphics))
      for (Spelling& spelling : definition.spellings)
        if (!spelling.droppedWith)
          spelling.droppedWith = "gfx1250-insts";
    addMessageInstructions(table);
    table.index();
    return table;
  }();
  return instance;
}

bool Spelling::existsOn(const Target& target) const {
  return target.generation >= first && target.generation <= last && (!feature || target.has(feature)) &&
         !(droppedWith && target.has(droppedWith));
}

Definition& Definition::only(Generation first, Generation last) { return since(first).until(last); }

Definition& Definition::since(Generation first) {
  spellings.back().first = first;
  return *this;
}

Definition& Definition::until(Generation last) {
  spellings.back().last = last;
  return *this;
}

Definition& Definition::needs(TargetFeature feature) {
  spellings.back().feature = feature;
  return *this;
}

Definition& Definition::droppedWith(TargetFeature feature) {
  spellings.back().droppedWith = feature;
  return *this;
}

Definition& Definition::also(std::string mnemonic) {
  spellings.push_back({std::move(mnemonic)});
  return *this;
}

Definition& Definition::alsoOnCdna5(std::string mnemonic) {
  return also(mnemonic.empty() ? spellings.back().mnemonic : std::move(mnemonic)).needs("gfx1250-insts");
}

Definition& Definition::renamed(Generation generation, std::string mnemonic) {
  return until(Generation(int(generation) - 1)).also(std::move(mnemonic)).since(generation);
}

Definition& InstructionTable::add(std::string mnemonic, Meaning meaning) {
  return definitions_.emplace_back(Definition{family_, {{std::move(mnemonic)}}, std::move(meaning)});
}

void InstructionTable::index() {
  for (const Definition& definition : definitions_)
    for (const Spelling& spelling : definition.spellings)
      byMnemonic_[spelling.mnemonic].emplace_back(&spelling, &definition);
}

const Definition* InstructionTable::find(std::string_view mnemonic, const Target& target) const {
  auto found = byMnemonic_.find(mnemonic);
  if (found == byMnemonic_.end())
    return nullptr;
  for (auto [spelling, definition] : found->second)
    if (spelling->existsOn(target))
      return definition;
  // The assembler still takes the names that GFX11 and GFX12 replaced.
  for (auto [spelling, definition] : found->second)
    if (spelling->last >= gfx10 && spelling->last < target.generation &&
        llvm::any_of(definition->spellings, [&](const Spelling& later) { return later.existsOn(target); }))
      return definition;
  return nullptr;
}

void execute(Wave& wave, const Instruction& instruction) {
  wave.setInstruction(&instruction);
  if (instruction.dual.empty())
    apply(wave, instruction);
  else
    applyDual(wave, instruction, instruction.dual.front());
  wave.setInstruction(nullptr);
}

void expectOperands(const Wave& wave, const Instruction& instruction, size_t count) {
  if (instruction.operands.size() != count)
    wave.malformed("expected " + std::to_string(count) + (count == 1 ? " operand" : " operands") + ", not " +
                   std::to_string(instruction.operands.size()));
}

void allowModifiers(const Instruction& instruction, llvm::ArrayRef<std::string_view> names) {
  for (const Modifier& modifier : instruction.modifiers)
    if (!llvm::is_contained(names, modifier.name))
      throw Unsupported("modifier " + modifier.name + " on " + instruction.mnemonic);
}

} // namespace wavecheck
