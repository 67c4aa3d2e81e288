#pragma once

#include "verify/core/terms.h"
#include "verify/testing/judge.h"

namespace wavecheck {

/// Runs both sides on many inputs, and tells real differences from the source's freedoms.
class Tester {
public:
  /// `source` is a plain recording of that side. Throws Unsupported.
  Tester(Comparison& comparison, Recording source, uint64_t seed);

  /// Tests until there are `least` inputs, and on to `most` while the total work stays under `work`.
  void test(uint64_t least, uint64_t most, uint64_t work, const Deadline& deadline);
  /// Examines one input, and lets it teach the strategy.
  void test(const Witness& witness, std::optional<unsigned> suspect, const Deadline& deadline);
  /// Examines one on which a loop may run for very long.
  void testLongRun(const Witness& witness, unsigned suspect, const Deadline& deadline);
  /// Learns the strategy from one batch, and reports nothing.
  void learn();

  bool foundMiscompile() const { return finding_.kind == Judgement::Kind::Wrong; }
  bool foundDoubtful() const { return finding_.kind == Judgement::Kind::Doubtful; }
  /// Miscompile or Inconclusive if a difference was found; else Tested, or why nothing could be.
  Result result() const;
  /// The source's choices that matched the target best.
  Strategy strategy() const;
  const LinesRun& linesRun() const { return linesRun_; }
  const Recording& target() const { return target_; }
  const Batch::Statistics& statistics() const { return batch_.statistics; }

private:
  struct Suspect {
    Difference at;
    Reading first;
    bool varies = false;
    bool doubtful = false;
  };

  void runBatch(const Deadline& deadline);
  void applyStrategy(Batch& batch) const;
  size_t tuneStrategy(Batch& batch, size_t differences, llvm::ArrayRef<std::vector<uint32_t>> avoided = {});
  void explain(std::vector<Suspect>& suspects);
  void rerunWith(std::vector<Suspect>& suspects, bool onlyArbitrary);
  void markDoubtful(std::vector<Suspect>& suspects);
  void examine(const Witness& witness, std::optional<unsigned> suspect, const Deadline& deadline);
  void count(llvm::ArrayRef<Suspect> unexplained);
  std::vector<const TestPlan::Input*> inputsWith(Role role) const;
  llvm::APInt randomBits(unsigned width);

  Comparison& comparison_;
  Recording source_;
  Recording target_;
  TestPlan plan_;
  Sampler sampler_;
  Batch batch_;
  std::optional<Judge> judge_;
  std::vector<const TestPlan::Input*> options_;
  std::vector<uint32_t> choices_; ///< For each of options_.
  std::vector<std::vector<uint32_t>> refutedChoices_;
  Judgement finding_;
  LinesRun linesRun_;
  bool lanesRace_ = false;
  uint64_t inputs_ = 0;
  uint64_t tried_ = 0;
  unsigned batches_ = 0;
  unsigned examined_[3] = {}; ///< Firm, varying and doubtful suspects.
  unsigned fruitlessTunings_ = 0;
};

} // namespace wavecheck
