#pragma once

#include "codegen/read/assembly.h"
#include "semantics/isa/opcode.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/SmallVector.h>

namespace wavecheck {

/// Whether it jumps to the address in s[30:31]. A long branch may too: see FunctionBlocks::returnsAt.
bool isReturn(const Instruction& instruction);

struct BasicBlock {
  size_t first = 0; ///< Its instructions are those from `first` to before `end`, the transfer aside.
  size_t end = 0;
  Branching ending = Branching::None;
  bool negated = false;
  std::optional<size_t> target; ///< The block that a branch leads to, a long one too.
  Operand longBranchAddress;    ///< What a long branch's registers should hold.
};

/// A function's control-flow graph, by blocks and by instructions. Code that runs off the end goes to a last,
/// empty block, and to the index one past the last instruction. Control comes back from a call or a trap.
class FunctionBlocks {
public:
  using Indices = llvm::SmallVector<size_t, 2>;

  /// `function` must outlive this. Throws Unsupported, or InputError for a branch to nowhere.
  explicit FunctionBlocks(const MachineFunction& function);

  const MachineFunction& code() const { return *function_; }
  const std::string& name() const { return function_->name; }
  const std::vector<BasicBlock>& blocks() const { return blocks_; }
  const std::vector<std::vector<size_t>>& successors() const { return successors_; }

  /// The instructions that may run straight after one: the next in the text, then a branch's target.
  Indices after(size_t index) const;
  /// The instructions that may run straight before one.
  Indices before(size_t index) const;
  /// Whether `to` may run at some time after `from`. An instruction in a loop leads to itself.
  bool leadsTo(size_t from, size_t to) const;
  /// Whether an instruction goes back to the caller. Any other s_setpc with nothing after it is a tail call.
  bool returnsAt(size_t index) const;

  /// An instruction, with any use of the program counter resolved as symbols.h describes.
  const Instruction& instruction(size_t index) const;
  /// Whether it ends a sum from which the program counter was left out, so that its carry is not known.
  bool losesCarryAt(size_t index) const;
  /// Of an instruction as it was written.
  const Opcode& opcode(size_t index) const { return *opcodes_[index]; }

private:
  size_t indexOfLabel(const Instruction& user, const std::string& label) const;
  bool isUsualSum(size_t getPc, llvm::ArrayRef<size_t> additions) const;
  void resolveProgramCounter(size_t getPc);
  void findTarget(size_t index);
  void cutBlocks();

  const MachineFunction* function_;
  std::vector<const Opcode*> opcodes_;
  std::map<size_t, Instruction> resolved_;
  std::map<size_t, size_t> targets_;      ///< From a branch, a long one too, to the instruction it leads to.
  std::multimap<size_t, size_t> sources_; ///< The reverse.
  std::vector<BasicBlock> blocks_;
  std::vector<std::vector<size_t>> successors_;
};

} // namespace wavecheck
