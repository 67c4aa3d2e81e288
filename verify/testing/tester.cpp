#include "verify/testing/tester.h"

#include "verify/testing/show.h"

#include <bit>
#include <utility>

namespace wavecheck {
namespace {

/// How many suspects of each class get the slow, exact examination.
constexpr unsigned mostExamined[3] = {12, 4, 2};
constexpr unsigned loggedBatches = 2;
constexpr uint64_t workBetweenReadings = 500'000;

size_t wavesFor(const TestPlan& plan) {
  if (plan.variesByLane)
    return 1024 / plan.launch.graph->waveSize();
  return plan.part(Side::Target).steps.size() < 4 && plan.tape.position() < 200 ? 512 : 128;
}

/// 0, 1, -1, 2, -2 and so on: the small errors first.
int64_t zigzag(unsigned step) { return step % 2 == 1 ? (step + 1) / 2 : -int64_t{step / 2}; }

llvm::APInt truncated(int64_t value, unsigned width) {
  return {width, uint64_t(value), /*isSigned=*/true, /*implicitTrunc=*/true};
}

} // namespace

Tester::Tester(Comparison& comparison, Recording source, uint64_t seed)
    : comparison_(comparison), source_(std::move(source)), target_(record(comparison, Side::Target)),
      plan_(comparison, source_, target_, bestInstructionSet()),
      sampler_(seed, plan_.constants, &comparison.launch()), batch_(plan_, wavesFor(plan_)),
      options_(inputsWith(Role::Option)), choices_(options_.size()) {}

std::vector<const TestPlan::Input*> Tester::inputsWith(Role role) const {
  std::vector<const TestPlan::Input*> inputs;
  for (const TestPlan::Input& input : plan_.inputs)
    if (input.variable.role == role)
      inputs.push_back(&input);
  return inputs;
}

llvm::APInt Tester::randomBits(unsigned width) {
  llvm::SmallVector<uint64_t, 2> words((width + 63) / 64);
  std::ranges::generate(words, [&] { return sampler_.bits(); });
  return {width, words};
}

Strategy Tester::strategy() const {
  Strategy strategy;
  for (const Term option : source_.options) {
    const auto found = std::ranges::find(options_, option,
                                         [](const TestPlan::Input* input) { return input->variable.term; });
    strategy.push_back(found == options_.end() ? 0 : choices_[found - options_.begin()]);
  }
  return strategy;
}

void Tester::applyStrategy(Batch& batch) const {
  for (size_t i = 0; i < options_.size(); ++i)
    batch.set(*options_[i], truncated(choices_[i], options_[i]->column.width));
}

/// Climbs towards the fixed choices under which the source differs least from the target.
size_t Tester::tuneStrategy(Batch& batch, size_t differences, llvm::ArrayRef<std::vector<uint32_t>> avoided) {
  constexpr unsigned widestTuned = 3;
  const size_t before = differences;
  unsigned trials = 200;
  const auto attempt = [&](const std::vector<uint32_t>& candidate) {
    if (differences == 0 || trials == 0 || candidate == choices_ || llvm::is_contained(avoided, candidate))
      return;
    --trials;
    const std::vector<uint32_t> kept = std::exchange(choices_, candidate);
    applyStrategy(batch);
    batch.runSource();
    if (const size_t now = batch.differences().size(); now < differences)
      differences = now;
    else
      choices_ = kept;
  };
  const auto width = [&](size_t i) { return options_[i]->column.width; };
  // The backend tends to treat all sites of a kind alike, a vector's elements above all.
  for (unsigned kind = 1; kind <= widestTuned && options_.size() > 1; ++kind)
    for (uint32_t value = 0; value < 1U << kind; ++value) {
      std::vector<uint32_t> candidate = choices_;
      for (size_t i = 0; i < options_.size(); ++i)
        candidate[i] = width(i) == kind ? value : candidate[i];
      attempt(candidate);
    }
  for (size_t last = SIZE_MAX; differences != 0 && differences < std::exchange(last, differences);)
    for (size_t i = 0; i < options_.size(); ++i)
      for (uint32_t value = 0; width(i) <= widestTuned && value < 1U << width(i); ++value) {
        std::vector<uint32_t> candidate = choices_;
        candidate[i] = value;
        attempt(candidate);
      }
  applyStrategy(batch);
  batch.runSource();
  fruitlessTunings_ += differences == 0 || 2 * differences < before ? 0 : 1;
  return differences;
}

void Tester::rerunWith(std::vector<Suspect>& suspects, bool onlyArbitrary) {
  batch_.runSource();
  std::erase_if(suspects, [&](Suspect& suspect) {
    const Reading now = batch_.read(suspect.at);
    const uint64_t varied = now.expected ^ suspect.first.expected;
    suspect.varies |= varied != 0 || batch_.sourceStopped(suspect.at.wave);
    if (onlyArbitrary)
      suspect.first.wrong &= ~varied;
    return now.wrong == 0 || suspect.first.wrong == 0;
  });
}

/// Drops the suspects that another of the source's choices matches.
void Tester::explain(std::vector<Suspect>& suspects) {
  constexpr unsigned arbitraryRuns = 6, sweepRuns = 40, patience = 6;
  const std::vector<const TestPlan::Input*> arbitrary = inputsWith(Role::Arbitrary);
  for (unsigned run = 0; run < arbitraryRuns && !arbitrary.empty() && !suspects.empty(); ++run) {
    for (const TestPlan::Input* input : arbitrary)
      batch_.set(*input,
                 run == 0 ? llvm::APInt::getAllOnes(input->column.width) : randomBits(input->column.width));
    rerunWith(suspects, true);
  }
  for (const TestPlan::Input* input : arbitrary)
    batch_.set(*input, llvm::APInt(input->column.width, 0));

  for (unsigned run = 1, idle = 0;
       run <= sweepRuns && idle < patience && !options_.empty() && !suspects.empty(); ++run) {
    // Odd runs move all sites in step, and even ones move each at random.
    for (size_t i = 0; i < options_.size(); ++i) {
      const unsigned width = options_[i]->column.width;
      const int64_t random = sampler_.bits() % 2
                                 ? choices_[i]
                                 : zigzag(sampler_.bits() % std::min(8U, 1U << std::min(width, 3U)));
      batch_.set(*options_[i], truncated(run % 2 ? zigzag((run + 1) / 2) : random, width));
    }
    const size_t before = suspects.size();
    rerunWith(suspects, false);
    idle = suspects.size() < before ? 0 : idle + 1;
  }
  applyStrategy(batch_);
}

/// Marks the suspects that would read otherwise if every disputed rule and fact went the other way.
void Tester::markDoubtful(std::vector<Suspect>& suspects) {
  const std::vector<const TestPlan::Input*> doubts = inputsWith(Role::Doubt);
  if (doubts.empty() || suspects.empty())
    return;
  for (const TestPlan::Input* input : doubts)
    batch_.set(*input, llvm::APInt(1, 1));
  batch_.runSource();
  batch_.runTarget();
  for (Suspect& suspect : suspects) {
    const Reading now = batch_.read(suspect.at);
    suspect.doubtful =
        now.wrong == 0 || now.expected != suspect.first.expected || now.actual != suspect.first.actual;
  }
}

void Tester::examine(const Witness& witness, std::optional<unsigned> suspect, const Deadline& deadline) {
  if (!judge_)
    judge_.emplace(comparison_, source_, target_, bestInstructionSet());
  Judgement judgement = judge_->examine(witness, suspect, deadline);
  // Nothing is reported on the word of the SIMD kernels alone.
  if (judgement.kind == Judgement::Kind::Wrong)
    judgement = Judge(comparison_, source_, target_, InstructionSet::Scalar)
                    .allowLongRuns()
                    .examine(judgement.result.counterexample->witness, {}, deadline);
  if (judgement.kind == Judgement::Kind::Race)
    sampler_.singleLane = lanesRace_ = true;
  if (judgement.kind == Judgement::Kind::Race || judgement.kind < Judgement::Kind::Unexplained ||
      judgement.kind <= finding_.kind)
    return;
  finding_ = std::move(judgement);
  if (finding_.result.counterexample)
    judge_->dropUnreadWords(finding_.result.counterexample->witness);
}

/// An input counts if it was defined and both sides were seen to agree on it.
void Tester::count(llvm::ArrayRef<Suspect> unexplained) {
  std::vector<uint64_t> agreed(batch_.waves());
  for (size_t wave = 0; wave < agreed.size(); ++wave)
    agreed[wave] = batch_.liveLanes(wave);
  for (const Suspect& suspect : unexplained) {
    const bool oneLane = plan_.variesByLane && suspect.at.kind == Difference::Kind::Result;
    agreed[suspect.at.wave] &= oneLane ? ~(uint64_t{1} << suspect.at.lane) : 0;
  }
  const uint64_t before = inputs_;
  for (const uint64_t lanes : agreed)
    inputs_ += plan_.variesByLane ? std::popcount(lanes) : int(lanes != 0);
  if (before == 0 && inputs_ > 0)
    linesRun_.insert(target_.linesAlwaysRun.begin(), target_.linesAlwaysRun.end());
  batch_.addLinesRun(agreed, linesRun_);
  const uint64_t offered =
      batch_.waves() * (plan_.variesByLane && !sampler_.singleLane ? plan_.exec.width : 1);
  tried_ += offered;
  // An aligned access at an odd offset needs an odd pointer.
  sampler_.oddPointers = batches_ % 2 == 1 && 8 * inputs_ < tried_;
  // One lane that leaves the model stops its whole wave.
  sampler_.singleLane |= inputs_ == 0 && !batch_.statistics.unmodelled.empty();
  if (3 * (inputs_ - before) < offered)
    sampler_.tameEighths = std::min(sampler_.tameEighths + 3, 7U);
}

void Tester::runBatch(const Deadline& deadline) {
  batch_.loggedWaves = batches_++ < loggedBatches ? (plan_.variesByLane ? 2 : 4) : 0;
  const bool queues = std::ranges::any_of(source_.steps, [](const Step& step) {
    return step.kind == Step::Kind::AtomicRead && !step.address.term.perLane();
  });
  const bool fullWaves =
      batches_ % (plan_.variesByLane ? 16 : 64) == 2 && (!queues || plan_.targetCombinesLanes);
  // Under these, a wave with a few lanes is next to never defined.
  const bool needsManyLanes = plan_.assumptions.contains("whole-waves") ||
                              plan_.assumptions.contains("whole-quads") ||
                              plan_.assumptions.contains("initial-exec");
  sampler_.fewLanes = !fullWaves && !needsManyLanes && (queues || !plan_.variesByLane);
  batch_.fill(sampler_);
  applyStrategy(batch_);
  batch_.runBoth();
  for (size_t wave = 0; wave < batch_.loggedWaves && !foundMiscompile(); ++wave)
    if (const auto fault = batch_.liveLanes(wave) == 0
                               ? std::nullopt
                               : findAccessFault(batch_.log(Side::Source, wave).accesses,
                                                 batch_.log(Side::Target, wave).accesses))
      examine(batch_.witness(wave), fault->lane, deadline);
  batch_.loggedWaves = 0;

  std::vector<Difference> differences = batch_.differences();
  if (!differences.empty() && !options_.empty() && fruitlessTunings_ < 2) {
    tuneStrategy(batch_, differences.size());
    differences = batch_.differences();
  }
  std::vector<Suspect> suspects;
  suspects.reserve(differences.size());
  for (const Difference& difference : differences)
    suspects.push_back({difference, batch_.read(difference)});
  if (!suspects.empty())
    explain(suspects);
  count(suspects);
  markDoubtful(suspects);

  const auto classOf = [](const Suspect& suspect) { return suspect.doubtful ? 2 : suspect.varies ? 1 : 0; };
  // A large error is the least likely to be a freedom.
  const auto distance = [](const Reading& reading) {
    return std::max(reading.expected, reading.actual) - std::min(reading.expected, reading.actual);
  };
  std::ranges::sort(suspects, {}, [&](const Suspect& suspect) {
    return std::pair(classOf(suspect), suspect.varies ? ~distance(suspect.first) : 0);
  });
  std::set<uint32_t> waves;
  for (const Suspect& suspect : suspects) {
    const bool wasSingle = sampler_.singleLane;
    if (foundMiscompile() || deadline.passed() || waves.size() == 2 || (suspect.doubtful && foundDoubtful()))
      break;
    if (examined_[classOf(suspect)] < mostExamined[classOf(suspect)] &&
        waves.insert(suspect.at.wave).second) {
      ++examined_[classOf(suspect)];
      examine(batch_.witness(suspect.at.wave), suspect.at.lane, deadline);
    }
    if (sampler_.singleLane != wasSingle)
      break;
  }
}

void Tester::test(uint64_t least, uint64_t most, uint64_t work, const Deadline& deadline) {
  // Where almost no input is defined, more batches help only if they are cheap.
  constexpr uint64_t workForRare = 200'000'000;
  const auto hopeless = [&] {
    const uint64_t enough = std::min<uint64_t>(least, 1024);
    return tried_ > 8 * enough && inputs_ * 40 < tried_ &&
           (inputs_ >= enough || batch_.statistics.work * enough > workForRare * inputs_);
  };
  constexpr uint64_t workForLeast = 2'000'000'000;
  const auto wanted = [&] {
    const uint64_t done = batch_.statistics.work;
    return inputs_ < least ? done < std::max(work, workForLeast) : inputs_ < most && done < work;
  };
  // Reading the clock takes as long as a small batch.
  auto late = [&, nextReading = uint64_t{0}]() mutable {
    if (batches_ == 0 || batch_.statistics.work < nextReading)
      return false;
    nextReading = batch_.statistics.work + workBetweenReadings;
    return deadline.passed();
  };
  while (!foundMiscompile() && wanted() && !hopeless() && !late()) {
    // Short limits give the most inputs, and now and then a long one reaches late iterations.
    const bool longRun =
        batch_.statistics.sourceTooSlow && (batches_ % 16 == 7 || (inputs_ == 0 && batches_ == 2));
    batch_.mostIterations = longRun ? 5000 : batches_ % 4 == 0 ? 300 : 40;
    runBatch(deadline);
  }
}

void Tester::learn() {
  batch_.fill(sampler_);
  batch_.runBoth();
  if (const size_t differences = batch_.differences().size(); differences != 0 && !options_.empty())
    tuneStrategy(batch_, differences);
}

void Tester::test(const Witness& witness, std::optional<unsigned> suspect, const Deadline& deadline) {
  examine(witness, suspect, deadline);
  if (foundMiscompile() || options_.empty())
    return;
  Batch single(plan_, 1);
  // Where lanes meet at one address, the later ones may differ under every strategy.
  single.fill(suspect && lanesRace_ ? withOnly(witness, *suspect, comparison_.launch()) : witness);
  applyStrategy(single);
  single.runBoth();
  if (const size_t differences = single.differences().size()) {
    // Two inputs could otherwise send the search back and forth between two strategies.
    refutedChoices_.push_back(choices_);
    tuneStrategy(single, differences, refutedChoices_);
  }
}

void Tester::testLongRun(const Witness& witness, unsigned suspect, const Deadline& deadline) {
  judge_.emplace(comparison_, source_, target_, bestInstructionSet()).allowLongRuns();
  examine(withOnly(witness, suspect, comparison_.launch()), suspect, deadline);
  judge_.reset();
}

Result Tester::result() const {
  Result result = finding_.result;
  const Batch::Statistics& statistics = batch_.statistics;
  if (finding_.kind == Judgement::Kind::Agrees) {
    const std::string where = inputs_ == 0 ? whereUndefined(statistics) : "";
    if (statistics.targetTooSlow && !statistics.sourceTooSlow)
      result = {.verdict = Verdict::Inconclusive,
                .reason = "the machine code passed the step limit where the source ended"};
    else if (inputs_ > 0)
      result = {.verdict = Verdict::Tested};
    else if (!statistics.unmodelled.empty())
      return {.verdict = Verdict::Unsupported, .reason = statistics.unmodelled};
    else
      result = {.verdict = Verdict::Inconclusive,
                .reason = statistics.sourceTooSlow
                              ? "no input ended within the step limit"
                              : "no defined input was found" +
                                    (where.empty() ? "" : ": most were undefined" + where.substr(1))};
  }
  result.method = "test";
  result.inputs = inputs_;
  if (finding_.kind == Judgement::Kind::Agrees)
    result.assumes.assign(plan_.assumptions.begin(), plan_.assumptions.end());
  if (result.verdict == Verdict::Tested && lanesRace_)
    result.assumes.emplace_back("lanes-run-singly");
  return result;
}

} // namespace wavecheck
