#pragma once

#include "semantics/isa/blocks.h"
#include "semantics/isa/description.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <array>
#include <random>
#include <utility>

namespace wavecheck::samples {

enum class MutantKind { Instruction, Address, Space, Exec, Branch, Directive, Data, Rare, Late };
constexpr std::array mutantKindNames{"instruction", "address", "space", "exec", "branch",
                                     "directive",   "data",    "rare",  "late"};

/// Puts instructions before the one at `index`, after any label that it has.
inline void insertBefore(MachineFunction& code, size_t index, const std::vector<std::string>& lines) {
  for (const std::string& line : llvm::reverse(lines))
    code.instructions.insert(code.instructions.begin() + index, readInstruction(line));
  for (auto& [label, place] : code.labels)
    place += place > index ? lines.size() : 0;
}

/// Plants one fault in a function, in its settings or in the data beside it.
class AssemblyMutator {
public:
  struct Change {
    std::string text;    ///< Empty if it found none to make.
    std::string trigger; ///< For a rare fault: an instruction that, run first, makes it show on every input.
    size_t triggerPlace = 0; ///< How many instructions come before it.
  };

  AssemblyMutator(Assembly& assembly, MachineFunction& code, const Target& target, uint64_t seed)
      : assembly_(assembly), code_(code), target_(target), unchanged_(code), data_(assembly.data),
        random_(seed) {
    for (const MachineFunction& function : assembly.functions)
      llvm::append_range(all_, function.instructions);
  }

  /// Undoes the last change first.
  Change mutate(MutantKind kind) {
    code_ = unchanged_;
    assembly_.data = data_;
    trigger_.clear();
    where_.clear();
    const std::string change = make(kind);
    return {change.empty() ? change : where_ + change, trigger_, kind == MutantKind::Late ? 1U : 0U};
  }

private:
  size_t pick(size_t count) { return random_() % count; }

  std::string make(MutantKind kind) {
    const auto any = [](const Opcode&) { return true; };
    const auto accesses = [](const Opcode& opcode) { return opcode.memory != MemoryClass::None; };
    const auto jumps = [](const Opcode& opcode) {
      return opcode.branching >= Branching::Jump && opcode.branching <= Branching::IfExec;
    };
    switch (kind) {
    case MutantKind::Instruction: return at(any, &AssemblyMutator::changeInstruction);
    case MutantKind::Address: return at(accesses, &AssemblyMutator::changeAddress);
    case MutantKind::Space: return at(accesses, &AssemblyMutator::changeSpace);
    case MutantKind::Exec: return at(any, &AssemblyMutator::changeExec);
    case MutantKind::Branch:
      return pick(4) == 0 ? at(any, &AssemblyMutator::addBranch) : at(jumps, &AssemblyMutator::changeBranch);
    case MutantKind::Directive: return changeSetting();
    case MutantKind::Data: return changeData();
    case MutantKind::Rare: return at(any, &AssemblyMutator::addRareFault);
    case MutantKind::Late: return at(any, &AssemblyMutator::addLateFault);
    }
    return {};
  }

  std::string at(bool (*suits)(const Opcode&), std::string (AssemblyMutator::*change)(size_t)) {
    std::vector<size_t> places;
    for (const auto& [index, instruction] : llvm::enumerate(code_.instructions)) {
      const auto isInert = [&](const char* start) { return instruction.mnemonic.starts_with(start); };
      if (suits(opcodeOf(instruction.mnemonic)) &&
          llvm::none_of(std::array{"s_wait", "s_nop", "s_delay", "s_clause", "s_setpc", "s_endpgm"}, isInert))
        places.push_back(index);
    }
    if (places.empty())
      return {};
    const size_t index = places[pick(places.size())];
    where_ = "line " + std::to_string(code_.instructions[index].line) + ", " +
             code_.instructions[index].text + ": ";
    return (this->*change)(index);
  }

  std::string changeInstruction(size_t index) {
    Instruction& chosen = code_.instructions[index];
    Instruction& instruction = !chosen.dual.empty() && pick(2) == 0 ? chosen.dual[0] : chosen;
    switch (pick(5)) {
    case 0: return changeOpcode(instruction);
    case 1: return changeRegister(instruction, code_);
    case 2: return changeConstant(instruction);
    case 3: return changeModifier(instruction);
    default: chosen = readInstruction("s_nop 0"); return "dropped";
    }
  }

