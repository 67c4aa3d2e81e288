#include "verify/static/waits/analysis.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>

namespace wavecheck::waits {
namespace {

/// Advice is a courtesy, so it stops once it has looked at each step this many times on average.
constexpr size_t visitsPerStep = 500;

struct Loop {
  size_t size = 0;
  llvm::DenseSet<uint32_t> holds; ///< Those begun inside.
};

/// The innermost loop around each step, among loops that have a single way in.
class Loops {
public:
  Loops(const CountedCode& code, size_t& budget)
      : code_(code), predecessors_(code.steps.size()), innermost_(code.steps.size(), none) {
    for (const auto& [header, latches] : findBackEdges())
      addLoop(header, latches, budget);
  }

  const Loop* around(uint32_t step) const {
    return innermost_[step] == none ? nullptr : &loops_[innermost_[step]];
  }

private:
  static constexpr size_t none = SIZE_MAX;

  /// Searches depth first, and notes predecessors on the way.
  std::map<uint32_t, std::vector<uint32_t>> findBackEdges() {
    enum Mark : uint8_t { New, Open, Closed };
    std::vector<Mark> marks(code_.steps.size(), New);
    std::map<uint32_t, std::vector<uint32_t>> latches;
    std::vector<std::pair<uint32_t, unsigned>> stack{{0, 0}};
    while (!stack.empty()) {
      uint32_t step = stack.back().first;
      unsigned edge = stack.back().second++;
      llvm::ArrayRef<uint32_t> successors = code_.steps[step].successors;
      marks[step] = edge < successors.size() ? Open : Closed;
      if (marks[step] == Closed) {
        stack.pop_back();
        continue;
      }
      uint32_t next = successors[edge];
      predecessors_[next].push_back(step);
      if (marks[next] == Open)
        latches[next].push_back(step);
      else if (marks[next] == New)
        stack.emplace_back(next, 0);
    }
    return latches;
  }

  void addLoop(uint32_t header, std::vector<uint32_t> work, size_t& budget) {
    llvm::DenseSet<uint32_t> body{header};
    while (!work.empty()) {
      uint32_t step = work.back();
      work.pop_back();
      if (!body.insert(step).second)
        continue;
      if (step == 0 || budget == 0)
        return;
      --budget;
      llvm::append_range(work, predecessors_[step]);
    }
    Loop& loop = loops_.emplace_back(Loop{body.size()});
    for (uint32_t step : body) {
      loop.holds.insert_range(code_.steps[step].holds);
      if (!around(step) || around(step)->size > loop.size)
        innermost_[step] = loops_.size() - 1;
    }
  }

  const CountedCode& code_;
  std::vector<llvm::SmallVector<uint32_t, 2>> predecessors_;
  std::vector<size_t> innermost_;
  std::vector<Loop> loops_;
};

class Adviser {
public:
  explicit Adviser(const Analysis& analysis)
      : analysis_(analysis), code_(analysis.code()), budget_(visitsPerStep * code_.steps.size()),
        loops_(code_, budget_) {}

  std::vector<WaitAdvice> advise() {
    analysis_.forEachWait([&](uint32_t step, llvm::ArrayRef<InFlight> before) {
      if (mayOrderMemory(step, before))
        return;
      for (size_t counter = 0; counter < counterCount; ++counter)
        if (code_.steps[step].waits[counter] != noWait && isChecked(static_cast<Counter>(counter)))
          adviseOn(step, static_cast<Counter>(counter), before);
    });
    return std::move(advice_);
  }

private:
  bool isChecked(Counter counter) const {
    return counter == Counter::Load || counter == Counter::Data || counter == Counter::Export ||
           (counter != Counter::Store && code_.generation >= Generation::Gfx12);
  }

  /// Waits on entry, and those that the memory model may have asked for, do more than guard registers.
  bool mayOrderMemory(uint32_t step, llvm::ArrayRef<InFlight> before) const {
    uint32_t first = step;
    uint32_t next = step;
    constexpr uint32_t longestRun = 2 * counterCount;
    while (first > 0 && code_.steps[first - 1].isWait && step - first < longestRun)
      --first;
    while (code_.steps[next].isWait && next - step < longestRun)
      ++next;
    bool waitsForIdle = llvm::count(code_.steps[step].waits, 0) == counterCount;
    if (waitsForIdle || first == 0 || code_.steps[first - 1].synchronises || code_.steps[next].synchronises)
      return true;
    return llvm::any_of(before, [&](const InFlight& operation) {
      const Hold& hold = code_.holds[operation.hold];
      return hold.isCallers || hold.hidesCounts || code_.steps[operation.origin].synchronises;
    });
  }

  /// What this wait completes through `counter`, and would otherwise be used too early.
  std::vector<InFlight> guardedBy(uint32_t step, Counter counter, llvm::ArrayRef<InFlight> before) {
    std::vector<InFlight> guarded;
    for (const InFlight& operation : before) {
      const Hold& hold = code_.holds[operation.hold];
      uint8_t ownCount = code_.steps[step].waits[static_cast<size_t>(hold.counter)];
      // Another counter's operation that its own counter does not complete is a store whose data is held.
      bool concerned = hold.counter == counter || ownCount > operation.later;
      if (concerned && analysis_.completes(step, operation) &&
          analysis_.pathToConflict(operation, step + 1, std::nullopt, budget_))
        guarded.push_back(operation);
    }
    return guarded;
  }

  void adviseOn(uint32_t step, Counter counter, llvm::ArrayRef<InFlight> before) {
    std::vector<InFlight> guarded = guardedBy(step, counter, before);
    if (budget_ == 0)
      return;
    unsigned count = code_.steps[step].waits[static_cast<size_t>(counter)];
    std::string name = nameOf(counter, code_.generation) + "(" + std::to_string(count) + ")";
    if (guarded.empty()) {
      advice_.push_back({WaitAdvice::Kind::Unneeded, step, name + " guards no register"});
      return;
    }
    unsigned enough = code_.limits[static_cast<size_t>(counter)] - 1;
    for (const InFlight& operation : guarded)
      enough =
          std::min<unsigned>(enough, code_.holds[operation.hold].counter == counter ? operation.later : 0);
    if (enough > count)
      advice_.push_back({WaitAdvice::Kind::TooStrong, step, name + " could be " + std::to_string(enough)});
    const Loop* loop = loops_.around(step);
    if (loop && llvm::none_of(
                    guarded, [&](const InFlight& operation) { return loop->holds.contains(operation.hold); }))
      advice_.push_back(
          {WaitAdvice::Kind::Hoistable, step,
           name + " guards only what was issued before its loop, and could move in front of it"});
  }

  const Analysis& analysis_;
  const CountedCode& code_;
  size_t budget_;
  Loops loops_;
  std::vector<WaitAdvice> advice_;
};

} // namespace

std::vector<WaitAdvice> advise(const Analysis& analysis) { return Adviser(analysis).advise(); }

} // namespace wavecheck::waits
