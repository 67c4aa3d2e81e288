#include "semantics/isa/blocks.h"

#include "semantics/isa/symbols.h"
#include "support/errors.h"

#include <llvm/ADT/STLExtras.h>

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

void FunctionBlocks::resolveProgramCounter(size_t getPc) {
  const std::vector<Instruction>& code = function_->instructions;
  std::optional<size_t> branchTarget;
  int64_t distance = 0; // In bytes, from the end of s_getpc.
  size_t index = getPc + 1;
  bool relocated = false;
  for (; index < code.size(); ++index, distance += 4) {
    if (opcode(index).hasAny(fillers))
      continue;
    if (code[index].operands.size() != 3 || code[index].operands[2].kind != Operand::Kind::Symbol)
      break;
    relocated = true;
    distance += 4;
    Operand& operand = (resolved_[index] = code[index]).operands[2];
    if (operand.base.empty()) {
      operand.integer -= isPcRelative(operand) ? distance : 0;
    } else if (indexOfLabel(code[index], operand.base) == getPc + 1) {
      branchTarget = indexOfLabel(code[index], operand.name);
      operand = {.integer = operand.relocation == "hi" ? 0 : addressOfInstruction(*branchTarget)};
    }
  }
  if (relocated) {
    Instruction& move = resolved_[getPc] = code[getPc];
    move.mnemonic = "s_mov_b64";
    move.operands.emplace_back();
  }
  if (!branchTarget)
    return;
  while (index < code.size() && opcode(index).branching == Branching::None)
    ++index;
  if (index == code.size() || opcode(index).branching != Branching::SetPc)
    throw Unsupported("a long branch away from its s_setpc");
  targets_[index] = *branchTarget;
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