  /// Its offset, or one bit of one word of its address.
  std::string changeAddress(size_t index) {
    Instruction& access = code_.instructions[index];
    if (pick(2) == 0) {
      if (!access.modifier("offset"))
        access.modifiers.push_back({"offset", "0", {0}});
      for (Modifier& modifier : access.modifiers)
        if (modifier.name == "offset" && !modifier.values.empty())
          return "offset " + std::to_string(modifier.values[0] ^= int64_t{1} << pick(11));
    }
    for (const RegisterUse& use : describeInstruction(access, target_).reads)
      if (use.role == OperandRole::Address && use.reg.file <= RegisterFile::Vgpr && pick(3) != 0)
        return insert(index, {flip(use.reg.file, use.reg.index + pick(use.reg.count), 1U << pick(32))});
    return {};
  }

  std::string changeSpace(size_t index) {
    Instruction& access = code_.instructions[index];
    llvm::StringRef rest = access.mnemonic;
    std::vector<Operand>& operands = access.operands;
    if (rest.consume_front("flat_") && target_.has("flat-global-insts")) {
      operands.push_back({.kind = Operand::Kind::Word, .name = "off"});
      return access.mnemonic = "global_" + rest.str();
    }
    if (rest = access.mnemonic;
        rest.consume_front("global_") && !operands.empty() && operands.back().name == "off") {
      operands.pop_back();
      return access.mnemonic = "flat_" + rest.str();
    }
    if (rest = access.mnemonic; rest.starts_with("ds_"))
      return access.modifiers.emplace_back(Modifier{"gds"}).name;
    // A private address in LDS, and the other way round, has the same width.
    const bool isPrivate = rest.starts_with("scratch_") || access.modifier("offen");
    if (!isPrivate || operands.size() < 2 || operands[0].reg.file != RegisterFile::Vgpr ||
        operands[1].reg.file != RegisterFile::Vgpr)
      return {};
    const bool isStore = opcodeOf(access.mnemonic).memory == MemoryClass::Store;
    if (isStore && rest.starts_with("buffer_"))
      std::swap(operands[0], operands[1]);
    operands.resize(2);
    std::erase_if(access.modifiers, [](const Modifier& modifier) { return modifier.name != "offset"; });
    return access.mnemonic =
               (isStore ? "ds_write_b" : "ds_read_b") + std::to_string(32 * operands[isStore].reg.count);
  }

  /// One instruction runs in other lanes, or all from it on.
  std::string changeExec(size_t index) {
    const std::optional<unsigned> saved = unused(RegisterFile::Sgpr);
    const std::string half = target_.waveSize == 64 && pick(2) == 0 ? "exec_hi" : "exec_lo";
    const std::string change = pick(2) == 0 ? "s_mov_b32 " + half + ", -1"
                                            : (pick(2) == 0 ? "s_bitset0_b32 " : "s_bitset1_b32 ") + half +
                                                  ", " + std::to_string(pick(32));
    if (!saved || pick(4) == 0)
      return insert(index, {change});
    const std::string spare = "s" + std::to_string(*saved);
    insertBefore(code_, index + 1, {"s_mov_b32 " + half + ", " + spare});
    return insert(index, {"s_mov_b32 " + spare + ", " + half, change}) + ", and undone after";
  }

  /// That covers the exits of loops too.
  std::string changeBranch(size_t index) {
    Instruction& branch = code_.instructions[index];
    if (pick(3) == 0) {
      branch = readInstruction("s_nop 0");
      return "dropped";
    }
    if (pick(3) == 0 && !code_.labels.empty())
      return "to " + (branch.operands.back().name =
                          std::next(code_.labels.begin(), pick(code_.labels.size()))->first);
    return branch.mnemonic = conditions[pick(conditions.size())];
  }

  /// A way past a few instructions, or back over them.
  std::string addBranch(size_t index) {
    const size_t to = std::min(index - std::min<size_t>(index, 2) + pick(6), code_.instructions.size() - 1);
    code_.labels[".Lplanted"] = to;
    return insert(index, {conditions[1 + pick(conditions.size() - 1)] + std::string(" .Lplanted")}) +
           " to instruction " + std::to_string(to);
  }

