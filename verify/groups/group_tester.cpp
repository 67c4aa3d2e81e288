#include "verify/groups/group_tester.h"

#include "support/errors.h"
#include "verify/groups/group_report.h"

namespace wavecheck {
namespace {

using Kind = GroupJudgement::Kind;
using Ended = GroupRun::Ending::Kind;

constexpr RecordingOptions forGroups{.wholeGroups = true};
/// The scalar evaluator is about a hundred times slower, so it repeats only runs of this size.
constexpr uint64_t mostWorkRepeated = 30'000'000;

bool showsLike(const GroupJudgement& judgement, const Discrepancy& exhibit) {
  return judgement.kind == Kind::Differs &&
         llvm::any_of(judgement.discrepancies, [&](const Discrepancy& each) {
           return each.kind == exhibit.kind && each.source == exhibit.source;
         });
}

} // namespace

GroupTester::GroupTester(Comparison& comparison, uint64_t seed)
    : comparison_(comparison), source_(record(comparison, Side::Source, forGroups)),
      target_(record(comparison, Side::Target, forGroups)),
      plan_(comparison, source_, target_, bestInstructionSet()), uses_(plan_), judge_(plan_, uses_),
      breeder_(uses_, comparison.launch(), seed), lines_(comparison.targetLines().size()) {}

/// Whether the same store differs on a second input.
bool GroupTester::recurs(const GroupInput& input, const Discrepancy& exhibit) {
  constexpr unsigned tries = 4;
  if (!unconfirmed_.try_emplace(exhibit.source, input).second)
    return true;
  for (unsigned attempt = 0; attempt < tries; ++attempt)
    if (showsLike(judge_.judge(breeder_.reseeded(input), 2 * workOfRun_), exhibit))
      return true;
  return false;
}

/// Makes the group and the sizes small where the difference stays.
GroupInput GroupTester::simplify(GroupInput input, const Discrepancy& exhibit) {
  const GroupInput original = input;
  const GroupLaunch& launch = *plan_.launch.group;
  const uint64_t limit = judge_.run().work + 4 * workOfRun_;
  const auto adopt = [&](llvm::function_ref<void(GroupInput&)> change) {
    GroupInput changed = input;
    change(changed);
    const bool stays = judge_.run().work < limit && changed.items() >= launch.leastItems &&
                       showsLike(judge_.compare(changed, workOfRun_), exhibit);
    if (stays)
      input = std::move(changed);
    return stays;
  };
  for (unsigned axis = 0; axis < 3; ++axis) {
    if (input.id[axis] != 0)
      adopt([&](GroupInput& each) { each.id[axis] = 0; });
    while (!launch.size && input.size[axis] > 1 && adopt([&](GroupInput& each) { each.size[axis] /= 2; })) {
    }
  }
  for (size_t index = 0; index < input.scalars.size(); ++index)
    while (uses_.scalars[index].use.isCount() && input.scalars[index].ugt(1) &&
           adopt([&](GroupInput& each) { each.scalars[index].lshrInPlace(1); })) {
    }
  for (size_t index = 0; index < input.scalars.size(); ++index)
    if (uses_.scalars[index].use.isPointer() && input.scalars[index] != breeder_.usualPointer(index))
      adopt([&](GroupInput& each) { each.scalars[index] = breeder_.usualPointer(index); });
  return showsLike(judge_.judge(input, workOfRun_), exhibit) ? input : original;
}

void GroupTester::report(const GroupInput& input, const GroupJudgement& judgement) {
  // Each run of a runaway loop is long, and its input is small already.
  const bool differs =
      judgement.kind == Kind::Differs && judgement.discrepancies.front().kind != Discrepancy::Kind::Runaway;
  const bool wasLost = std::exchange(lostDifference_, true);
  const GroupInput simple = differs ? simplify(input, judgement.discrepancies.front()) : input;
  // Little is reported on the word of the SIMD kernels alone.
  const uint64_t before = judge_.run().work;
  if (differs && judge_.compare(simple, workOfRun_).kind == Kind::Differs &&
      judge_.run().work - before < mostWorkRepeated) {
    const TestPlan plan(comparison_, source_, target_, InstructionSet::Scalar);
    const KernelUses uses(plan);
    if (GroupJudge(plan, uses).compare(simple, UINT64_MAX / 1024).kind != Kind::Differs)
      return;
  }
  GroupReporter reporter(comparison_);
  for (const GroupInput* each : {&simple, &input})
    if (Result result = reporter.report(witnessOf(*each, uses_)).result; result.counterexample) {
      finding_ = std::move(result);
      lostDifference_ = wasLost;
      return;
    }
}

void GroupTester::examine(const GroupInput& input) {
  const uint64_t before = judge_.run().work;
  const GroupJudgement judgement = judge_.judge(input, workOfRun_);
  switch (judgement.kind) {
  case Kind::Skipped:
    ++skipped_[{judgement.ending.kind, judgement.ending.step}];
    if (judgement.ending.kind == Ended::TooSlow)
      breeder_.shrink(input);
    break;
  case Kind::Unended:
    targetTooSlow_ = true;
    breeder_.shrink(input);
    break;
  case Kind::Doubtful:
    if (!finding_.counterexample)
      report(input, judgement);
    break;
  case Kind::Differs:
    if (!uses_.choosesRounding || judgement.discrepancies.front().kind == Discrepancy::Kind::Runaway ||
        recurs(input, judgement.discrepancies.front()))
      report(input, judgement);
    break;
  case Kind::Agrees:
    ++groups_;
    items_ += input.items();
    sampledChoices_ |= judgement.sampledChoices;
    stale_ = breeder_.keep(input, judge_.run().reaches(), judge_.run().work - before) ? 0 : stale_ + 1;
    if (stale_ != 0)
      break;
    linesRun_.insert(target_.linesAlwaysRun.begin(), target_.linesAlwaysRun.end());
    for (const auto [step, reach] : llvm::zip(plan_.part(Side::Target).steps, judge_.run().reaches()))
      if (reach.times > 0)
        linesRun_.insert(step.lines.begin(), step.lines.end());
  }
}

void GroupTester::testCorners(uint64_t work, const Deadline& deadline) {
  constexpr size_t mostRuns = 64;
  const uint64_t limit = judge_.run().work + work;
  for (size_t number = 0; number < std::min(breeder_.corners(), mostRuns) && !foundMiscompile() &&
                          judge_.run().work < limit && !deadline.passed();
       ++number)
    if (const std::optional<GroupInput> input = breeder_.corner(number))
      examine(*input);
}

void GroupTester::test(const Effort& effort, const Deadline& deadline) {
  // Runs are kept short at first, so that there are many. They get longer if few end.
  constexpr unsigned runsAtLeast = 100, runsOfLongest = 4, runsWithoutHope = 12;
  const uint64_t start = judge_.run().work;
  const uint64_t withoutLoops = 4 * plan_.tape.position() * largestGroup / plan_.exec.width * 32;
  unsigned runs = 0, slowRuns = 0;
  const auto isDone = [&] {
    // A difference that is not yet settled is worth a longer search.
    const unsigned interest = finding_.counterexample || !unconfirmed_.empty() || targetTooSlow_ ? 4 : 1;
    const unsigned patience = (linesRun_.size() >= lines_ ? 1 : 4) * interest * effort.patience;
    return (items_ >= effort.inputs && stale_ >= patience) ||
           (groups_ == 0 && slowRuns == 0 && runs >= runsWithoutHope * effort.patience) ||
           judge_.run().work - start >= interest * effort.work || deadline.passed();
  };
  for (; !foundMiscompile() && (runs == 0 || !isDone()); ++runs) {
    const uint64_t usual = std::max(effort.work / runsAtLeast, withoutLoops);
    doublings_ = groups_ == 0 ? slowRuns / 3 : doublings_;
    const unsigned doublings = doublings_ + (runs % 16 == 15 ? 2 : 0);
    workOfRun_ = std::max(usual, std::min(usual << std::min(doublings, 8U), effort.work / runsOfLongest));
    const uint64_t before = judge_.run().work;
    examine(breeder_.next());
    slowRuns += judge_.run().work - before >= workOfRun_ ? 1 : 0;
  }
  if (groups_ > 0)
    testCorners(effort.work / 8, deadline);
}

bool GroupTester::agreesInOneOrder(const Deadline& deadline) {
  constexpr unsigned runs = 32;
  judge_.run().ignoresRaces = true;
  bool compared = false;
  for (unsigned run = 0; run < runs && (run == 0 || !deadline.passed()); ++run) {
    const Kind kind = judge_.judge(breeder_.next(), workOfRun_).kind;
    if (kind != Kind::Skipped && kind != Kind::Agrees)
      return false;
    compared |= kind == Kind::Agrees;
  }
  return compared;
}

void GroupTester::test(const Witness& witness) {
  workOfRun_ = mostWorkOfReplay / 8;
  try {
    examine(inputOf(witness, uses_, *plan_.launch.group));
  } catch (const InputError&) {
    // A stored witness may be for a launch that this kernel no longer allows. The search finds another.
    return;
  }
}

GroupRun::Ending GroupTester::commonestEnding() const {
  const auto commonest = llvm::max_element(skipped_, llvm::less_second());
  if (commonest == skipped_.end())
    return {Ended::TooSlow};
  return {commonest->first.first, commonest->first.second};
}

Result GroupTester::result() const {
  Result result = finding_;
  if (!result.counterexample && !unconfirmed_.empty()) {
    result = GroupReporter(comparison_).report(witnessOf(unconfirmed_.begin()->second, uses_)).result;
    const Step* store = unconfirmed_.begin()->first;
    result.verdict = Verdict::Inconclusive;
    result.reason = "a difference on one input, which the source's choice of rounding may explain" +
                    (store && store->instruction ? ", at " + quote(*store->instruction) : "");
  } else if (!result.counterexample && lostDifference_) {
    result = {.verdict = Verdict::Inconclusive,
              .reason = "a difference that did not show when its input was run again"};
  } else if (!result.counterexample && targetTooSlow_) {
    result = {.verdict = Verdict::Inconclusive,
              .reason = "the machine code passed the step limit where the source ended"};
  } else if (!result.counterexample && groups_ > 0) {
    result.assumes = assumptionsOf(plan_, uses_, sampledChoices_);
    for (const auto& [kind, step] : llvm::make_first_range(skipped_))
      if (kind == Ended::Unmodelled)
        result.reason = "inputs were left out for " + step->text;
    // Small groups may be all that is left of a kernel that lacks a barrier.
    if (const GroupRun::Ending ending = commonestEnding(); ending.kind == Ended::Race &&
                                                           ending.step->access.space == Space::Local &&
                                                           skipped_.at({ending.kind, ending.step}) > groups_)
      result.reason +=
          (result.reason.empty() ? "in most groups " : "; in most groups ") + describeEnding(ending);
  } else if (!result.counterexample) {
    const GroupRun::Ending ending = commonestEnding();
    if (ending.kind == Ended::Unmodelled)
      return {.verdict = Verdict::Unsupported, .reason = describeEnding(ending)};
    result = {.verdict = Verdict::Inconclusive,
              .reason = "no defined input was found: " + describeEnding(ending)};
  }
  result.method = "test";
  result.inputs = items_;
  result.groups = groups_;
  return result;
}

} // namespace wavecheck
