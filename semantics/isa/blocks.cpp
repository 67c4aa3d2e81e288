#include "semantics/isa/blocks.h"

#include "semantics/isa/symbols.h"
#include "support/errors.h"

#include <algorithm>

namespace wavecheck {
namespace {

constexpr ControlTransfer transfers[] = {
    {"s_branch", BlockEnd::Jump},
    {"s_cbranch_scc1", BlockEnd::IfScc},
    {"s_cbranch_scc0", BlockEnd::IfScc, true},
    {"s_cbranch_vccnz", BlockEnd::IfVcc},
    {"s_cbranch_vccz", BlockEnd::IfVcc, true},
    {"s_cbranch_execnz", BlockEnd::IfExec},
    {"s_cbranch_execz", BlockEnd::IfExec, true},
    {"s_setpc_b64", BlockEnd::SetPc},
    {"s_swappc_b64", BlockEnd::Call},
    {"s_endpgm", BlockEnd::EndProgram},
    {"s_trap", BlockEnd::Trap},
};

const ControlTransfer* transferOf(const Instruction& instruction) {
  const auto* found = std::ranges::find(transfers, instruction.mnemonic, &ControlTransfer::mnemonic);
  return found == std::end(transfers) ? nullptr : found;
}

bool isBranch(BlockEnd ending) { return ending >= BlockEnd::Jump && ending <= BlockEnd::IfExec; }

bool fallsThrough(BlockEnd ending) {
  return ending != BlockEnd::Jump && ending != BlockEnd::SetPc && ending != BlockEnd::EndProgram &&
         ending != BlockEnd::Trap;
}

/// Any number will do for a label's address, so long as each has its own.
int64_t addressOfInstruction(size_t index) { return int64_t(4 * index); }

/// What may stand between s_getpc and the additions that use it, each of which is one word long.
bool isFiller(const Instruction& instruction) {
  const std::string& name = instruction.mnemonic;
  return name == "s_sext_i32_i16" || name == "s_nop" || name == "s_delay_alu" || name.starts_with("s_wait");
}

} // namespace

std::span<const ControlTransfer> controlTransfers() { return transfers; }

FunctionBlocks::FunctionBlocks(const MachineFunction& function) : function_(&function) {
  if (function.unreadable)
    throw Unsupported(*function.unreadable);
  for (size_t index = 0; index < function.instructions.size(); ++index)
    if (function.instructions[index].mnemonic == "s_getpc_b64")
      resolveProgramCounter(index);
  cutBlocks();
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
    if (isFiller(code[index]))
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
  if (branchTarget)
    longBranches_[index] = *branchTarget;
}

void FunctionBlocks::cutBlocks() {
  const std::vector<Instruction>& code = function_->instructions;
  std::vector<size_t> starts = {0, code.size()};
  std::map<size_t, size_t> targets = longBranches_;
  for (size_t index = 0; index < code.size(); ++index) {
    const ControlTransfer* transfer = transferOf(code[index]);
    if (!transfer)
      continue;
    starts.push_back(index + 1);
    if (!isBranch(transfer->ending))
      continue;
    if (code[index].operands.size() != 1 || code[index].operands[0].name.empty())
      throw Unsupported("branch by a number");
    targets[index] = indexOfLabel(code[index], code[index].operands[0].name);
  }
  for (const auto& [branch, target] : targets)
    starts.push_back(target);
  std::ranges::sort(starts);
  starts.erase(std::ranges::unique(starts).begin(), starts.end());

  for (size_t number = 0; number < starts.size(); ++number) {
    const bool isLast = number + 1 == starts.size();
    BasicBlock& block =
        blocks_.emplace_back(BasicBlock{starts[number], starts[isLast ? number : number + 1]});
    std::vector<size_t>& next = successors_.emplace_back();
    if (isLast)
      break;
    if (const ControlTransfer* transfer = transferOf(code[block.end - 1])) {
      block.ending = transfer->ending;
      block.negated = transfer->negated;
      if (const auto target = targets.find(--block.end); target != targets.end()) {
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