  std::string changeSetting() {
    if (code_.settings.empty())
      return {};
    auto& [name, value] = *std::next(code_.settings.begin(), pick(code_.settings.size()));
    return name + " is " + std::to_string(value ^= int64_t{1} << pick(value > 3 ? 24 : value > 1 ? 2 : 1));
  }

  std::string changeData() {
    std::vector<std::string> named;
    for (const Instruction& instruction : code_.instructions)
      for (const Operand& operand : instruction.operands)
        if (operand.kind == Operand::Kind::Symbol && assembly_.data.contains(operand.name))
          named.push_back(operand.name);
    if (named.empty())
      return {};
    const std::string& name = named[pick(named.size())];
    DataObject& object = assembly_.data[name];
    if (object.bytes.empty())
      return {};
    const size_t place = pick(object.bytes.size());
    switch (pick(6)) {
    case 0: object.bytes.resize(place); return name + " ends at " + std::to_string(place);
    case 1: object.alignment = 1; return name + " is not aligned";
    case 2: object.isWritable ^= true; return name + " is in another section";
    default: object.bytes[place] ^= 1 << pick(8); return name + " differs at " + std::to_string(place);
    }
  }

  /// A fault that needs one value in a register that the code never writes.
  std::string addRareFault(size_t index) {
    const uint32_t value = random_() | 1U << 20;
    if (const std::optional<unsigned> free = unused(RegisterFile::Sgpr); free && pick(2) == 0) {
      const std::string junk = "s" + std::to_string(*free);
      trigger_ = "s_mov_b32 " + junk + ", " + std::to_string(value);
      code_.labels[".Lplanted"] = index + 1;
      return insert(index,
                    {"s_cmp_eq_u32 " + junk + ", " + std::to_string(value), "s_cbranch_scc1 .Lplanted"});
    }
    return flipResultFor(value, index, {});
  }

  /// A fault in a loop that shows only when its instruction has run a million times.
  std::string addLateFault(size_t index) {
    const std::optional<unsigned> free = unused(RegisterFile::Vgpr);
    if (!free || !FunctionBlocks(code_).leadsTo(index, index))
      return {};
    const std::string count = "v" + std::to_string(*free);
    const std::string change =
        flipResultFor(1U << 20 | pick(1U << 20), index, {"v_mad_u32_u24 " + count + ", " + count + ", 1, 1"});
    insertBefore(code_, 0, {"v_mov_b32 " + count + ", 0"});
    return change;
  }

  /// Changes an instruction's result where a spare register holds `value`, and then runs `more`.
  std::string flipResultFor(uint32_t value, size_t index, const std::vector<std::string>& more) {
    const uint32_t factor = 3 + 2 * pick(30);
    const std::optional<unsigned> free = unused(RegisterFile::Vgpr);
    const RegisterUses writes = describeInstruction(code_.instructions[index], target_).writes;
    if (!free || writes.empty() || writes[0].reg.file != RegisterFile::Vgpr)
      return {};
    const std::string junk = "v" + std::to_string(*free), hit = "v" + std::to_string(*free + 1);
    const std::string result = "v" + std::to_string(writes[0].reg.index);
    trigger_ = "v_mov_b32 " + junk + ", " + std::to_string(value);
    insertBefore(code_, index + 1, more);
    return insert(index + 1, {"v_mul_lo_u32 " + hit + ", " + junk + ", " + std::to_string(factor),
                              "v_xor_b32 " + hit + ", " + std::to_string(value * factor) + ", " + hit,
                              "v_min_u32 " + hit + ", 1, " + hit, "v_xor_b32 " + hit + ", 1, " + hit,
                              "v_xor_b32 " + result + ", " + hit + ", " + result});
  }

  /// The first of two registers that hold no argument, need not be kept, and that the code does not name.
  std::optional<unsigned> unused(RegisterFile file) const {
    const Register pair{file, file == RegisterFile::Sgpr ? 28U : 38U, 2};
    for (const Instruction& instruction : code_.instructions)
      for (const Operand& operand : instruction.operands)
        if (operand.kind == Operand::Kind::Register && overlap(operand.reg, pair))
          return std::nullopt;
    return pair.index;
  }

