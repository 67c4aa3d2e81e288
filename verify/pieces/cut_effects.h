#pragma once

#include "verify/proving/symbolic_effects.h"

#include <set>

namespace wavecheck::pieces {

/// A point at which both sides must have made the same accesses.
struct Cut {
  enum class Kind : uint8_t { Signal, Wait, Entry, Repeat, Return };

  Kind kind = Kind::Return;
  Term guard;   ///< The lanes that meet a barrier.
  Term isFirst; ///< What a Signal gives.
  Term memory;  ///< Stands for the memory after it.
  const llvm::Instruction* barrier = nullptr;
};

/// The words of a side's own memory that some loop writes: each the number of one of the source's objects, or
/// -1 for the frame, and an offset.
using StackWords = std::set<std::pair<int, int64_t>>;

/// One side's effects, with LDS as memory that both can see. Words of the stack go round loops as registers
/// do.
class CutEffects : public SymbolicEffects {
public:
  using Iteration = std::function<LoopState(std::vector<Term>)>;

  CutEffects(const Launch& launch, Side side, StackWords carried);

  /// If this has more than the walk began with, the walk has missed them, and must be made again.
  const StackWords& wordsWritten() const { return written_; }

  Term epoch() const final { return memory_ ? trunc(memory_, 32) : graph_.constant(32, 0); }
  Term synchronise(const Synchronisation& event) final;
  std::vector<Term> loop(std::vector<Term> values, const Iteration& iteration) final;

protected:
  /// As `loop`. Each place has the words of the stack at the end of its state.
  virtual std::vector<Term> cutLoop(std::vector<Term> values, const Iteration& iteration) = 0;
  virtual Term meetBarrier(Cut::Kind kind, Term guard) = 0;
  virtual void meetFence() {}
  void write(const Access& access, Bytes value) override;
  /// A cut forgets each store that is not surely to this side's own memory, so none of them may be.
  void ruleOutOwnStores();
  Term variable(unsigned width, bool perLane, Hint hint = {});

private:
  std::vector<Term> readWords(llvm::ArrayRef<Term> addresses);
  void writeWords(llvm::ArrayRef<Term> addresses, llvm::ArrayRef<Term> values, Term guard);

  StackWords carried_;
  StackWords written_;
  unsigned loopDepth_ = 0;
};

} // namespace wavecheck::pieces
