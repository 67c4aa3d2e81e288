#pragma once

#include "verify/groups/discrepancy.h"

#include <set>

namespace wavecheck {

/// What one work-group's input shows.
struct GroupJudgement {
  enum class Kind : uint8_t {
    Skipped, ///< The source gave nothing to compare with. `ending` says why.
    Unended, ///< The target was cut short, with nothing wrong so far.
    Agrees,
    Doubtful, ///< It differs under the likely reading of the disputed rule `doubt`.
    Differs,  ///< In ways that none of the source's sampled choices comes near.
  };

  Kind kind = Kind::Agrees;
  GroupRun::Ending ending;
  std::vector<Discrepancy> discrepancies; ///< The best exhibit first.
  std::string doubt;
  bool sampledChoices = false; ///< Some difference was put down to rounding.
};

/// Runs inputs on both sides, and tells real differences from the source's freedoms.
///
/// Choices that meet across lanes and barriers are too many to exclude one by one. So the source is run again
/// under a sample of them. A float counts as wrong only if it is many times further off than any sample moves
/// it, and anything else only if no sample moves it at all.
class GroupJudge {
public:
  GroupJudge(const TestPlan& plan, const KernelUses& uses) : plan_(plan), uses_(uses), run_(plan, uses) {}

  /// `mostWork` bounds one run of the source.
  GroupJudgement judge(const GroupInput& input, uint64_t mostWork);
  /// Runs both sides once, with the usual choices. Only small errors that are known to be choices are left
  /// out.
  GroupJudgement compare(const GroupInput& input, uint64_t mostWork);

  GroupRun& run() { return run_; }

private:
  struct Suspect;

  bool sampleUndef(std::vector<Discrepancy>& discrepancies);
  bool sampleRounding(std::vector<Discrepancy>& discrepancies);
  bool vanishesInAnotherOrder(llvm::ArrayRef<Discrepancy> discrepancies);
  void weighDoubts(GroupJudgement& judgement);
  bool rerunSource();
  GroupRun::Ending runTarget();

  const TestPlan& plan_;
  const KernelUses& uses_;
  GroupRun run_;
  bool isPatient_ = false;  ///< The target gets long enough to tell a runaway loop from a slow one.
  uint64_t sourceWork_ = 0; ///< Of the input in hand.
  /// The source's stores, by instruction, whose values have been seen to move with its choices.
  std::set<const llvm::Instruction*> roundedStores_;
};

} // namespace wavecheck
