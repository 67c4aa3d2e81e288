#include "fuzzers/features.h"

#include "fuzzers/ir_text.h"
#include "semantics/isa/opcode.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Function.h>
#include <llvm/Support/xxhash.h>

namespace wavecheck {
namespace {

using llvm::StringRef;

/// In a function with more kinds of operation, there is no telling which one an instruction came from.
constexpr size_t mostAttributableOperations = 2;

bool isBookkeeping(const Instruction& instruction) {
  using enum Trait;
  return hasTrait(instruction, {CounterWait, DependencyWait, EventWait, DelayHint, Nop, Clause}) ||
         llvm::is_contained({Branching::SetPc, Branching::EndProgram}, branchingOf(instruction));
}

std::vector<const Instruction*> workOf(const MachineFunction& code) {
  std::vector<const Instruction*> work;
  for (const Instruction& instruction : code.instructions) {
    if (!isBookkeeping(instruction))
      work.push_back(&instruction);
    for (const Instruction& second : instruction.dual)
      work.push_back(&second);
  }
  return work;
}

bool writesFirstOperand(const Instruction& instruction) {
  const Opcode* opcode = findOpcode(instruction.mnemonic);
  return !instruction.operands.empty() && instruction.operands[0].kind == Operand::Kind::Register && opcode &&
         opcode->memory != MemoryClass::Store && !opcode->has(Trait::NoResult);
}

/// Moves stand between all kinds of instruction by accident of register allocation.
bool isMove(const Instruction& instruction) { return hasTrait(instruction, {Trait::Move}); }

std::string formOf(const Operand& operand) {
  std::string form;
  if (operand.kind == Operand::Kind::Register)
    form = operand.reg.half == RegisterHalf::High   ? "high"
           : operand.reg.file == RegisterFile::Vgpr ? "v"
                                                    : "s";
  else if (operand.kind == Operand::Kind::Integer)
    form = operand.integer >= -16 && operand.integer <= 64 ? "inline" : "literal";
  else if (operand.kind == Operand::Kind::Float)
    form = "float";
  return form + (operand.neg ? " neg" : "") + (operand.abs ? " abs" : "") + (operand.sext ? " sext" : "");
}

class Collector {
public:
  explicit Collector(const Target& target) : target_(target) {}

  void add(std::initializer_list<StringRef> parts) {
    const std::string text = llvm::join(parts, "|") + (target_.globalISel ? "|global-isel" : "");
    features_.push_back(llvm::xxh3_64bits(text) % featureSlots);
  }

  void addForm(const Instruction& instruction) {
    add({"generation", instruction.mnemonic, std::to_string(static_cast<int>(target_.generation))});
    for (const auto& [index, operand] : llvm::enumerate(instruction.operands))
      add({"operand", instruction.mnemonic, std::to_string(index), formOf(operand)});
    for (const Modifier& modifier : instruction.modifiers)
      add({"modifier", instruction.mnemonic, modifier.name,
           StringRef(modifier.name).starts_with("offset") ? "" : modifier.text});
  }

  void addDependences(const Instruction& instruction) {
    const bool writes = writesFirstOperand(instruction);
    for (const Operand& operand : llvm::drop_begin(instruction.operands, writes))
      for (unsigned word = 0; operand.kind == Operand::Kind::Register && word < operand.reg.count; ++word) {
        const Instruction* writer = writers_[{operand.reg.file, operand.reg.index + word}];
        if (writer && !isMove(*writer) && !isMove(instruction))
          add({"pair", writer->mnemonic, instruction.mnemonic});
      }
    for (unsigned word = 0; writes && word < instruction.operands[0].reg.count; ++word)
      writers_[{instruction.operands[0].reg.file, instruction.operands[0].reg.index + word}] = &instruction;
  }

  std::vector<Feature> take() {
    llvm::sort(features_);
    features_.erase(llvm::unique(features_), features_.end());
    return std::move(features_);
  }

private:
  const Target& target_;
  std::vector<Feature> features_;
  std::map<std::pair<RegisterFile, unsigned>, const Instruction*> writers_;
};

} // namespace

std::vector<Feature> featuresOf(const llvm::Function& source, const MachineFunction& code,
                                const Target& target) {
  Collector collector(target);
  const std::vector<std::string> operations = operationsOf(source);
  for (const std::string& operation : operations)
    collector.add({"operation", operation});
  for (const Instruction* instruction : workOf(code)) {
    collector.addForm(*instruction);
    collector.addDependences(*instruction);
    if (operations.size() <= mostAttributableOperations)
      for (const std::string& operation : operations)
        collector.add({"selection", operation, instruction->mnemonic});
  }
  return collector.take();
}

std::vector<std::string> mnemonicsOf(const MachineFunction& code) {
  std::vector<std::string> mnemonics;
  for (const Instruction* instruction : workOf(code))
    mnemonics.push_back(instruction->mnemonic);
  llvm::sort(mnemonics);
  mnemonics.erase(llvm::unique(mnemonics), mnemonics.end());
  return mnemonics;
}

} // namespace wavecheck
