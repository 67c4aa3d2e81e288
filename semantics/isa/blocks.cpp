#include "semantics/isa/blocks.h"

#include "semantics/isa/symbols.h"
#include "support/errors.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>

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

/// Any number will do for a label's address, so long as each has its own.
int64_t addressOfInstruction(size_t index) { return int64_t(4 * index); }

/// What may stand between s_getpc and the additions that use it, each of which is one word long.
constexpr Traits fillers{Trait::SignExtendsHalf, Trait::Nop, Trait::DelayHint, Trait::CounterWait,
                         Trait::DependencyWait};

/// Whether it is `mnemonic reg, reg, ...`, under one of its names.
bool updates(const Instruction& instruction, std::initializer_list<std::string_view> names,
             const Register& reg) {
  const auto isIt = [&](const Operand& operand) {
    return operand.kind == Operand::Kind::Register && operand.reg == reg;
  };
  return llvm::is_contained(names, instruction.mnemonic) && instruction.operands.size() >= 2 &&
         isIt(instruction.operands[0]) && isIt(instruction.operands[1]);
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
  for (size_t index = 0; index < function.instructions.size(); ++index) {
    if (opcode(index).has(Trait::GetPc))
      resolveProgramCounter(index);
    findTarget(index);
  }
  cutBlocks();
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
    if (opcode(index).hasAny(fillers))
      continue;
    if (code[index].operands.size() != 3 || code[index].operands[2].kind != Operand::Kind::Symbol)
      break;
    additions.push_back(index);
    distance += 4;
    Operand& operand = (resolved_[index] = code[index]).operands[2];
    operand.integer -= isPcRelative(operand) ? distance : 0;
  }
  if (additions.empty())
    return;
  const Operand first = instruction(additions[0]).operands[2];
  const bool isEntered = llvm::any_of(function_->labels, [&](const auto& label) {
    return label.second > getPc && label.second <= additions.back() && label.first != first.base;
  });
  const bool isUsual = !isEntered && isUsualSum(getPc, additions);
  Instruction& move = resolved_[getPc] = code[getPc];
  move.mnemonic = "s_mov_b64";
  move.operands.emplace_back();
  if (first.base.empty()) {
    if (isUsual)
      return;
    const std::string name = "pc." + function_->name + "." + std::to_string(getPc);
    move.operands.back() = {
        .kind = Operand::Kind::Word, .name = std::string(programCounterWord), .arguments = {name}};
    for (const size_t addition : additions)
      if (Operand& operand = resolved_[addition].operands[2]; isPcRelative(operand))
        operand.base = name;
    return;
  }
  if (!isUsual || first.integer != 0 || indexOfLabel(code[additions[0]], first.base) != getPc + 1)
    throw Unsupported("a long branch of an unusual form");
  const size_t branchTarget = indexOfLabel(code[additions[0]], first.name);
  resolved_[additions[0]].operands[2] = {.integer = addressOfInstruction(branchTarget)};
  resolved_[additions[1]].operands[2] = {.integer = 0};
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
  if (!user.operands.empty() && function_->labels.contains(user.operands.back().base))
    throw Unsupported("a long branch away from its s_getpc");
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
        block.longBranchAddress = addressOfInstruction(target->second);
        next.push_back(*block.target);
      }
    }
    if (fallsThrough(block.ending))
      next.push_back(number + 1);
  }
}

} // namespace wavecheck
