#pragma once

#include "verify/groups/barriers.h"
#include "verify/groups/group_input.h"
#include "verify/groups/shared_memory.h"
#include "verify/testing/excerpt.h"

#include <llvm/ADT/DenseSet.h>

#include <bit>
#include <bitset>
#include <deque>

namespace wavecheck {

/// Runs one work-group on either side. Each wave has its own registers and its own place in the code. A wave
/// runs until it waits at a barrier, spins without effect or ends, and then the next one has its turn.
class GroupRun {
public:
  /// Both must outlive this.
  GroupRun(const TestPlan& plan, const KernelUses& uses);

  /// How a side's run ended, and where.
  struct Ending {
    enum class Kind : uint8_t {
      Finished,
      Undefined,
      Unmodelled,
      Race,      ///< The result depends on an order that nothing in the source fixes.
      Divergent, ///< Only some of a wave's lanes reached a barrier.
      Stuck,     ///< Every wave waits for something that no other will do.
      TooSlow,
      Astray, ///< The target has done so much that the source does not that going on is pointless.
    };
    Kind kind = Kind::Finished;
    const Step* step = nullptr;
    unsigned item = 0;
  };
  struct Passage {
    Barriers::Event event;
    const Step* step = nullptr;
  };
  struct Touch {
    const Step* step = nullptr;
    uint64_t address = 0;
    unsigned item = 0;
    llvm::APInt value;
    size_t tracePosition = 0; ///< The length of the side's trace when it was made.
  };
  /// How often the target ran some lines, for guiding the search.
  struct Reach {
    uint32_t times = 0; ///< The most for one wave.
    uint32_t lanes = 0; ///< Summed over all runs of all waves.
    bool partly = false;
    bool fully = false;
  };

  /// Starts afresh on an input, which must outlive the runs, with each of the source's choices at its usual
  /// value.
  void start(const GroupInput& input);
  /// Makes the source's choices of one role anew, and gives the others their usual values, as seed 0 does to
  /// all. Memory that nothing has written goes with Arbitrary.
  void choose(Role role, uint64_t seed);
  /// Gives a disputed rule its other reading, or with no id gives all their likely one.
  void dispute(std::string_view id);

  Ending runSource(uint64_t mostWork) { return run(Side::Source, mostWork); }
  /// The source must have finished its last run, whose values the target shares.
  Ending runTarget(uint64_t mostWork) { return run(Side::Target, mostWork); }

  const TestPlan& plan() const { return plan_; }
  unsigned items() const { return input_->items(); }
  unsigned waves() const { return waveCount_; }
  unsigned lanes() const { return lanes_; }
  SharedMemory& memory() { return memory_; }
  bool isOwn(Side side, uint64_t address) const;
  const Evaluator& registers(unsigned wave) const { return waves_[wave].registers; }
  const std::vector<Passage>& passages(Side side, unsigned wave) const {
    return waves_[wave].passages[size_t(side)];
  }
  /// The target's first load from a page of global memory that the source does not touch.
  const std::optional<Touch>& strayLoad() const { return strayLoad_; }
  bool sourceTouchesPage(uint64_t address) const;
  /// A digest of the addresses that the source accessed, in any order.
  uint64_t footprint() const { return footprint_; }
  bool readUnwritten() const { return readUnwritten_; } ///< Among the source's own variables.
  /// A store of the source whose bytes are contested, if all that it leaves for its caller are.
  const Step* onlyContested();
  /// The contested bytes of a word in which the target has left what some work-item of the source may.
  uint8_t fairlyWon(uint64_t place, const Word& word) const;
  /// For each step of the target.
  const std::vector<Reach>& reaches() const { return reaches_; }

  /// Both of these change the order of the source's atomics, and last until the next `start`.
  bool lastWaveFirst = false;
  bool lastLaneFirst = false;
  /// Goes on after a race, and past a barrier that only some lanes reach.
  bool ignoresRaces = false;
  /// While this is set, all stores are logged, and so are this work-item's loads and notes.
  std::optional<unsigned> watchedItem;
  /// Each log and trace ends here. Those of an endless loop would take gigabytes.
  static constexpr size_t mostLogged = 2'000'000;
  std::vector<Touch> logs[2];
  Trace traces[2];
  /// Over all runs so far, roughly in operations on one lane.
  uint64_t work = 0;

private:
  struct Loop {
    uint64_t iterations = 0;
    uint64_t changes = 0; ///< The wave's, when this iteration began.
  };
  struct Wave {
    explicit Wave(const Tape& tape) : registers(tape, 1) {}

