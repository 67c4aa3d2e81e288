#include "verify/static/memory_model/copy_waits.h"

#include "codegen/target/cdna5.h"
#include "semantics/isa/counters.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>

namespace wavecheck::memory_model {
namespace {

/// The counts that the source waits for, in rising order. Neighbouring waits may be merged, so they are one.
std::vector<unsigned> waitsIn(const llvm::Function& source, llvm::Intrinsic::ID wait) {
  std::vector<unsigned> counts;
  for (const llvm::BasicBlock* block : llvm::depth_first(&source)) {
    bool followsWait = false;
    for (const llvm::Instruction& instruction : *block) {
      const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
      if (!call || call->getIntrinsicID() != wait) {
        followsWait &= !instruction.mayReadOrWriteMemory();
        continue;
      }
      const unsigned count = llvm::cast<llvm::ConstantInt>(call->getArgOperand(0))->getZExtValue();
      if (std::exchange(followsWait, true))
        counts.back() = std::min(counts.back(), count);
      else
        counts.push_back(count);
    }
  }
  llvm::sort(counts);
  return counts;
}

} // namespace

void checkCopyWaits(const llvm::Function& source, const MachineFunction& code, const Target& target,
                    StaticReport& report) {
  if (!isCdna5(target))
    return;
  for (const auto& [wait, counter] : {std::pair(llvm::Intrinsic::amdgcn_s_wait_asynccnt, Counter::Async),
                                      std::pair(llvm::Intrinsic::amdgcn_s_wait_tensorcnt, Counter::Tensor)})
    for (const auto [stronger, count] : llvm::enumerate(waitsIn(source, wait))) {
      const auto suffices = [&](const Instruction& made) {
        return waitsOf(made, target.generation)[size_t(counter)] <= count;
      };
      if (count >= counterLimits(target.generation)[size_t(counter)] ||
          size_t(llvm::count_if(code.instructions, suffices)) > stronger)
        continue;
      // Two blocks may have come to share one wait, so it is no sure fault.
      return report.faults.push_back(
          {.check = "memory-model",
           .rule = "copy-wait",
           .source = "IntrinsicsAMDGPU.td",
           .verdict = Verdict::Inconclusive,
           .message = "the code waits less for its asynchronous copies than the source",
           .fix = "`" + spellWait(counter, count, target.generation) + "`"});
    }
}

} // namespace wavecheck::memory_model
