#include "semantics/isa/blocks.h"

#include "semantics/isa/symbols.h"
#include "support/errors.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <llvm/ADT/Sequence.h>
#include <set>

namespace wavecheck {
namespace {

constexpr Register returnAddress{RegisterFile::Sgpr, 30, 2};

bool namesItsTarget(Branching branching) {
  using enum Branching;
  return llvm::is_contained({Jump, IfScc, IfVcc, IfExec, IfOther}, branching);
}

bool fallsThrough(Branching branching) {
  return branching != Branching::Jump && branching != Branching::SetPc && branching != Branching::EndProgram;
}

Operand programCounterNamed(const std::string& name) {
  return {.kind = Operand::Kind::Word, .name = std::string(programCounterWord), .arguments = {name}};
}

/// A label may lie at any address.
Operand addressOfInstruction(const MachineFunction& function, size_t index) {
  return programCounterNamed("label." + function.name + "." + std::to_string(index));
}

/// What may stand between s_getpc and the additions that use it, each of which is one word long.
constexpr Traits fillers{Trait::SignExtendsHalf, Trait::Nop, Trait::DelayHint, Trait::CounterWait,
                         Trait::DependencyWait};

bool isFiller(const Instruction& instruction, const Opcode& opcode) {
  // A literal, or any encoding but the shortest, takes a second word.
  if (opcode.has(Trait::SignExtendsHalf))
    return !instruction.operands.empty() && instruction.operands.back().kind == Operand::Kind::Register;
  return opcode.hasAny(fillers) && opcode.unit != ExecutionUnit::Lds && instruction.modifiers.empty() &&
         (instruction.encoding == Encoding::Unstated || instruction.encoding == Encoding::E32);
}

/// Whether it is `mnemonic reg, reg, ...`, under one of its names.
bool updates(const Instruction& instruction, std::initializer_list<std::string_view> names,
             const Register& reg) {
  const auto isIt = [&](const Operand& operand) {
    return operand.kind == Operand::Kind::Register && operand.reg == reg;
  };
  return llvm::is_contained(names, instruction.mnemonic) && instruction.operands.size() >= 2 &&
         isIt(instruction.operands[0]) && isIt(instruction.operands[1]);
}

constexpr const char* unusualLongBranch = "a long branch of an unusual form";

/// Instructions by their index. Those after the s_getpc that was resolved last are its additions.
using Resolved = std::map<size_t, Instruction>;
using LabelsByPlace = std::multimap<size_t, std::string_view>;

/// Whether a label lets control in between an s_getpc and its last addition.
bool isEntered(const MachineFunction& function, size_t getPc, const Resolved& resolved,
               const LabelsByPlace& labels) {
  const auto first = resolved.upper_bound(getPc);
  if (first == resolved.end())
    return false;
  const std::string& base = function.instructions[first->first].operands[2].base;
  return std::any_of(labels.upper_bound(getPc), labels.upper_bound(resolved.rbegin()->first),
                     [&](const auto& label) { return label.second != base; });
}

/// Gives a name to a program counter that need not cancel in its additions.
void keepProgramCounter(const MachineFunction& function, size_t getPc, Resolved& resolved) {
  const auto additions = llvm::make_range(resolved.upper_bound(getPc), resolved.end());
  if (!function.instructions[additions.begin()->first].operands[2].base.empty())
    throw Unsupported(unusualLongBranch);
  const std::string name = "pc." + function.name + "." + std::to_string(getPc);
  resolved[getPc].operands.back() = programCounterNamed(name);
  for (Instruction& addition : llvm::make_second_range(additions))
    if (Operand& operand = addition.operands[2]; isPcRelative(operand))
      operand.base = name;
}

/// Registers whose value comes from the program counter, with no symbol added.
using BareAddresses = std::set<std::pair<RegisterFile, unsigned>>;

bool isAmong(const Operand& operand, const BareAddresses& bare) {
  const Register& reg = operand.reg;
  return operand.kind == Operand::Kind::Register &&
         bare.lower_bound({reg.file, reg.index}) != bare.lower_bound({reg.file, reg.index + reg.count});
}

bool getsBareAddress(const FunctionBlocks& flow, size_t index) {
  return flow.opcode(index).has(Trait::GetPc) && flow.instruction(index).operands.size() == 1;
}

BareAddresses bareAfter(const FunctionBlocks& flow, size_t index, BareAddresses bare) {
  const llvm::StringRef name = flow.instruction(index).mnemonic;
  const llvm::ArrayRef operands = flow.instruction(index).operands;
  if (operands.empty() || operands[0].kind != Operand::Kind::Register || name.contains("store") ||
      flow.opcode(index).branching != Branching::None)
    return bare;
  const bool hasSymbol =
      llvm::any_of(operands, [](const Operand& each) { return each.kind == Operand::Kind::Symbol; });
  const bool isDerived =
      name.starts_with("s_") && !name.contains("load") && !hasSymbol &&
      llvm::any_of(operands.drop_front(), [&](const Operand& each) { return isAmong(each, bare); });
  // Others with two operands, such as s_addk and s_cmp, may read or keep the first.
  const bool overwrites = operands.size() > 2 || name.starts_with("s_mov") || name.starts_with("v_read");
  const Register& result = operands[0].reg;
  for (unsigned part = result.index; part < result.index + result.count; ++part)
    if (isDerived || getsBareAddress(flow, index))
      bare.emplace(result.file, part);
    else if (overwrites)
      bare.erase({result.file, part});
  return bare;
}

/// Such a jump would pass for a tail call or a return, and the code that it leads to for unreached.
void refuseJumpsByBytes(const FunctionBlocks& flow) {
  const size_t count = flow.code().instructions.size();
  std::set<size_t> pending;
  for (size_t index = 0; index < count; ++index)
    if (getsBareAddress(flow, index))
      pending.insert(index);
  std::map<size_t, BareAddresses> before;
  while (!pending.empty()) {
    const size_t index = pending.extract(pending.begin()).value();
    const std::vector<Operand>& operands = flow.instruction(index).operands;
    if (flow.opcode(index).branching == Branching::SetPc && !operands.empty() &&
        isAmong(operands[0], before[index]))
      throw Unsupported("a jump by a number of bytes");
    const BareAddresses after = bareAfter(flow, index, before[index]);
    for (const size_t next : flow.after(index))
      if (next < count && !std::ranges::includes(before[next], after)) {
        before[next].insert(after.begin(), after.end());
        pending.insert(next);
      }
  }
}

} // namespace

bool isReturn(const Instruction& instruction) {
  return branchingOf(instruction) == Branching::SetPc && !instruction.operands.empty() &&
         instruction.operands[0].reg == returnAddress;
}

FunctionBlocks::FunctionBlocks(const MachineFunction& function) : function_(&function) {
  if (function.unreadable)
    throw Unsupported(*function.unreadable);
  for (const Instruction& instruction : function.instructions)
    opcodes_.push_back(&opcodeOf(instruction.mnemonic));
  LabelsByPlace labels;
  for (const auto& [name, place] : function.labels)
    labels.emplace(place, name);
  for (size_t index = 0; index < function.instructions.size(); ++index) {
    if (opcode(index).has(Trait::GetPc)) {
      resolveProgramCounter(index);
      if (isEntered(function, index, resolved_, labels))
        keepProgramCounter(function, index, resolved_);
    }
    findTarget(index);
  }
  cutBlocks();
  refuseJumpsByBytes(*this);
}

FunctionBlocks::Indices FunctionBlocks::after(size_t index) const {
  Indices next;
  if (index == opcodes_.size())
    return next;
  if (fallsThrough(opcode(index).branching))
    next.push_back(index + 1);
  if (opcode(index).branching != Branching::None)
    if (const auto target = targets_.find(index); target != targets_.end())
      next.push_back(target->second);
  return next;
}

bool FunctionBlocks::leadsTo(size_t from, size_t to) const {
  llvm::SetVector<size_t> later;
  later.insert_range(after(from));
  for (size_t next = 0; next < later.size() && !later.contains(to); ++next)
    later.insert_range(after(later[next]));
  return later.contains(to);
}

FunctionBlocks::Indices FunctionBlocks::before(size_t index) const {
  Indices previous;
  if (index > 0 && fallsThrough(opcode(index - 1).branching))
    previous.push_back(index - 1);
  llvm::append_range(previous, llvm::make_second_range(llvm::make_range(sources_.equal_range(index))));
  return previous;
}

bool FunctionBlocks::returnsAt(size_t index) const {
  return index < opcodes_.size() && isReturn(function_->instructions[index]) && !targets_.contains(index);
}

const Instruction& FunctionBlocks::instruction(size_t index) const {
  const auto found = resolved_.find(index);
  return found == resolved_.end() ? function_->instructions[index] : found->second;
}

bool FunctionBlocks::losesCarryAt(size_t index) const {
  const auto found = resolved_.find(index);
  return found != resolved_.end() && found->second.operands.size() == 3 &&
         found->second.operands[2].base.empty() &&
         function_->instructions[index].operands[2].relocation.ends_with("hi");
}

size_t FunctionBlocks::indexOfLabel(const Instruction& user, const std::string& label) const {
  const auto found = function_->labels.find(label);
  if (found == function_->labels.end())
    throw InputError("line " + std::to_string(user.line) + ": `" + user.text +
                     "`: the function has no such label");
  return found->second;
}

/// Whether the additions make a 64-bit sum of the program counter and one distance, in which it cancels.
bool FunctionBlocks::isUsualSum(size_t getPc, llvm::ArrayRef<size_t> additions) const {
  const std::vector<Instruction>& code = function_->instructions;
  // gfx1250 makes it in one step.
  if (additions.size() == 1 && code[getPc].operands.size() == 1) {
    const Operand& distance = code[additions[0]].operands[2];
    return updates(code[additions[0]], {"s_add_nc_u64"}, code[getPc].operands[0].reg) &&
           distance.relocation.find('@') == std::string::npos &&
           (distance.base.empty() ? isPcRelative(distance) : distance.relocation.empty()) &&
           llvm::none_of(llvm::seq(getPc, additions[0]),
                         [&](size_t index) { return opcode(index).has(Trait::SignExtendsHalf); });
  }
  if (additions.size() != 2 || code[getPc].operands.size() != 1)
    return false;
  const Register pair = code[getPc].operands[0].reg;
  const Register low{pair.file, pair.index}, high{pair.file, pair.index + 1};
  const Operand &first = instruction(additions[0]).operands[2],
                &second = instruction(additions[1]).operands[2];
  const bool isBranch = !first.base.empty();
  llvm::StringRef kind = first.relocation;
  if (!updates(code[additions[0]], {"s_add_u32", "s_add_co_u32"}, low) ||
      !updates(code[additions[1]], {"s_addc_u32", "s_add_co_ci_u32"}, high) || !kind.consume_back("lo") ||
      second.relocation != kind.str() + "hi" || !(isBranch || isPcRelative(first)) ||
      first.name != second.name || first.base != second.base || first.integer != second.integer)
    return false;
  bool isExtended = false;
  for (size_t index = getPc + 1; index < additions[1]; ++index)
    if (opcode(index).has(Trait::SignExtendsHalf)) {
      if (!updates(code[index], {"s_sext_i32_i16"}, high))
        return false;
      isExtended = true;
    }
  // GFX12, which has this name for the addition, leaves the sign to the code. A jump ignores those bits.
  return isExtended || isBranch || code[additions[0]].mnemonic != "s_add_co_u32";
}

void FunctionBlocks::resolveProgramCounter(size_t getPc) {
  const std::vector<Instruction>& code = function_->instructions;
  llvm::SmallVector<size_t, 2> additions;
  int64_t distance = 0; // In bytes, from the end of s_getpc.
  size_t index = getPc + 1;
  for (; index < code.size(); ++index, distance += 4) {
    if (isFiller(code[index], opcode(index)))
      continue;
    if (code[index].operands.size() != 3 || code[index].operands[2].kind != Operand::Kind::Symbol)
      break;
    additions.push_back(index);
    distance += 4;
    Operand& operand = (resolved_[index] = code[index]).operands[2];
    operand.integer -= isPcRelative(operand) ? distance : 0;
    // Nothing is measured past a literal that may have 64 bits.
    if (code[index].mnemonic.ends_with("64")) {
      ++index;
      break;
    }
  }
  if (additions.empty())
    return;
  const Operand first = instruction(additions[0]).operands[2];
  const bool isUsual = isUsualSum(getPc, additions);
  Instruction& move = resolved_[getPc] = code[getPc];
  move.mnemonic = "s_mov_b64";
  move.operands.emplace_back();
  if (first.base.empty()) {
    if (!isUsual)
      keepProgramCounter(*function_, getPc, resolved_);
    return;
  }
  if (!isUsual || first.integer != 0 || indexOfLabel(code[additions[0]], first.base) != getPc + 1)
    throw Unsupported(unusualLongBranch);
  const size_t branchTarget = indexOfLabel(code[additions[0]], first.name);
  move.operands.back() = addressOfInstruction(*function_, branchTarget);
  for (const size_t addition : additions)
    resolved_[addition].operands[2] = {.integer = 0};
  while (index < code.size() && opcode(index).branching == Branching::None)
    ++index;
  if (index == code.size() || opcode(index).branching != Branching::SetPc)
    throw Unsupported("a long branch away from its s_setpc");
  targets_[index] = branchTarget;
}

void FunctionBlocks::findTarget(size_t index) {
  const Instruction& user = instruction(index);
  if (opcode(index).branching == Branching::Unfollowed)
    throw Unsupported("instruction " + user.mnemonic);
  if (user.mnemonic == "s_add_pc_i64") {
    const Operand* distance = user.operands.size() == 1 ? user.operands.data() : nullptr;
    if (!distance || distance->base.empty() || distance->integer != 0 || !distance->relocation.empty() ||
        indexOfLabel(user, distance->base) != index + 1)
      throw Unsupported(unusualLongBranch);
  } else if (!user.operands.empty() && function_->labels.contains(user.operands.back().base)) {
    throw Unsupported("a long branch away from its s_getpc");
  }
  if (!namesItsTarget(opcode(index).branching))
    return;
  if (user.operands.empty() || user.operands.back().name.empty())
    throw Unsupported("branch by a number");
  targets_[index] = indexOfLabel(user, user.operands.back().name);
}

void FunctionBlocks::cutBlocks() {
  std::vector<size_t> starts = {0, opcodes_.size()};
  for (size_t index = 0; index < opcodes_.size(); ++index)
    if (opcode(index).branching != Branching::None)
      starts.push_back(index + 1);
  for (const auto& [branch, target] : targets_) {
    starts.push_back(target);
    sources_.emplace(target, branch);
  }
  std::ranges::sort(starts);
  starts.erase(std::ranges::unique(starts).begin(), starts.end());

  for (size_t number = 0; number < starts.size(); ++number) {
    const bool isLast = number + 1 == starts.size();
    BasicBlock& block =
        blocks_.emplace_back(BasicBlock{starts[number], starts[isLast ? number : number + 1]});
    std::vector<size_t>& next = successors_.emplace_back();
    if (isLast)
      break;
    if (const Opcode& last = opcode(block.end - 1); last.branching != Branching::None) {
      block.ending = last.branching;
      block.negated = last.has(Trait::Negated);
      if (const auto target = targets_.find(--block.end); target != targets_.end()) {
        block.target = std::ranges::lower_bound(starts, target->second) - starts.begin();
        block.longBranchAddress = addressOfInstruction(*function_, target->second);
        next.push_back(*block.target);
      }
    }
    if (fallsThrough(block.ending))
      next.push_back(number + 1);
  }
}

} // namespace wavecheck