    Evaluator registers;
    unsigned index = 0;
    uint64_t exec = 0;
    size_t step = 0;     ///< The next to perform.
    size_t position = 0; ///< On the tape.
    bool waiting = false;
    bool ended = false;
    uint64_t queued = 0; ///< The lanes that have yet to make an atomic operation, and those making it now.
    uint64_t going = 0;
    uint64_t changes = 0; ///< Counts what it has done that another wave can see.
    std::vector<Loop> loops;
    std::vector<uint32_t> reached;
    std::vector<uint64_t> latestLanes; ///< For each step.
    std::vector<Passage> passages[2];
  };

  void addWave();
  void setInputs(Wave& wave);
  void setAll(const TestPlan::Input& input, const llvm::APInt& value);
  Ending run(Side side, uint64_t mostWork);
  void resume(Wave& wave);
  /// Returns whether the wave keeps its turn.
  bool perform(Wave& wave, const Step& step);
  bool repeatLoop(Wave& wave, const Step& step, uint64_t lanes);
  bool synchronise(Wave& wave, const Step& step, uint64_t lanes);
  void chooseAtomicLanes(Wave& wave, const Step& step);
  void copy(Wave& wave, const Column& from, const Column& to) const;
  void stop(Ending::Kind kind, const Step& step, unsigned item);
  unsigned itemOf(const Wave& wave, uint64_t lanes) const {
    return wave.index * lanes_ + std::countr_zero(lanes);
  }

  // In group_accesses.cpp.
  struct Piece;
  void access(Wave& wave, const Step& step, uint64_t lanes);
  bool admits(Wave& wave, const Step& step, uint64_t address, unsigned item);
  void load(Wave& wave, const Step& step, const Piece& piece);
  void store(Wave& wave, const Step& step, const Piece& piece);
  void initialise(Wave& wave, const Step& step, const Piece& piece, uint8_t flags);
  void orderLoad(const Step& step, const Piece& piece);
  void orderStore(const Step& step, const Piece& piece, uint8_t changed);
  void noteContenders(const Step& step, const Piece& piece, uint32_t before, uint8_t wasOpen);
  bool tookOtherBranch(Stamp earlier, uint32_t earlierStep, const Step& step, Stamp present) const;
  void notePromises(const Step& step, const Piece& piece);

  const TestPlan& plan_;
  const KernelUses& uses_;
  unsigned lanes_;
  const GroupInput* input_ = nullptr;
  std::deque<Wave> waves_;
  unsigned waveCount_ = 0;
  SharedMemory memory_;
  Ordering ordering_;
  Barriers barriers_{ordering_};
  llvm::DenseMap<uint64_t, Clock> released_; ///< What atomic and volatile writes pass on, by place.
  /// The values that the source wrote to each contested byte, by the address of its word.
  llvm::DenseMap<uint64_t, std::array<std::bitset<256>, 4>> contenders_;
  llvm::DenseSet<uint64_t> sourcePages_;
  uint64_t latestPage_ = 0;
  std::optional<Touch> strayLoad_;
  std::vector<Reach> reaches_;
  /// Each word of a side's own memory that nothing has written. The sides lay it out differently, so all its
  /// bytes are alike.
  uint32_t unwritten_[2] = {};
  bool readUnwritten_ = false;
  bool anyContested_ = false;
  uint64_t footprint_ = 0;

  // Of the run in progress.
  Side side_ = Side::Source;
  const std::vector<Step>* steps_ = nullptr;
  std::optional<Ending> ending_;
  uint64_t workLimit_ = 0;
  uint64_t progress_ = 0; ///< Counts all but waiting and spinning.
  uint64_t strays_ = 0;
};

} // namespace wavecheck
