#pragma once

#include "verify/groups/group_judge.h"

namespace wavecheck {

constexpr uint64_t mostWorkOfReplay = 20'000'000'000;

/// Runs an input once more while watching one work-item, and puts what happened into words.
class GroupReporter {
public:
  /// Throws Unsupported.
  explicit GroupReporter(Comparison& comparison);

  /// Judges the input, and shows the first work-item that differs, or else the first of all. Throws
  /// InputError.
  Replay report(const Witness& witness);

private:
  const GroupRun::Touch* firstWrongStore(const Discrepancy& exhibit);
  Counterexample counterexampleOf(const GroupInput& input, const GroupJudgement& judgement);
  std::vector<ShownValue> showInputs(unsigned item);
  std::vector<ShownValue> showStores(Side side, unsigned item);
  ShownValue showSeen(const Discrepancy& exhibit, Side side);
  void addExcerpt(const GroupInput& input, const Discrepancy& exhibit, Counterexample& counterexample);
  GroupJudgement watch(const GroupInput& input, unsigned item);

  Comparison& comparison_;
  Recording source_;
  Recording target_;
  TestPlan plan_;
  KernelUses uses_;
  GroupJudge judge_;
  uint64_t mostWork_ = mostWorkOfReplay;
};

/// What a verdict from runs of whole groups rests on.
std::vector<std::string> assumptionsOf(const TestPlan& plan, const KernelUses& uses, bool sampledChoices);
/// Why a run gave nothing to compare, naming the instruction.
std::string describeEnding(const GroupRun::Ending& ending);

} // namespace wavecheck
