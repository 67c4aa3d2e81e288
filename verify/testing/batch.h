#pragma once

#include "semantics/state/sampler.h"
#include "verify/core/result.h"
#include "verify/testing/access_log.h"
#include "verify/testing/coverage.h"
#include "verify/testing/memory.h"
#include "verify/testing/plan.h"

#include <llvm/ADT/BitVector.h>

namespace wavecheck {

/// A place where the two sides disagree.
struct Difference {
  enum class Kind : uint8_t { Result, Memory, Preserved, Undefined, Barriers };

  Kind kind = Kind::Result;
  uint8_t lane = 0;
  uint16_t word = 0; ///< Within a result's element.
  uint32_t wave = 0;
  uint32_t index = 0; ///< Of the element, cell or preserved register.
};

/// The bits at such a place.
struct Reading {
  uint64_t expected = 0;
  uint64_t actual = 0;
  uint64_t wrong = 0;
};

/// Many waves, run on both sides.
class Batch {
public:
  Batch(const TestPlan& plan, size_t waves);

  /// Compare every bit that is not poison, loose or not.
  bool exact = false;
  unsigned mostIterations = 300;
  /// If set, the target's loops also end once it has done this much more than 200 times the source's work.
  std::optional<uint64_t> spareWork;
  /// Accesses and notes are logged for this many waves, from the first.
  size_t loggedWaves = 0;

  /// These two start a new batch, with every choice at 0.
  void fill(Sampler& sampler);
  void fill(const Witness& witness);
  void set(const TestPlan::Input& input, const llvm::APInt& value);
  void set(const TestPlan::Input& input, size_t wave, const llvm::APInt& value) {
    evaluator_.write(input.column, wave, value);
  }

  /// Runs both sides, switching off lanes that are undefined, too slow or not modelled until the rest are
  /// none of those.
  void runBoth();
  void runSource() { run(Side::Source); }
  void runTarget() { run(Side::Target); }

  std::vector<Difference> differences();
  Reading read(const Difference& difference);
  /// The lanes that ran on both sides.
  uint64_t liveLanes(size_t wave) const { return live_[wave] & (halted_[1][wave] != 0 ? 0 : ~uint64_t{0}); }
  /// Whether the last run of the source was undefined or was cut short in this wave.
  bool sourceStopped(size_t wave) const { return (halted_[0][wave] | undefined_[0][wave]) != 0; }
  Witness witness(size_t wave) const;
  llvm::APInt value(const Column& column, size_t wave, unsigned lane) const;

  /// A trace ends here. That of an endless loop would take gigabytes.
  static constexpr size_t mostNotes = 200'000;
  struct Note {
    const Step* step;
    uint64_t lanes;
    std::vector<llvm::APInt> values; ///< For each lane.
  };
  struct Log {
    AccessLog accesses;
    std::vector<Note> notes;
    std::vector<size_t> notesBefore; ///< For each access.

    /// Keeps the room, which may be megabytes.
    void clear() { accesses.clear(), notes.clear(), notesBefore.clear(); }
  };
  const Log& log(Side side, size_t wave) const { return logs_[size_t(side)][wave]; }

  const TestPlan& plan() const { return plan_; }
  size_t waves() const { return live_.size(); }
  TestMemory& memory() { return memory_; }

  /// What has happened over all batches so far.
  struct Statistics {
    uint64_t work = 0;       ///< Roughly in operations on one entry.
    unsigned iterations = 0; ///< The most that a loop has run.
    bool sourceTooSlow = false;
    bool targetTooSlow = false;
    std::string unmodelled;
    /// How often each step found the source undefined.
    std::map<const Step*, uint64_t> undefined;
  } statistics;

  /// Adds the lines that the target ran in those waves whose entry is not zero.
  void addLinesRun(llvm::ArrayRef<uint64_t> compared, LinesRun& lines);
  /// The step at which the target was last found undefined.
  const Step* fault() const { return fault_; }
  /// The barrier instructions that a side ran in a wave.
  unsigned barriers(Side side, size_t wave) const { return barriers_[size_t(side)][wave].count; }

private:
  struct Loop {
    unsigned iterations = 0;
    std::vector<uint64_t> waiting; ///< For an atomic operation: the lanes still to go, and those going now.
    std::vector<uint64_t> going;
  };

  struct Barriers {
    unsigned count = 0;
    uint64_t digest = 0;   ///< Of their kinds, in order.
    bool diverged = false; ///< Some lanes missed one, so the compiler decides how often the wave arrives.
  };

  void settle();
  void fillGivenArguments(Sampler& sampler);
  void noteReach(const Step& step);
  void passBarrier(Side side, const Step& step, size_t wave, uint64_t lanes);
  void run(Side side);
  void compute(size_t from, size_t to);
  /// Returns whether to go back to the step's partner.
  bool perform(Side side, const Step& step, Loop& loop);
  bool repeatLoop(Side side, const Step& step, Loop& loop);
  void chooseAtomicLanes(const Step& step, Loop& loop);
  void copy(const Column& from, const Column& to);
  uint64_t word64(const Column& column, size_t entry) const { return wordOf(evaluator_, column, entry); }
  bool isZeroThroughout(const Column& column) const;
  uint64_t lanesOf(Side side, const Step& step, size_t wave) const;
  void halt(Side side, size_t wave, uint64_t lanes, std::string_view unmodelled = {});
  void compareElement(uint32_t index, std::vector<Difference>& found);

  // In batch_memory.cpp.
  void access(Side side, const Step& step, size_t wave, uint64_t lanes);
  void accessInLane(Side side, const Step& step, size_t wave, unsigned lane, uint64_t address);
  uint64_t withGivenElements(const Cell& cell, const Access& load, unsigned lane, uint64_t contents) const;
  void initialise(Cell& cell, uint64_t mask, const Step* step, unsigned lane);
  bool isOwn(Side side, uint64_t address) const { return isOwnMemory(plan_.launch, side, address); }

  const TestPlan& plan_;
  unsigned lanes_;
  Evaluator evaluator_;
  TestMemory memory_;
  Sampler* sampler_ = nullptr;
  std::map<uint64_t, uint8_t> givenMemory_;
  uint64_t privateSeed_ = 0;
  std::vector<uint64_t> live_;
  std::vector<uint64_t> undefined_[2];
  std::vector<uint64_t> halted_[2]; ///< Too slow, or not modelled.
  std::vector<Log> logs_[2];
  uint64_t iterations_[2] = {};
  uint64_t workAtStart_ = 0; ///< Of the latest run.
  uint64_t sourceWork_ = 0;
  std::vector<Barriers> barriers_[2];
  const Step* fault_ = nullptr;
  /// For each Reach step, the waves that made it in this run. It is empty once its lines are counted.
  std::vector<llvm::BitVector> reached_;
};

} // namespace wavecheck