  static std::string flip(RegisterFile file, unsigned number, uint32_t bits) {
    const std::string name = (file == RegisterFile::Sgpr ? "s" : "v") + std::to_string(number);
    return name[0] + ("_xor_b32 " + name) + ", " + std::to_string(bits) + ", " + name;
  }

  std::string insert(size_t index, const std::vector<std::string>& lines) {
    insertBefore(code_, index, lines);
    return "with " + llvm::join(lines, "; ");
  }

  std::string changeOpcode(Instruction& instruction) {
    const auto sameKind = [](const Operand& a, const Operand& b) {
      return a.reg.count == b.reg.count &&
             (a.kind == Operand::Kind::Symbol) == (b.kind == Operand::Kind::Symbol);
    };
    for (unsigned attempt = 0; attempt < 50; ++attempt) {
      const Instruction& other = all_[pick(all_.size())];
      if (other.mnemonic != instruction.mnemonic && other.mnemonic[0] == instruction.mnemonic[0] &&
          std::ranges::equal(other.operands, instruction.operands, sameKind))
        return instruction.mnemonic = other.mnemonic;
    }
    return {};
  }

  std::string changeRegister(Instruction& instruction, const MachineFunction& function) {
    const Instruction& other = function.instructions[pick(function.instructions.size())];
    if (instruction.operands.empty() || other.operands.empty())
      return {};
    const size_t index = pick(instruction.operands.size());
    Operand& operand = instruction.operands[index];
    if (index > 1 && pick(3) == 0 && operand.reg.count == instruction.operands[index - 1].reg.count) {
      std::swap(operand, instruction.operands[index - 1]);
      return "operand " + std::to_string(index) + " swapped with the one before";
    }
    const Operand& from = other.operands[pick(other.operands.size())];
    if (operand.kind != Operand::Kind::Register || from.kind != operand.kind ||
        from.reg.file != operand.reg.file || from.reg.count != operand.reg.count ||
        from.reg.index == operand.reg.index)
      return {};
    operand.reg.index = from.reg.index;
    return "operand " + std::to_string(index) + " is register " + std::to_string(operand.reg.index);
  }

  std::string changeConstant(Instruction& instruction) {
    std::vector<int64_t*> numbers;
    for (Operand& operand : instruction.operands)
      if (operand.kind == Operand::Kind::Integer)
        numbers.push_back(&operand.integer);
    for (Modifier& modifier : instruction.modifiers)
      for (int64_t& value : modifier.values)
        numbers.push_back(&value);
    if (numbers.empty())
      return {};
    int64_t& number = *numbers[pick(numbers.size())];
    const int64_t before =
        std::exchange(number, pick(2) == 0 ? number + (pick(2) == 0 ? 1 : -1)
                                           : number ^ int64_t{1} << pick(number > 64 ? 16 : 4));
    return std::to_string(before) + " is " + std::to_string(number);
  }

  std::string changeModifier(Instruction& instruction) {
    if (!instruction.modifiers.empty() && pick(2) == 0) {
      const auto dropped = instruction.modifiers.begin() + pick(instruction.modifiers.size());
      std::string change = "no " + dropped->name;
      instruction.modifiers.erase(dropped);
      return change;
    }
    if (instruction.mnemonic[0] != 'v' || instruction.operands.size() < 2)
      return {};
    if (instruction.encoding == Encoding::E32)
      instruction.encoding = Encoding::E64;
    if (pick(3) == 0 && !instruction.modifier("clamp"))
      return instruction.modifiers.emplace_back(Modifier{"clamp"}).name;
    const size_t index = 1 + pick(instruction.operands.size() - 1);
    const bool negate = pick(2) == 0;
    (negate ? instruction.operands[index].neg : instruction.operands[index].abs) ^= true;
    return (negate ? "neg" : "abs") + std::string(" on operand ") + std::to_string(index);
  }

  static constexpr std::array conditions{"s_branch",        "s_cbranch_scc0",  "s_cbranch_scc1",
                                         "s_cbranch_vccz",  "s_cbranch_vccnz", "s_cbranch_execz",
                                         "s_cbranch_execnz"};

  Assembly& assembly_;
  MachineFunction& code_;
  const Target& target_;
  const MachineFunction unchanged_;
  const decltype(Assembly::data) data_;
  std::mt19937_64 random_;
  std::vector<Instruction> all_;
  std::string where_;
  std::string trigger_;
};

} // namespace wavecheck::samples
