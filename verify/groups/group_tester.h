#pragma once

#include "process/deadline.h"
#include "verify/groups/breeder.h"
#include "verify/groups/group_judge.h"
#include "verify/testing/coverage.h"

namespace wavecheck {

/// Tests a kernel a whole work-group at a time.
class GroupTester {
public:
  /// The comparison's launch must have a `group`. Throws Unsupported.
  GroupTester(Comparison& comparison, uint64_t seed);

  struct Effort {
    uint64_t inputs = 0;   ///< It stops once so many work-items have run and the search finds nothing new.
    unsigned patience = 0; ///< The groups in a row that must find nothing new, if all lines have run.
    uint64_t work = 0;
  };
  void test(const Effort& effort, const Deadline& deadline);
  /// Tries one input that `isOfGroup`.
  void test(const Witness& witness);

  /// For a kernel that races on every input. Both sides run in one order, so they mostly agree all the same.
  bool agreesInOneOrder(const Deadline& deadline);

  bool foundMiscompile() const { return finding_.verdict == Verdict::Miscompile; }
  bool foundDoubtful() const { return finding_.counterexample && !foundMiscompile(); }
  /// Where nothing was compared, what stopped most runs.
  GroupRun::Ending commonestEnding() const;
  bool comparedAny() const { return groups_ > 0; }
  /// Miscompile or Inconclusive if a difference was found; else Tested, or why nothing could be.
  Result result() const;
  const LinesRun& linesRun() const { return linesRun_; }

private:
  void examine(const GroupInput& input);
  void testCorners(uint64_t work, const Deadline& deadline);
  bool recurs(const GroupInput& input, const Discrepancy& exhibit);
  GroupInput simplify(GroupInput input, const Discrepancy& exhibit);
  void report(const GroupInput& input, const GroupJudgement& judgement);

  Comparison& comparison_;
  Recording source_;
  Recording target_;
  TestPlan plan_;
  KernelUses uses_;
  GroupJudge judge_;
  Breeder breeder_;
  size_t lines_;

  uint64_t workOfRun_ = 0;
  unsigned doublings_ = 0; ///< Of the work of a run, until one ended.
  LinesRun linesRun_;
  uint64_t groups_ = 0;
  uint64_t items_ = 0;
  unsigned stale_ = 0; ///< Groups since the last that did something new.
  bool sampledChoices_ = false;
  bool targetTooSlow_ = false;
  bool lostDifference_ = false; ///< One did not show again when it was to be reported.
  std::map<std::pair<GroupRun::Ending::Kind, const Step*>, unsigned> skipped_;
  /// The stores that differed on one input, where rounding may yet be to blame.
  std::map<const Step*, GroupInput> unconfirmed_;
  Result finding_{.verdict = Verdict::Tested};
};

} // namespace wavecheck
