#pragma once

#include "verify/static/waits/counted_code.h"

#include <llvm/ADT/ArrayRef.h>

namespace wavecheck::waits {

/// A hold that may still be in force.
struct InFlight {
  uint32_t hold = 0;
  uint32_t origin = 0; ///< The step that began it, on the path that gave `later`.
  uint8_t later = 0;   ///< The fewest operations of its queue that any path has issued since.
};

/// How a step breaks a hold.
struct Conflict {
  enum class Kind { Read, Write, Return } kind = Kind::Read;
  Span registers;
};

/// What may be in flight before each step, over all paths.
class Analysis {
public:
  explicit Analysis(CountedCode code);

  const CountedCode& code() const { return code_; }

  struct Violation {
    InFlight operation;
    uint32_t use = 0;
    Conflict conflict;
  };
  /// The nearest use for each operation that is not waited for, in the order of the uses.
  const std::vector<Violation>& violations() const { return violations_; }

  /// Visits each reachable step that is a wait, with what is in flight before it.
  void forEachWait(llvm::function_ref<void(uint32_t step, llvm::ArrayRef<InFlight>)> visit) const;

  /// Whether the waits of `step` show the operation to be complete.
  bool completes(uint32_t step, const InFlight& operation) const;

  bool hidesCountsAt(uint32_t step) const { return countsHidden_[step]; }

  /// The steps of a shortest path from `start`, on which `operation` is still in flight when it comes to
  /// `use`, or to any conflict if that is not given. `budget` pays for each step that is looked at.
  std::optional<std::vector<size_t>> pathToConflict(InFlight operation, uint32_t start,
                                                    std::optional<uint32_t> use, size_t& budget) const;

private:
  using State = std::vector<InFlight>; ///< Ordered by hold.
  using Visitor = llvm::function_ref<void(uint32_t step, State&)>;

  bool onlyFallsThrough(uint32_t step) const;
  void findFixedPoint();
  void findViolations();
  /// Runs from `start` to the end of its block, and returns the last step.
  uint32_t runBlock(uint32_t start, State& state, Visitor beforeWaits = {}, Visitor afterWaits = {}) const;
  bool hidesCounts(const State& state) const;
  bool completes(const CountedStep& step, const InFlight& operation, bool countsHidden) const;
  /// Counts what `step` issues against `operation`. False once that must be complete.
  bool outlasts(const CountedStep& step, InFlight& operation) const;
  void issue(uint32_t step, State& state) const;
  std::optional<Conflict> conflict(const CountedStep& step, const InFlight& operation) const;

  CountedCode code_;
  std::vector<bool> beginsBlock_;
  std::vector<bool> countsHidden_;
  std::map<uint32_t, State> blockStates_; ///< Of the reachable blocks.
  std::vector<Violation> violations_;
};

/// For a program that has no violation.
std::vector<WaitAdvice> advise(const Analysis& analysis);

} // namespace wavecheck::waits
