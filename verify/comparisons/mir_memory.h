#pragma once

#include "semantics/mir/target_mir.h"
#include "verify/comparisons/ordering_log.h"
#include "verify/core/result.h"

// What MIR says of its accesses beyond their addresses and values: memory operands, and fences.
namespace wavecheck {

/// Gives the source's accesses what their memory operands say. With `tracesAccesses`, a trace lists them.
class MemoryOperands final : public RewritingEffects {
public:
  MemoryOperands(Graph& graph, Effects& inner, const TargetMir& code, bool tracesAccesses)
      : RewritingEffects(graph, inner), code_(code), tracesAccesses_(tracesAccesses) {}

  void atLine(unsigned line, Term lanes) override;
  Bytes load(const Access& access) override;
  void store(const Access& access, Bytes value) override;
  Term atomic(const Access& access, const std::function<Term(Term old)>& update) override;

private:
  Access described(Access access, bool reads, bool writes);

  const TargetMir& code_;
  bool tracesAccesses_;
  const llvm::MachineInstr* instruction_ = nullptr;
};

/// Whether such a trace has a store that overlaps an access which memory operands may keep apart from it.
bool hasUndeclaredOverlap(llvm::ArrayRef<TraceLine> trace);

class MirOrderingLog final : public OrderingLog {
public:
  MirOrderingLog(Graph& graph, Effects& inner, const TargetMir& code)
      : OrderingLog(graph, inner), code_(code) {}

  void atLine(unsigned line, Term lanes) override;

private:
  const TargetMir& code_;
};

/// Whether it has a fence, or an access that acquires or releases.
bool ordersAccesses(const llvm::MachineFunction& function);
/// Whether it has a memory operand that is volatile or atomic, or a fence.
bool hasOrderedAccesses(const llvm::MachineFunction& function);
/// A fence or an atomic access of which `after` has fewer, in words; or nothing.
std::string lostOrdering(const llvm::MachineFunction& before, const llvm::MachineFunction& after);

} // namespace wavecheck
