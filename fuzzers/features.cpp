#include "fuzzers/features.h"

#include "fuzzers/ir_text.h"
#include "semantics/isa/opcode.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Function.h>
#include <llvm/Support/xxhash.h>

#include <bit>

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

bool changesLanes(const Instruction& instruction) {
  const Opcode* opcode = findOpcode(instruction.mnemonic);
  return (opcode && opcode->has(Trait::WritesExec)) ||
         (writesFirstOperand(instruction) && instruction.operands[0].reg.file == RegisterFile::Exec);
}

/// Keeps the words, and of each whole number its size. Names of values and costs go.
std::string gistOf(StringRef remark) {
  std::string gist;
  for (const StringRef word : llvm::split(remark, ' ')) {
    if (unsigned number = 0; llvm::to_integer(word, number, 10))
      gist += std::to_string(std::bit_width(number) / 2);
    else if (llvm::all_of(word, llvm::isAlpha))
      gist += word;
  }
  return gist;
}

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
    llvm::SmallString<96> text(target_.globalISel ? "global-isel" : "");
    for (const StringRef part : parts)
      text.append({"|", part});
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

  /// What stands where lanes part and meet, which is where spills and copies go wrong.
  void addSurroundings(const MachineFunction& code) {
    const std::vector<Instruction>& all = code.instructions;
    for (size_t index = 1; index + 1 < all.size(); ++index)
      if (changesLanes(all[index])) {
        add({"before", all[index - 1].mnemonic, all[index].mnemonic});
        add({"after", all[index + 1].mnemonic, all[index].mnemonic});
      }
  }

  /// Each remark with the one before it says which passes worked on what another had left.
  void addRemarks(const std::vector<std::string>& remarks, const std::vector<std::string>& operations) {
    for (const auto& [index, remark] : llvm::enumerate(remarks)) {
      add({"remark", remark, std::to_string(static_cast<int>(target_.generation))});
      if (index > 0)
        add({"remarks", remarks[index - 1], remark});
      if (operations.size() == 1)
        add({"handled", operations[0], remark});
    }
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

Remarks takeRemarks(std::string& diagnostics) {
  Remarks remarks;
  std::string rest;
  // Only a change of size names its function. Other remarks and errors go to the next that does.
  std::vector<std::string> waiting;
  std::vector<StringRef> errors;
  for (StringRef line : llvm::split(diagnostics, '\n')) {
    if (!line.consume_front("remark: ")) {
      if (line.contains("error: ") && !line.contains("in function"))
        errors.push_back(line);
      else
        rest.append(line).append("\n");
      continue;
    }
    line.consume_front("<unknown>:0:0: ");
    const auto [pass, change] = line.split(": Function: ");
    if (change.empty() && !line.contains("count changed"))
      waiting.push_back(gistOf(line));
    if (change.empty())
      continue;
    waiting.push_back(pass.str() + (change.contains("Delta: -") ? " -" : " +"));
    const StringRef function = change.split(": ").first;
    for (const StringRef error : std::exchange(errors, {}))
      rest.append(error).append(" (in function: ").append(function).append(")\n");
    llvm::append_range(remarks[function.str()], std::exchange(waiting, {}));
  }
  diagnostics = rest + llvm::join(errors, "\n");
  return remarks;
}

std::vector<Feature> featuresOf(const llvm::Function& source, const Assembly& assembly,
                                const Remarks& remarks, const Target& target) {
  Collector collector(target);
  const std::vector<std::string> operations = operationsOf(source);
  for (const std::string& operation : operations)
    collector.add({"operation", operation});
  for (const llvm::Function* function : functionsOf(source)) {
    if (const auto found = remarks.find(function->getName()); found != remarks.end())
      collector.addRemarks(found->second, operations);
    const MachineFunction* code = assembly.find(function->getName());
    if (!code)
      continue;
    collector.addSurroundings(*code);
    for (const Instruction* instruction : workOf(*code)) {
      collector.addForm(*instruction);
      collector.addDependences(*instruction);
      if (operations.size() <= mostAttributableOperations)
        for (const std::string& operation : operations)
          collector.add({"selection", operation, instruction->mnemonic});
    }
  }
  return collector.take();
}

std::vector<std::string> mnemonicsOf(const llvm::Function& source, const Assembly& assembly) {
  std::vector<std::string> mnemonics;
  for (const llvm::Function* function : functionsOf(source))
    if (const MachineFunction* code = assembly.find(function->getName()))
      for (const Instruction* instruction : workOf(*code))
        mnemonics.push_back(instruction->mnemonic);
  llvm::sort(mnemonics);
  mnemonics.erase(llvm::unique(mnemonics), mnemonics.end());
  return mnemonics;
}

} // namespace wavecheck
