#include "verify/driver/decide.h"

#include "semantics/solver/solver.h"
#include "support/errors.h"
#include "verify/driver/result_json.h"
#include "verify/proving/refinement.h"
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
constexpr Effort withoutProof{65'536, 4'000'000, 5e5};
constexpr Effort beforeSolver{1 << 19, 2'000'000, 1e7};
constexpr Effort afterFailedProof{1 << 22, 2'000'000, 3e7};

constexpr unsigned mostIterationsProved = 16;
constexpr unsigned iterationsWhenBounded = 3;

/// Runs the prover in a child, which is the only limit that Z3 always respects.
ProofAttempt proveIsolated(Comparison& comparison, const ProofOptions& options, double seconds) {
  prepareSolver();
  const ChildResult child = runIsolated(
      [&] {
        ProofAttempt attempt = proveRefinement(comparison, options, Deadline(seconds));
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

class Decision {
public:
  Decision(Comparison& comparison, const CheckOptions& options)
      : comparison_(comparison), options_(options), deadline_(options.seconds),
        tester_(comparison, options.seed) {}

  Result run() {
    if (tester_.isPlainlyUndefined())
      return neverDefined();
    for (const Witness& witness : options_.firstInputs)
      if (!tester_.foundMiscompile())
        tester_.test(witness, {}, deadline_);
    test(options_.prove ? beforeProof : withoutProof,
         options_.prove ? deadline_.within(options_.seconds / 3) : deadline_);
    if (!options_.prove || tester_.foundMiscompile())
      return tester_.result();

    if (tester_.foundDoubtful()) {
      test(beforeSolver, deadline_.within(options_.seconds / 6));
      return tester_.result();
    }

    // Most proofs need no solver. Before one that does, it pays to look harder for a counterexample.
    ProofAttempt attempt = prove(/*bySolver=*/false, options_.seconds / 3);
    if (attempt.wantsSolver && !tester_.foundMiscompile()) {
      test(beforeSolver, deadline_.within(options_.seconds / 6));
      if (!tester_.foundMiscompile())
        attempt = prove(/*bySolver=*/true, 0.95 * deadline_.left());
    }
    if (attempt.result.verdict != Verdict::Proved && attempt.result.verdict != Verdict::Undefined)
      test(afterFailedProof, deadline_.within(options_.seconds / 6));
    return combine(std::move(attempt.result));
  }

private:
  void test(Effort effort, const Deadline& deadline) {
    if (!options_.test)
      tester_.learn();
    else if (options_.inputs != 0)
      tester_.test(options_.inputs, options_.inputs, effort.work * (1 + options_.inputs / 1024), deadline);
    else
      tester_.test(leastInputs, effort.inputs,
                   effort.work + uint64_t(effort.workPerSecond * std::min(options_.seconds, 60.0)), deadline);
  }

  /// A counterexample that the source allows shows that other choices are needed, so the proof is tried
  /// again.
  ProofAttempt prove(bool bySolver, double seconds) {
    constexpr unsigned mostStrategies = 4;
    const Deadline deadline = deadline_.within(seconds);
    const Batch::Statistics& statistics = tester_.statistics();
    const bool shortLoops = !statistics.sourceTooSlow && !statistics.targetTooSlow &&
                            statistics.iterations <= mostIterationsProved;
    ProofOptions options{.iterations =
                             shortLoops ? std::max(statistics.iterations, 1U) : iterationsWhenBounded,
                         .knownDefined = tester_.result().inputs > 0,
                         .maySolve = bySolver,
                         .smtFolder = options_.smtFolder,
                         .cacheFolder = options_.cacheFolder};
    ProofAttempt attempt{{.verdict = Verdict::Tested, .reason = "the prover ran out of time"},
                         /*wantsSolver=*/true};
    for (unsigned round = 0; round < mostStrategies && !deadline.passed(); ++round) {
      options.strategy = tester_.strategy();
      options.keepStrategy = round > 0;
      attempt = bySolver ? proveIsolated(comparison_, options, deadline.left())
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
  Deadline deadline_;
  Tester tester_;

  bool refutedByProver_ = false;
};

} // namespace

Result decide(Comparison& comparison, const CheckOptions& options) {
  try {
    return Decision(comparison, options).run();
  } catch (const Unsupported& unsupported) {
    return {.verdict = Verdict::Unsupported, .reason = unsupported.what()};
  }
}

Replay replay(Comparison& comparison, const Witness& witness) {
  try {
    const Recording source = record(comparison, Side::Source, /*tracing=*/true);
    const Recording target = record(comparison, Side::Target, /*tracing=*/true);
    return Judge(comparison, source, target, InstructionSet::Scalar).replay(witness, Deadline(10));
  } catch (const Unsupported& unsupported) {
    return {{.verdict = Verdict::Unsupported, .reason = unsupported.what()}};
  }
}

} // namespace wavecheck
