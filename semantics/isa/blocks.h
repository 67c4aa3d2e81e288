#pragma once

#include "codegen/read/assembly.h"

#include <span>

namespace wavecheck {

/// How a basic block ends.
enum class BlockEnd {
  FallThrough,
  Jump,
  IfScc,
  IfVcc,  ///< If VCC is not zero.
  IfExec, ///< If EXEC is not zero.
  SetPc,  ///< A return, a tail call or a long branch.
  Call,
  EndProgram,
  Trap,
};

struct ControlTransfer {
  std::string_view mnemonic;
  BlockEnd ending;
  bool negated = false;
};
std::span<const ControlTransfer> controlTransfers();

struct BasicBlock {
  size_t first = 0; ///< Its instructions are those from `first` to before `end`, the transfer aside.
  size_t end = 0;
  BlockEnd ending = BlockEnd::FallThrough;
  bool negated = false;
  std::optional<size_t> target;   ///< The block that a branch leads to, a long one too.
  uint64_t longBranchAddress = 0; ///< What a long branch's registers should hold.
};

/// A function's code, cut into basic blocks. The last block is empty: it is where code that runs off the end
/// goes.
class FunctionBlocks {
public:
  /// Throws Unsupported, or InputError for a branch to nowhere.
  explicit FunctionBlocks(const MachineFunction& function);

  const std::string& name() const { return function_->name; }
  const std::vector<BasicBlock>& blocks() const { return blocks_; }
  const std::vector<std::vector<size_t>>& successors() const { return successors_; }
  /// An instruction, with any use of the program counter resolved as symbols.h describes.
  const Instruction& instruction(size_t index) const;

private:
  size_t indexOfLabel(const Instruction& user, const std::string& label) const;
  void resolveProgramCounter(size_t getPc);
  void cutBlocks();

  const MachineFunction* function_;
  std::map<size_t, Instruction> resolved_;
  std::map<size_t, size_t> longBranches_; ///< From an s_setpc to the instruction that it leads to.
  std::vector<BasicBlock> blocks_;
  std::vector<std::vector<size_t>> successors_;
};

} // namespace wavecheck
