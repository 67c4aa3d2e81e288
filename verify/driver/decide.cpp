#include "verify/driver/decide.h"

#include "semantics/solver/solver.h"
#include "support/errors.h"
#include "verify/driver/result_json.h"
#include "verify/groups/group_report.h"
#include "verify/groups/group_tester.h"
#include "verify/groups/need.h"
#include "verify/pieces/proof.h"
#include "verify/proving/own_lds.h"
#include "verify/testing/show.h"
#include "verify/testing/tester.h"

namespace wavecheck {
namespace {

constexpr uint64_t leastInputs = 1024;

/// How much testing each stage gets. Work is counted, not timed, so that a run repeats exactly.
struct Effort {
  uint64_t inputs;
  uint64_t work;
  double workPerSecond = 0; ///< Of the time limit.
};
constexpr Effort beforeProof{4096, 2'000'000};
constexpr Effort onlyTesting{65'536, 4'000'000, 5e5};
constexpr Effort beforeSolver{1 << 19, 2'000'000, 1e7};
constexpr Effort afterFailedProof{1 << 22, 2'000'000, 3e7};

constexpr unsigned mostIterationsProved = 16;
constexpr unsigned iterationsWhenBounded = 3;

bool hasBarrier(const Recording& side) { return llvm::any_of(side.steps, std::mem_fn(&Step::isBarrier)); }

bool hasLoop(const Recording& side) {
  return llvm::any_of(side.steps, [](const Step& step) { return step.kind == Step::Kind::LoopStart; });
}

ProofOptions proofOptionsOf(const CheckOptions& options, const Review& review, bool knownDefined) {
  return {.knownDefined = knownDefined,
          .audit = options.audit,
          .smtFolder = options.smtFolder,
          .cacheFolder = options.cacheFolder,
          .claimFile = options.claimFile,
          .review = review};
}

/// Runs the prover in a child, which is the only limit that Z3 always respects.
ProofAttempt proveIsolated(decltype(proveRefinement) prove, Comparison& comparison,
                           const ProofOptions& options, double seconds) {
  prepareSolver();
  const ChildResult child = runIsolated(
      [&] {
        ProofAttempt attempt = prove(comparison, options, Deadline(seconds));
        if (attempt.suspect)
          attempt.result.counterexample = {.lane = attempt.lane, .witness = *attempt.suspect};
        return printJson(toJSON(attempt.result));
      },
      {.seconds = seconds + 0.25, .memoryBytes = uint64_t{3} << 29});
  if (child.ending == Ending::TimedOut)
    return {{.verdict = Verdict::Tested, .reason = "the prover ran out of time"}};
  if (child.ending != Ending::Returned)
    return {{.verdict = Verdict::Tested, .reason = "the prover stopped: " + describeEnding(child)}};
  ProofAttempt attempt{parseJson<Result>(child.output, "the prover")};
  if (const std::optional<Counterexample> found = std::exchange(attempt.result.counterexample, {})) {
    attempt.suspect = found->witness;
    attempt.lane = found->lane;
  }
  return attempt;
}

/// The step at which the form of the source shows that no input is defined, if there is one.
const Step* plainlyUndefined(const Recording& source, const Launch& launch) {
  const auto found = std::ranges::find_if(source.steps, [&](const Step& step) {
    return step.kind == Step::Kind::Undefined && (step.lanes.term == launch.exec || step.lanes.term.isOnes());
  });
  return found == source.steps.end() ? nullptr : &*found;
}

/// Testing wave by wave, and proof.
class WaveDecision {
public:
  /// With `groupsCompared`, whole groups have been tested already, and this only adds to that.
  WaveDecision(Comparison& comparison, Recording source, const CheckOptions& options, const Review& review,
               const Deadline& deadline, bool groupsCompared)
      : comparison_(comparison), options_(options), review_(review), deadline_(deadline),
        obstacle_(obstacleToProof(source, Side::Source, comparison.launch())),
        hasBarrier_(hasBarrier(source)), hasLoop_(hasLoop(source)),
        tester_(comparison, std::move(source), options.seed), leastInputs_(groupsCompared ? 0 : leastInputs) {
    if (obstacle_.empty())
      obstacle_ = obstacleToProof(tester_.target(), Side::Target, comparison.launch());
    hasBarrier_ |= hasBarrier(tester_.target());
  }

  Result run() {
    for (const Witness& witness : options_.firstInputs)
      if (!tester_.foundMiscompile() && !isOfGroup(witness))
        tester_.test(witness, {}, deadline_);
    test(options_.prove ? beforeProof : onlyTesting,
         options_.prove ? deadline_.within(options_.seconds / 3) : deadline_);
    if (!options_.prove || tester_.foundMiscompile())
      return tester_.result();

    if (tester_.foundDoubtful() || !obstacle_.empty()) {
      test(beforeSolver, deadline_.within(options_.seconds / 6));
      return combine({.verdict = Verdict::Tested, .reason = obstacle_});
    }

    ProofAttempt attempt = proveSomehow();
    if (attempt.result.verdict < Verdict::Tested &&
        llvm::is_contained(attempt.result.assumes, "atomics-retry") && comparison_.remembersTries(hasLoop_))
      attempt.result = {
          .verdict = Verdict::Tested,
          .reason = "a compare-and-swap loop may keep more from one try to the next than what it found"};
    if (attempt.result.verdict == Verdict::Undefined)
      attempt.result.reason += whereUndefined(tester_.statistics());
    else if (attempt.result.verdict != Verdict::Proved)
      test(afterFailedProof, deadline_.within(options_.seconds / 6));
    return combine(std::move(attempt.result));
  }

  const Tester& tester() const { return tester_; }

private:
  void test(Effort effort, const Deadline& deadline) {
    if (!options_.test)
      tester_.learn();
    else if (options_.inputs != 0)
      tester_.test(options_.inputs, options_.inputs, effort.work * (1 + options_.inputs / 1024), deadline);
    else
      tester_.test(leastInputs_, effort.inputs,
                   effort.work + uint64_t(effort.workPerSecond * std::min(options_.seconds, 60.0)), deadline);
  }

  bool hasShortLoops() const {
    const Batch::Statistics& statistics = tester_.statistics();
    return !statistics.sourceTooSlow && !statistics.targetTooSlow &&
           statistics.iterations <= mostIterationsProved;
  }

  ProofAttempt inPieces(double seconds) {
    ProofAttempt attempt = proveIsolated(
        proveInPieces, comparison_,
        proofOptionsOf(options_, review_, leastInputs_ == 0 || tester_.result().inputs > 0), seconds);
    if (attempt.suspect && attempt.result.reason == needsLongRun)
      tester_.testLongRun(*attempt.suspect, attempt.lane, deadline_);
    else if (attempt.suspect)
      tester_.test(*attempt.suspect, attempt.lane, deadline_);
    refutedByProver_ = attempt.suspect && tester_.foundMiscompile();
    return attempt;
  }

  /// A function is proved whole, with its loops unrolled, or in pieces. Whichever is likelier comes first.
  ProofAttempt proveSomehow() {
    if (hasBarrier_)
      return inPieces(0.95 * deadline_.left());
    const bool needsPieces = hasLoop_ || leastInputs_ == 0;
    const bool piecesFirst = needsPieces && (leastInputs_ == 0 || !hasShortLoops());
    const auto settles = [&](const ProofAttempt& attempt) {
      return tester_.foundMiscompile() ||
             (attempt.result.verdict != Verdict::Tested && attempt.result.verdict != Verdict::Bounded);
    };
    if (piecesFirst)
      if (ProofAttempt attempt = inPieces(0.7 * deadline_.left()); settles(attempt))
        return attempt;
    // Most proofs need no solver. Before one that does, it pays to look harder for a counterexample.
    ProofAttempt attempt = prove(/*bySolver=*/false, options_.seconds / 3);
    if ((needsPieces || attempt.result.reason == ldsPlacesUnknown) && !piecesFirst && !settles(attempt))
      if (ProofAttempt second = inPieces(0.6 * deadline_.left()); settles(second))
        return second;
    if (attempt.wantsSolver && !tester_.foundMiscompile()) {
      test(beforeSolver, deadline_.within(options_.seconds / 6));
      if (!tester_.foundMiscompile())
        attempt = prove(/*bySolver=*/true, 0.95 * deadline_.left());
    }
    return attempt;
  }

  /// A counterexample that the source allows shows that other choices are needed, so the proof is tried
  /// again.
  ProofAttempt prove(bool bySolver, double seconds) {
    constexpr unsigned mostStrategies = 4;
    const Deadline deadline = deadline_.within(seconds);
    ProofOptions options = proofOptionsOf(options_, review_, tester_.result().inputs > 0);
    options.iterations =
        hasShortLoops() ? std::max(tester_.statistics().iterations, 1U) : iterationsWhenBounded;
    options.maySolve = bySolver;
    ProofAttempt attempt{{.verdict = Verdict::Tested, .reason = "the prover ran out of time"},
                         /*wantsSolver=*/true};
    for (unsigned round = 0; round < mostStrategies && !deadline.passed(); ++round) {
      options.strategy = tester_.strategy();
      options.keepStrategy = round > 0;
      attempt = bySolver ? proveIsolated(proveRefinement, comparison_, options, deadline.left())
                         : proveRefinement(comparison_, options, deadline);
      attempt.wantsSolver |= deadline.passed() && attempt.result.verdict == Verdict::Tested;
      if (attempt.suspect)
        tester_.test(*attempt.suspect, attempt.lane, deadline_);
      const bool nothingNew =
          tester_.strategy() == options.strategy && (options.keepStrategy || options.strategy.empty());
      if (!attempt.suspect || tester_.foundMiscompile() || nothingNew)
        break;
    }
    refutedByProver_ = attempt.suspect && tester_.foundMiscompile();
    return attempt;
  }

  Result combine(Result proof) const {
    Result tested = tester_.result();
    if (refutedByProver_)
      tested.method = "solve";
    // A replayed difference outweighs any proof. One that could not be judged yields only to a full one.
    const bool doubtful = tested.counterexample ||
                          (tested.verdict == Verdict::Inconclusive && tester_.statistics().targetTooSlow);
    if (tester_.foundMiscompile() || tester_.foundDoubtful() ||
        (doubtful && proof.verdict != Verdict::Proved))
      return tested;
    if (proof.verdict != Verdict::Tested) {
      proof.inputs = tested.inputs;
      return proof;
    }
    if (tested.verdict == Verdict::Tested)
      tested.reason = proof.reason;
    return tested;
  }

  Comparison& comparison_;
  const CheckOptions& options_;
  const Review& review_;
  const Deadline& deadline_;
  std::string obstacle_;
  bool hasBarrier_;
  bool hasLoop_;
  Tester tester_;
  uint64_t leastInputs_;
  bool refutedByProver_ = false;
};

/// Puts whole groups, single waves and proof together.
class Decision {
public:
  Decision(Comparison& comparison, const CheckOptions& options, const Review& review)
      : comparison_(comparison), options_(options), review_(review), deadline_(options.seconds),
        code_(comparison.targetLines()) {}

  Result run() {
    Recording source = record(comparison_, Side::Source);
    if (const Step* step = plainlyUndefined(source, comparison_.launch())) {
      // What the machine code has that is not modelled comes first.
      record(comparison_, Side::Target);
      Result result = neverDefined();
      result.reason += step->instruction ? ", at " + quote(*step->instruction) : "";
      return result;
    }
    hasResult_ = !source.outcome.result.elements.empty();
    need_ = options_.test ? groupNeedOf(source, comparison_.launch()) : GroupNeed::None;
    exchanges_ = need_ == GroupNeed::Only || mayExchangeInLds(source, comparison_.launch());
    if (need_ >= GroupNeed::Brief ||
        (need_ == GroupNeed::Spare && llvm::any_of(options_.firstInputs, isOfGroup)))
      testGroups();
    if (groups_ && groups_->foundMiscompile())
      return groups_->result();
    const bool compared = groups_ && groups_->comparedAny();
    if (compared && need_ == GroupNeed::Only)
      return withCoverage(
          merge(options_.prove ? proveWithoutWaves(source) : Result{.verdict = Verdict::Tested}));

    WaveDecision waves(comparison_, std::move(source), options_, review_, deadline_,
                       compared && need_ >= GroupNeed::Thorough);
    Result result = waves.run();
    linesRun_ = waves.tester().linesRun();
    const bool fallsShort = result.verdict == Verdict::Inconclusive ||
                            (result.verdict == Verdict::Tested &&
                             coverageOf(code_, linesRun_).neverRan.size() * 4 > code_.size());
    // Only groups estimate what fast-math flags allow, so the verdict on such a kernel is theirs.
    const bool wasRewritten =
        waves.tester().foundDoubtful() && llvm::is_contained(result.assumes, "no-fast-math-rewrites");
    if (wasRewritten && (need_ == GroupNeed::Spare || need_ == GroupNeed::Brief)) {
      need_ = GroupNeed::Thorough;
      testGroups();
    } else if (!groups_ && need_ == GroupNeed::Spare && fallsShort) {
      testGroups();
    }
    if (need_ == GroupNeed::Unmet && result.verdict == Verdict::Tested)
      return {
          .verdict = Verdict::Inconclusive,
          .method = "test",
          .reason =
              "a shader runs one wave at a time, so the values that it passes through LDS were not compared",
          .inputs = result.inputs};
    if (waves.tester().foundDoubtful() &&
        !(groups_ && (groups_->foundMiscompile() || (wasRewritten && groups_->comparedAny()))))
      return result;
    return withCoverage(groups_ ? merge(std::move(result)) : std::move(result));
  }

private:
  /// Single waves show nothing of a kernel whose work-items hand each other values.
  Result proveWithoutWaves(const Recording& source) {
    std::string obstacle = obstacleToProof(source, Side::Source, comparison_.launch());
    if (obstacle.empty())
      obstacle = obstacleToProof(record(comparison_, Side::Target), Side::Target, comparison_.launch());
    if (!obstacle.empty() || groups_->foundDoubtful())
      return {.verdict = Verdict::Tested, .reason = obstacle};
    return proveIsolated(proveInPieces, comparison_, proofOptionsOf(options_, review_, /*knownDefined=*/true),
                         0.95 * deadline_.left())
        .result;
  }

  void testGroups() {
    groups_.emplace(comparison_, options_.seed);
    for (const Witness& witness : options_.firstInputs)
      if (!groups_->foundMiscompile() && isOfGroup(witness))
        groups_->test(witness);
    groups_->test(groupEffort(need_, code_.size(), options_),
                  deadline_.within(options_.prove && need_ != GroupNeed::Only ? options_.seconds / 2
                                                                              : options_.seconds));
  }

  /// The verdict of the groups, with that of single waves and the prover.
  Result merge(Result waves) {
    Result groups = groups_->result();
    linesRun_.insert(groups_->linesRun().begin(), groups_->linesRun().end());
    if (waves.verdict == Verdict::Miscompile || groups.verdict == Verdict::Miscompile)
      return waves.verdict == Verdict::Miscompile ? waves : groups;
    // A difference that could not be judged yields to a full proof, and to nothing else.
    if (groups_->foundDoubtful() ||
        (waves.verdict != Verdict::Proved && (groups.counterexample || groups_->comparedAny()) &&
         groups.verdict != Verdict::Tested))
      return groups;
    const bool wavesRanNothing =
        waves.verdict > Verdict::Tested && waves.inputs == 0 && !waves.counterexample;
    if (!groups_->comparedAny())
      return wavesRanNothing && waves.verdict == Verdict::Inconclusive ? groups
                                                                       : withoutGroups(std::move(waves));
    if (wavesRanNothing)
      waves = {.verdict = Verdict::Tested};
    // Single waves get inputs so extreme that a long kernel's choices can turn them into almost anything.
    else if (waves.counterexample && need_ >= GroupNeed::Thorough)
      waves = {.verdict = Verdict::Tested,
               .reason = "set aside, on a single wave: " + waves.reason,
               .inputs = waves.inputs};
    else if (waves.verdict > Verdict::Tested)
      return waves;
    waves.method = waves.method.empty() ? groups.method : waves.method;
    waves.inputs += groups.inputs;
    if (waves.verdict == Verdict::Tested && !groups.reason.empty())
      waves.reason += (waves.reason.empty() ? "" : "; ") + groups.reason;
    waves.groups = groups.groups;
    if (waves.verdict != Verdict::Proved) {
      llvm::append_range(waves.assumes, groups.assumes);
      std::ranges::sort(waves.assumes);
      waves.assumes.erase(llvm::unique(waves.assumes), waves.assumes.end());
    }
    return waves;
  }

  /// Single waves stand in for groups whose work-items do not keep to the rules, as many of LLVM's tests do
  /// not. They cannot stand in for groups that hand each other values, and for which no input was found.
  Result withoutGroups(Result waves) {
    using Ended = GroupRun::Ending::Kind;
    if (waves.verdict > Verdict::Tested || need_ < GroupNeed::Thorough)
      return waves;
    const GroupRun::Ending ending = groups_->commonestEnding();
    if (waves.verdict != Verdict::Tested) {
      if (ending.kind == Ended::Race)
        waves.reason +=
            (waves.reason.empty() ? "in whole groups " : "; in whole groups ") + describeEnding(ending);
    } else if (need_ != GroupNeed::Only && !(exchanges_ && ending.kind == Ended::Race)) {
      waves.reason = "only single waves ran, since " + describeEnding(ending);
    } else if (ending.kind != Ended::Race && ending.kind != Ended::Divergent) {
      return groups_->result();
    } else if (groups_->agreesInOneOrder(deadline_)) {
      waves.reason = "whole groups agreed in one order, but " + describeEnding(ending);
    } else {
      waves.verdict = Verdict::Inconclusive;
      waves.reason = "whole groups did not agree, but " + describeEnding(ending);
    }
    return waves;
  }

  Result withCoverage(Result result) const {
    if (code_.empty() || (result.verdict != Verdict::Tested && result.verdict != Verdict::Bounded) ||
        !options_.test)
      return result;
    result.coverage = coverageOf(code_, linesRun_);
    if (result.verdict == Verdict::Tested && isNextToNothing(*result.coverage, code_.size(), hasResult_)) {
      result.verdict = Verdict::Inconclusive;
      result.reason = result.coverage->storesRun == 0 && result.coverage->stores > 0
                          ? "none of the machine code's stores ran"
                          : "next to nothing of the machine code ran";
    }
    return result;
  }

  Comparison& comparison_;
  const CheckOptions& options_;
  const Review& review_;
  Deadline deadline_;
  std::vector<CodeLine> code_;
  std::optional<GroupTester> groups_;
  LinesRun linesRun_;
  GroupNeed need_ = GroupNeed::None;
  bool exchanges_ = false;
  bool hasResult_ = false;
};

} // namespace

Result decide(Comparison& comparison, const CheckOptions& options, const Review& review) {
  try {
    return Decision(comparison, options, review).run();
  } catch (const Unsupported& unsupported) {
    return {.verdict = Verdict::Unsupported, .reason = unsupported.what()};
  }
}

Replay replay(Comparison& comparison, const Witness& witness) {
  try {
    if (comparison.launch().group && isOfGroup(witness))
      return GroupReporter(comparison).report(witness);
    const Recording source = record(comparison, Side::Source, {.tracing = true});
    const Recording target = record(comparison, Side::Target, {.tracing = true});
    const auto with = [&](InstructionSet set) {
      return Judge(comparison, source, target, set).allowLongRuns().replay(witness, Deadline(10));
    };
    // Nothing is reported on the word of the SIMD kernels alone.
    const Replay quick = with(bestInstructionSet());
    return quick.result.verdict == Verdict::Miscompile ? with(InstructionSet::Scalar) : quick;
  } catch (const Unsupported& unsupported) {
    return {{.verdict = Verdict::Unsupported, .reason = unsupported.what()}};
  }
}

} // namespace wavecheck
