#include "verify/driver/unit_order.h"

#include "semantics/isa/blocks.h"
#include "semantics/isa/caveats.h"
#include "semantics/isa/description.h"
#include "verify/driver/global_memory.h"

#include <llvm/Analysis/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/IntrinsicInst.h>

namespace wavecheck {
namespace {

/// What an instruction does to global memory.
struct Use {
  bool converts = false; ///< It goes through an image or a format.
  bool reads = false;
  bool writes = false;
  bool acquires = false;
};
constexpr Use ofCall{.converts = true, .reads = true, .writes = true};

/// Two stores that both convert have places in the model, which may be the same, so values show their order.
/// A load that comes first needs no rule: on a side that had it last, it would break this one.
bool orderMatters(const Use& first, const Use& second) {
  if (!first.writes)
    return first.acquires && second.reads && second.converts;
  return (second.reads && (first.converts || second.converts)) ||
         (second.writes && first.converts != second.converts);
}

Use useOf(const llvm::Instruction& instruction) {
  if (llvm::isa<llvm::FenceInst>(instruction))
    return {.acquires = true};
  if (llvm::isa<llvm::LoadInst>(instruction))
    return {.reads = mayBeGlobal(instruction.getOperand(0)), .acquires = instruction.isAtomic()};
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  if (call && !call->isInlineAsm() && !llvm::isa<llvm::IntrinsicInst>(call))
    return ofCall;
  const llvm::StringRef name = call && !call->isInlineAsm() ? call->getCalledFunction()->getName() : "";
  const bool converts = name.contains(".image.") || name.contains(".tbuffer.") || name.contains(".format");
  if (!converts && !name.contains(".buffer.") &&
      llvm::none_of(call ? call->args() : instruction.operands(), mayBeGlobal))
    return {.acquires = instruction.isAtomic()};
  const bool writes = instruction.mayWriteToMemory() && !(converts && name.contains(".load"));
  return {converts, instruction.mayReadFromMemory() && !writes, writes};
}

Use useOf(const Instruction& instruction, const Target& target) {
  const Description description = describeInstruction(instruction, target);
  if (description.branching == Branching::Call)
    return ofCall;
  if (!description.isVectorMemory() || description.unit == ExecutionUnit::Scratch)
    return {};
  return {convertsData(instruction), description.memory == MemoryClass::Load,
          description.memory == MemoryClass::Store || description.memory == MemoryClass::Atomic};
}

bool someOrderMatters(llvm::ArrayRef<Use> uses, llvm::function_ref<bool(size_t, size_t)> leadsTo) {
  for (size_t first = 0; first < uses.size(); ++first)
    for (size_t second = 0; (uses[first].writes || uses[first].acquires) && second < uses.size(); ++second)
      if (orderMatters(uses[first], uses[second]) && leadsTo(first, second))
        return true;
  return false;
}

bool someOrderMatters(const llvm::Function& function) {
  std::vector<const llvm::Instruction*> instructions;
  std::vector<Use> uses;
  for (const llvm::Instruction& instruction : llvm::instructions(function)) {
    instructions.push_back(&instruction);
    uses.push_back(useOf(instruction));
  }
  return someOrderMatters(uses, [&](size_t first, size_t second) {
    return first != second && llvm::isPotentiallyReachable(instructions[first], instructions[second]);
  });
}

bool someOrderMatters(const MachineFunction& function, const Target& target) {
  std::vector<Use> uses;
  uses.reserve(function.instructions.size());
  for (const Instruction& instruction : function.instructions)
    uses.push_back(useOf(instruction, target));
  const FunctionBlocks flow(function);
  return someOrderMatters(uses, [&](size_t first, size_t second) { return flow.leadsTo(first, second); });
}

} // namespace

bool mayDependOnUnitOrder(llvm::ArrayRef<const llvm::Function*> source,
                          llvm::ArrayRef<const MachineFunction*> code, const Target& target) {
  if (llvm::none_of(
          code, [](const MachineFunction* each) { return llvm::any_of(each->instructions, convertsData); }))
    return false;
  return llvm::any_of(source, [](const llvm::Function* each) { return someOrderMatters(*each); }) ||
         llvm::any_of(code, [&](const MachineFunction* each) { return someOrderMatters(*each, target); });
}

} // namespace wavecheck
