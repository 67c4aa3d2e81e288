#include "verify/comparisons/code_lines.h"

#include <llvm/ADT/STLExtras.h>

namespace wavecheck {
namespace {

std::vector<bool> reachableBlocks(const FunctionBlocks& function) {
  std::vector<bool> reached(function.blocks().size());
  for (std::vector<size_t> pending{0}; !pending.empty();) {
    const size_t block = pending.back();
    pending.pop_back();
    if (block >= reached.size() || reached[block])
      continue;
    reached[block] = true;
    if (function.blocks()[block].ending != Branching::Trap)
      llvm::append_range(pending, function.successors()[block]);
  }
  return reached;
}

} // namespace

std::vector<CodeLine> reachableLines(const MachineCode& code, const Abi& abi) {
  const bool preloads = llvm::is_contained(llvm::make_first_range(abi.specials), Special::PreloadedArguments);
  std::vector<CodeLine> lines;
  for (const FunctionBlocks& function : llvm::make_second_range(code.functions())) {
    std::vector<bool> reached = reachableBlocks(function);
    // Firmware that preloads a kernel's arguments skips the prologue that would load them.
    if (preloads && !reached.empty() && function.blocks()[0].ending == Branching::Jump)
      reached[0] = false;
    for (const auto [number, block] : llvm::enumerate(function.blocks())) {
      const size_t end = block.end + (block.ending == Branching::None ? 0 : 1);
      for (size_t index = block.first; reached[number] && index < end; ++index) {
        const MemoryClass memory = function.opcode(index).memory;
        lines.push_back({function.instruction(index).line, function.instruction(index).text,
                         index == block.first,
                         memory == MemoryClass::Store || memory == MemoryClass::Atomic});
      }
    }
  }
  return lines;
}

} // namespace wavecheck
