#include "verify/static/loose_ends.h"

#include "semantics/isa/blocks.h"
#include "support/errors.h"
#include "verify/static/fault.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringMap.h>

namespace wavecheck {
namespace {

/// What the paths from a function's entry come to.
struct Ends {
  bool runsOff = false;
  bool missesCode = false;              ///< Some instruction that is no padding is on no path.
  const Instruction* jump = nullptr;    ///< To an address in registers, other than a return.
  const Instruction* anyJump = nullptr; ///< The same, or a call or a return.
};

/// The trap that llvm.trap stands for, from which no handler returns.
bool aborts(const Instruction& instruction) {
  return branchingOf(instruction) == Branching::Trap && instruction.operands.size() == 1 &&
         instruction.operands[0].integer == 2;
}

Ends endsOf(const MachineFunction& code) {
  const FunctionBlocks flow(code);
  const size_t count = code.instructions.size();
  std::vector<bool> isReached(count + 1);
  for (FunctionBlocks::Indices pending{0}; !pending.empty();)
    if (const size_t index = pending.pop_back_val(); !isReached[index]) {
      isReached[index] = true;
      pending.append(flow.after(index));
    }
  Ends ends{.runsOff = isReached[count] && !code.returnsToEpilog &&
                       (count == 0 || !aborts(code.instructions.back()))};
  for (size_t index = 0; index < count; ++index) {
    const Opcode& opcode = flow.opcode(index);
    const bool jumps = opcode.branching == Branching::SetPc && flow.after(index).empty();
    if (!isReached[index])
      ends.missesCode |= !opcode.has(Trait::Nop) && !code.instructions[index].operands.empty();
    else if (jumps || opcode.branching == Branching::Call)
      ends.anyJump = &code.instructions[index];
    if (isReached[index] && jumps && !flow.returnsAt(index))
      ends.jump = &code.instructions[index];
  }
  return ends;
}

/// The checks themselves refuse code that has no graph.
Ends endsIfAny(const MachineFunction& code) {
  try {
    return endsOf(code);
  } catch (const Unsupported&) {
    return {};
  } catch (const InputError&) {
    return {};
  }
}

} // namespace

LooseEnds::LooseEnds(const Assembly& assembly) {
  llvm::StringSet<> inData;
  for (const DataObject& object : llvm::make_second_range(assembly.data))
    for (const DataObject::Address& address : llvm::make_second_range(object.addresses))
      inData.insert(address.symbol);
  entered_ = inData;
  llvm::StringMap<std::vector<const MachineFunction*>> namers;
  std::vector<const MachineFunction*> pending;
  for (const auto [number, code] : llvm::enumerate(assembly.functions)) {
    for (const Instruction& instruction : code.instructions)
      for (const Operand& operand : instruction.operands)
        if (operand.kind == Operand::Kind::Symbol && !code.labels.contains(operand.name)) {
          entered_.insert(operand.name);
          namers[operand.name].push_back(&code);
        }
    const Ends ends = endsIfAny(code);
    const bool hasTable = llvm::any_of(
        code.labels, [&](const auto& label) { return label.second != 0 && inData.contains(label.first); });
    const Instruction* jump = ends.jump && (hasTable || ends.missesCode) ? ends.jump
                              : hasTable                                 ? ends.anyJump
                                                                         : nullptr;
    const bool runsOn = ends.runsOff && number + 1 < assembly.functions.size();
    if (runsOn)
      entered_.insert(assembly.functions[number + 1].name);
    if (!jump && !runsOn)
      continue;
    reasons_[&code] = jump ? "a jump that may stay inside its function: " + cite(placeOf(*jump))
                           : "code that runs on into the next function";
    pending.push_back(&code);
  }
  entered_.erase("");
  for (size_t next = 0; next < pending.size(); ++next)
    for (const MachineFunction* caller : namers[pending[next]->name])
      if (reasons_.try_emplace(caller, "a callee that cannot be followed: " + pending[next]->name).second)
        pending.push_back(caller);
}

} // namespace wavecheck
