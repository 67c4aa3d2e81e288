#include "fuzzers/campaign/worker.h"

#include "fuzzers/campaign/avoidance.h"
#include "fuzzers/campaign/corpus.h"
#include "fuzzers/campaign/findings.h"
#include "fuzzers/campaign/ledger.h"
#include "fuzzers/campaign/program_search.h"
#include "fuzzers/campaign/samples.h"
#include "fuzzers/campaign/triage.h"
#include "fuzzers/ir_text.h"
#include "fuzzers/knobs.h"
#include "fuzzers/libfuzzer.h"
#include "fuzzers/mutator/breed.h"
#include "fuzzers/programs/program.h"
#include "process/descriptor.h"
#include "reports/causes/symptom.h"
#include "reports/store.h"
#include "support/files.h"

#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/xxhash.h>

#include <chrono>
#include <fcntl.h>
#include <unistd.h>

namespace wavecheck {
namespace {

using Clock = std::chrono::steady_clock;

constexpr unsigned moduleSize = 64;
constexpr size_t parentsForModule = 20;
constexpr unsigned candidatesForParent = 6;
constexpr size_t largestInput = size_t{1} << 19;
/// Long code is slow to compile and to test, and its offspring would be too.
constexpr unsigned longestKeptCode = 100;
constexpr double slowestKeptOverMean = 4;
constexpr unsigned longestKeptProgram = 500;
constexpr size_t newFeaturesOfKeptProgram = 4;
/// A program's lanes do not repeat each other's work, and each of its inputs costs many times as much.
constexpr uint64_t inputsOverProgramInputs = 32;
/// A starting function with a longer text is real code, and is mutated apart from the small ones.
constexpr size_t longestSmallSeed = 1200;
constexpr double realCodeShare = 0.25;
/// Setting the backend up for a configuration takes as long as compiling a dozen small functions.
constexpr unsigned modulesForConfiguration = 2;
constexpr size_t provedAtOnce = 4;
constexpr auto refreshInterval = std::chrono::seconds(10);

/// The shares of processor time that reducing may take, for failures like a known finding and for others.
constexpr double familiarShare = 0.03;
constexpr double unfamiliarShare = 0.08;
/// The same for shrinking the recipes of programs.
constexpr double familiarShrinkingShare = 0.01;
constexpr double shrinkingShare = 0.03;

/// At first nearly every failure is of a new kind, so a worker's first seconds count several times.
double secondsToShare(double seconds) {
  constexpr double firstSeconds = 180, weight = 4;
  return seconds + (weight - 1) * std::min(seconds, firstSeconds);
}

/// An input that is run only so that libFuzzer chooses another parent.
constexpr std::string_view pass = ";";

enum class Origin { Seed, Mutation, RealCode, Solver };

ExamineOptions forSearching(ExamineOptions options) {
  options.followsEdges = true;
  options.modulesPerChild = 128;
  return options;
}

/// A module's functions, each with what came of it.
struct ExaminedModule {
  std::unique_ptr<llvm::LLVMContext> context = std::make_unique<llvm::LLVMContext>();
  std::unique_ptr<llvm::Module> module;
  std::vector<Examined> results;

  llvm::Function& functionOf(const Examined& examined) const {
    return *module->getFunction(examined.function);
  }
};

/// libFuzzer's inputs are text. One that it has made up names no seat.
size_t seatIn(llvm::StringRef input) {
  size_t seat = 0;
  return input.getAsInteger(10, seat) ? SIZE_MAX : seat;
}

/// libFuzzer holds the seats of the corpus, one function to each, and chooses the parents. But compiling
/// many functions at once is several times as fast, so `mutate` gathers parents and returns a module, which
/// libFuzzer is told not to keep. The functions in it with new features are then offered one by one, with the
/// features already found.
class Worker : public FuzzTarget {
public:
  Worker(const CampaignOptions& options, const CampaignFolder& folder, Board& board, unsigned index,
         uint64_t seed)
      : options_(options), folder_(folder), board_(board), dice_(seed),
        isMine_(
            [&, index](std::string_view key) { return llvm::xxh3_64bits(key) % options.workers == index; }),
        configurations_(options.flags, options.compiler.release()),
        examiner_(options.compiler, forSearching(options.examine)),
        corpus_(folder, board, configurations_, stampOf(options.compiler), isMine_),
        triage_(folder, stampOf(options.compiler)), samples_(folder, options.compiler.release()),
        knobs_(options.compiler, options.flags), programs_(board, options.feedback),
        ledger_(board, examiner_) {
    corpus_.takeProgram = [&](const FuzzInput& entry, const std::vector<Feature>& features) {
      programs_.addParent(entry, features, dice_);
    };
    if (options.compiler.isLinked())
      examiner_.warmUp();
    refresh();
    triage_.adoptPending(isMine_);
    for (const std::string& ir : options.seeds)
      ir.size() > longestSmallSeed ? realCode_.push_back(ir) : corpus_.addSeed(ir);
    examineSeeds();
  }

  std::optional<std::vector<Feature>> run(std::string_view text) override {
    if (!corpus_.offers.empty() && seatIn(text) == corpus_.offers.front().seat) {
      std::vector<Feature> features = std::move(corpus_.offers.front().features);
      corpus_.offers.pop_front();
      return features;
    }
    if (text.size() > pass.size())
      guarded([&] {
        smallSeconds_ +=
            ledger_.charge(Activity::Other, [&] { absorb(FuzzInput::read(text), Origin::Mutation); });
        searchLargerCode();
        doChores();
      });
    return std::nullopt;
  }

  std::string mutate(std::string_view parent, std::string_view /*mate*/, size_t sizeLimit,
                     unsigned /*seed*/) override {

    std::string next;
    guarded([&] {
      next = corpus_.offers.empty() ? considerParent(corpus_.entryIn(seatIn(parent)))
                                    : std::to_string(corpus_.offers.front().seat);
    });
    return next.empty() || next.size() > sizeLimit ? std::string(pass) : next;
  }

private:
  /// libFuzzer's driver never returns and must not be unwound, so a worker ends from inside it.
  void guarded(llvm::function_ref<void()> work) {
    try {
      if (!board_.stopping)
        return work();
      ledger_.charge(Activity::Other, [&] { examiner_.child().dismiss(); });
      countRepeats();
    } catch (const std::exception& error) {
      board_.fail(error.what());
    }
    _exit(0);
  }

  const Target& targetOf(const LlcFlags& flags) {
    const std::string key = flags.value("mtriple") + flags.value("mcpu") + flags.features() +
                            std::to_string(flags.optLevel()) + (flags.globalISel() ? "g" : "");
    if (!targets_.contains(key))
      targets_[key] = configurations_.targetOf(flags);
    return targets_[key];
  }

  /// Most entries have only a common kind of novelty, so a parent is the best of several that libFuzzer
  /// picks.
  std::string considerParent(FuzzInput candidate) {
    const double promise = options_.feedback ? corpus_.promiseOf(candidate) : 0;
    if (candidates_++ == 0 || promise > bestPromise_) {
      best_ = std::move(candidate);
      bestPromise_ = promise;
    }
    candidates_ %= candidatesForParent;
    return candidates_ == 0 ? nextModule(best_) : "";
  }

  /// Nothing until enough parents have come together. The last may lend the module its configuration.
  std::string nextModule(const FuzzInput& parent) {
    parents_.push_back(parent.ir);
    if (parents_.size() < parentsForModule)
      return "";
    const bool inherits = options_.feedback && configurations_.allows(parent.flags) && dice_.percent(30);
    if (smallModules_++ % modulesForConfiguration == 0)
      smallFlags_ = inherits ? parent.flags : configurations_.draw(dice_);
    FuzzInput bred{.flags = smallFlags_};
    if (!options_.wanted)
      knobs_.maybeChoosePass(bred.flags, /*forPrograms=*/false, dice_);
    const Target& target = targetOf(bred.flags);
    const auto wanted = [&](const llvm::Function& function) {
      return (!options_.wanted || options_.wanted(function)) &&
             dice_.percent(avoidance_.percentToKeep(operationsOf(function), target));
    };
    bred.ir = breed({.parents = {parents_.begin(), parents_.end()},
                     .functions = moduleSize * moduleScale(),
                     .wanted = wanted},
                    target, dice_);
    parents_.clear();
    if (options_.observe)
      options_.observe(bred);
    return bred.text();
  }

  /// Starting an llc takes as long as compiling dozens of small functions.
  unsigned moduleScale() const { return options_.compiler.isLinked() ? 1 : 3; }

  uint64_t programInputs() const {
    return (options_.examine.check.inputs + inputsOverProgramInputs - 1) / inputsOverProgramInputs;
  }

  /// Gives whole programs and real code their shares of the search.
  void searchLargerCode() {
    const double share = options_.compiler.release() >= programs::firstRelease ? options_.programShare : 0;
    while (!board_.stopping && programSeconds_ * (1 - share) < (smallSeconds_ + realSeconds_) * share)
      programSeconds_ += ledger_.charge(Activity::Other, [&] { searchPrograms(); });
    while (!board_.stopping && !realCode_.empty() &&
           realSeconds_ < realCodeShare * (smallSeconds_ + programSeconds_))
      realSeconds_ += ledger_.charge(Activity::Other, [&] { searchRealCode(); });
  }

  LlcFlags drawWithKnobs(unsigned palPercent) {
    LlcFlags flags = configurations_.draw(dice_, palPercent);
    knobs_.turn(flags, targetOf(flags), dice_);
    return flags;
  }

  void searchPrograms() {
    const std::optional<LlcFlags> inherited =
        dice_.percent(20) ? programs_.promisingFlags(dice_) : std::nullopt;
    if (programModules_++ % modulesForConfiguration == 0)
      programFlags_ = inherited ? *inherited : drawWithKnobs(/*palPercent=*/20);
    LlcFlags flags = programFlags_;
    knobs_.maybeChoosePass(flags, /*forPrograms=*/true, dice_);
    llvm::LLVMContext context;
    llvm::Module module("", context);
    const std::map<std::string, programs::Recipe> recipes =
        programs_.breed(module, targetOf(flags), dice_, moduleScale());
    for (const Examined& examined : examiner_.examine(module, flags, {.inputs = programInputs()})) {
      const programs::Recipe& recipe = recipes.at(examined.function);
      const auto alone = [&] {
        return FuzzInput{
            flags, printAlone(*module.getFunction(examined.function)), {{"recipe", recipe.text()}}};
      };
      count(examined, Origin::RealCode);
      ++board_.programs;
      programs_.record(recipe, flags, targetOf(flags), examined);
      if (!examined.passed() && !examined.isFault())
        samples_.keepUnjudged(alone(), examined);
      else if (examined.passed() && board_.mark(examined.features) >= newFeaturesOfKeptProgram &&
               examined.machineInstructions <= longestKeptProgram && options_.feedback)
        corpus_.admit(alone(), examined.features);
    }
  }

  void searchRealCode() {
    constexpr unsigned parents = 4, instructions = 1500;
    FuzzInput bred{.flags = drawWithKnobs(/*palPercent=*/10)};
    knobs_.maybeChoosePass(bred.flags, /*forPrograms=*/true, dice_);
    Breeding breeding{.functions = 4 * parents, .instructions = instructions, .freshPercent = 0};
    for (unsigned count = 0; count < parents; ++count)
      breeding.parents.push_back(dice_.among(realCode_));
    bred.ir = breed(breeding, targetOf(bred.flags), dice_);
    absorb(bred, Origin::RealCode);
  }

  ExaminedModule examine(const FuzzInput& input, const Effort& effort = {}) {
    ExaminedModule done;
    done.module = parseIfValid(input.ir, *done.context);
    if (done.module)
      done.results = examiner_.examine(*done.module, input.flags, effort);
    return done;
  }

  Symptoms symptomsOf(const Examined& examined, const llvm::Function& function, const LlcFlags& flags) {
    return {.verdict = examined.verdict,
            .globalISel = flags.globalISel(),
            .crash = examined.verdict == Verdict::Crash ? gistOf(examined.reason) : "",
            .hazard = examined.hazard,
            .operations = operationsOf(function),
            .mnemonics = examined.mnemonics,
            .emulatedTypes = emulatedTypesOf(function, targetOf(flags))};
  }

  Effort effortFor(Origin origin) const {
    if (origin == Origin::Solver)
      return {.inputs = 1024, .proofSeconds = options_.solverSeconds};
    return {.inputs = origin == Origin::RealCode ? 2 * programInputs() : 0};
  }

  void absorb(const FuzzInput& input, Origin origin) {
    const ExaminedModule done = examine(input, effortFor(origin));
    for (const Examined& examined : done.results) {
      llvm::Function& function = done.functionOf(examined);
      const auto alone = [&] { return FuzzInput{input.flags, printAlone(function)}; };
      count(examined, origin);
      if (origin < Origin::RealCode && options_.feedback && !input.flags.has("passes"))
        avoidance_.record(operationsOf(function), targetOf(input.flags), examined.passed());
      if (examined.isFault())
        keepFailure(alone(), examined, symptomsOf(examined, function, input.flags));
      else if (!examined.difference.empty())
        samples_.keepDifference(alone(), examined);
      else if (!examined.passed())
        samples_.keepUnjudged(alone(), examined);
      else if (origin != Origin::Solver && isQuick(examined, origin) && board_.mark(examined.features))
        keepNovelty(alone(), examined, origin);
    }
  }

  bool isQuick(const Examined& examined, Origin origin) {
    if (origin == Origin::RealCode)
      return examined.machineInstructions <= longestKeptCode;
    checkingSeconds_ += examined.seconds;
    const double mean = checkingSeconds_ / static_cast<double>(++checked_);
    return examined.machineInstructions <= longestKeptCode &&
           (origin == Origin::Seed || examined.seconds <= slowestKeptOverMean * mean);
  }

  void count(const Examined& examined, Origin origin) {
    // The solver gives a second verdict on a function that has been counted as tested.
    if (origin == Origin::Solver)
      --board_.verdicts[static_cast<size_t>(Verdict::Tested)];
    ++(origin == Origin::Solver ? board_.solverRuns : board_.functions);
    ++board_.verdicts[static_cast<size_t>(examined.verdict)];
    board_.checkerFailures += examined.checkerFailed;
    board_.shortOfInputs +=
        origin < Origin::RealCode && examined.passed() && examined.inputs < options_.examine.check.inputs;
    if (options_.functions && board_.functions >= options_.functions)
      board_.stopping = true;
  }

  void keepFailure(FuzzInput input, const Examined& examined, const Symptoms& symptoms) {
    if (input.flags.has("passes"))
      samples_.keepFaultOfPass(std::move(input), examined);
    else if (const std::optional<std::string> id = triage_.add(std::move(input), symptoms))
      ++repeats_[*id];
  }

  void keepNovelty(const FuzzInput& input, const Examined& examined, Origin origin) {
    if (options_.feedback || origin == Origin::Seed)
      corpus_.admit(input, examined.features);
    if (examined.verdict != Verdict::Tested)
      return;
    unproved_.push_back(input);
    if (unproved_.size() > moduleSize)
      unproved_.pop_front();
  }

  void countRepeats() {
    const FindingStore store(folder_.path());
    for (const auto& [id, count] : std::exchange(repeats_, {}))
      if (store.has(id))
        store.countSightings(id, count);
  }

  void refresh() {
    countRepeats();
    corpus_.refresh();
    triage_.refresh();
    refreshed_ = Clock::now();
  }

  void examineSeeds() {
    if (const std::optional<FuzzInput> seeds = corpus_.takeUnexamined(moduleSize, dice_))
      absorb(*seeds, Origin::Seed);
  }

  void doChores() {
    if (Clock::now() - refreshed_ > refreshInterval)
      refresh();
    examineSeeds();
    while (!board_.stopping && isTimeToShrink())
      shrinkingSeconds_ += ledger_.charge(Activity::Reducing, [&] { shrinkNext(); });
    while (!board_.stopping && isTimeToReduce())
      reducingSeconds_ += ledger_.charge(Activity::Reducing, [&] { reduceNext(); });
    for (size_t count = 0; count < provedAtOnce && !board_.stopping && !unproved_.empty() &&
                           solverSeconds_ < options_.solverShare * ledger_.seconds();
         ++count)
      solverSeconds_ += ledger_.charge(Activity::Proving, [&] { proveNext(); });
  }

  bool isTimeToShrink() const {
    if (!programs_.hasFailure())
      return false;
    const bool familiar = programs_.isNextFamiliar();
    return shrinkingSeconds_ <
           (familiar ? familiarShrinkingShare : shrinkingShare) * secondsToShare(ledger_.seconds());
  }

  void shrinkNext() {
    const auto failure = programs_.shrinkNext(examiner_, configurations_, programInputs());
    if (!failure)
      return;
    llvm::LLVMContext context;
    const std::unique_ptr<llvm::Module> module = parseIfValid(failure->ir, context);
    Symptoms symptoms = symptomsOf(failure->examined, *module->getFunction("f"), failure->flags);
    for (const std::string& construct : failure->recipe.constructs())
      symptoms.operations.push_back(Symptoms::constructMark + construct);
    llvm::sort(symptoms.operations);
    keepFailure({failure->flags, failure->ir, {{"reason", failure->examined.reason}}}, failure->examined,
                symptoms);
  }

  bool isTimeToReduce() {
    if (!triage_.next() || !options_.reduce)
      return false;
    const bool familiar = triage_.next()->familiarity >= Triage::familiar;
    // Near the end, a failure that may be a new fault matters more than further search.
    if (!familiar && board_.closing)
      return true;
    return reducingSeconds_ <
           (familiar ? familiarShare : unfamiliarShare) * secondsToShare(ledger_.seconds());
  }

  void reduceNext() {
    const Triage::Failure failure = *triage_.next();
    const double start = ledger_.seconds();
    std::optional<StoredFinding> stored;
    std::string reason = "did not fail again on its own";
    try {
      stored = storeFinding(folder_, failure.input, options_);
    } catch (const FileError& error) {
      // Trouble with the folder ends the campaign. Trouble with one function must not.
      if (error.path.starts_with(folder_.path()))
        throw;
      reason = error.what();
    } catch (const InputError& error) {
      reason = error.what();
    }
    ++board_.reductions;
    triage_.finishNext(ledger_.seconds() - start);
    if (!stored)
      return samples_.keepUnjudged(failure.input, {.verdict = Verdict::Inconclusive, .reason = reason});
    const ExaminedModule done = examine(stored->reduced);
    // Testing alone may miss what the solver or a stored input found, and the symptoms are the same.
    for (Examined examined : done.results) {
      examined.verdict = examined.isFault() ? examined.verdict : failure.symptoms.verdict;
      Symptoms symptoms = symptomsOf(examined, done.functionOf(examined), stored->reduced.flags);
      avoidance_.suspect(symptoms.operations);
      // What is left of a program is made of operations that nearly every program has.
      llvm::copy_if(failure.symptoms.operations, std::back_inserter(symptoms.operations),
                    [](const std::string& name) { return name.starts_with(Symptoms::constructMark); });
      llvm::sort(symptoms.operations);
      triage_.learn(stored->id, stored->reduced, symptoms);
    }
  }

  void proveNext() {
    absorb(unproved_.back(), Origin::Solver);
    unproved_.pop_back();
  }

  const CampaignOptions& options_;
  const CampaignFolder& folder_;
  Board& board_;
  Dice dice_;
  std::function<bool(std::string_view)> isMine_;
  Configurations configurations_;
  Examiner examiner_;
  Corpus corpus_;
  Triage triage_;
  Samples samples_;
  Knobs knobs_;
  ProgramSearch programs_;
  Ledger ledger_;
  Avoidance avoidance_;
  std::vector<std::string_view> realCode_;
  LlcFlags smallFlags_;
  LlcFlags programFlags_;
  uint64_t smallModules_ = 0;
  uint64_t programModules_ = 0;
  std::map<std::string, Target> targets_;
  std::vector<std::string> parents_;
  std::deque<FuzzInput> unproved_;          ///< The latest functions with new features.
  std::map<std::string, uint64_t> repeats_; ///< By finding, since they were last written down.
  FuzzInput best_;
  double bestPromise_ = 0;
  unsigned candidates_ = 0;
  Clock::time_point refreshed_;
  double smallSeconds_ = 0;
  double programSeconds_ = 0;
  double realSeconds_ = 0;
  double shrinkingSeconds_ = 0;
  double reducingSeconds_ = 0;
  double solverSeconds_ = 0;
  double checkingSeconds_ = 0;
  uint64_t checked_ = 0;
};

} // namespace

void becomeWorker(const CampaignOptions& options, const CampaignFolder& folder, Board& board, unsigned index,
                  uint64_t seed) {
  // Ctrl-C goes to the terminal's process group, and would look like a crash of the compiler.
  setpgid(0, 0);
  try {
    const Descriptor nowhere(open("/dev/null", O_WRONLY), "/dev/null");
    dup2(nowhere.number(), STDERR_FILENO);
    Worker worker(options, folder, board, index, seed);
    // The supervisor and the children's limits do what libFuzzer's own guards would.
    std::vector<std::string> words{
        "wavecheck",     "-verbosity=0",   "-timeout=0",  "-rss_limit_mb=0",  "-mutate_depth=1",
        "-cross_over=0", "-len_control=0", "-entropic=0", "-reduce_inputs=0", "-report_slow_units=1000000",
    };
    for (const char* signal : {"segv", "bus", "abrt", "ill", "fpe", "int", "term", "xfsz", "usr1", "usr2"})
      words.push_back(std::string("-handle_") + signal + "=0");
    // libFuzzer would leave a file in the current folder for each child in which the compiler exits.
    words.emplace_back("-exact_artifact_path=/dev/null");
    words.push_back("-max_len=" + std::to_string(largestInput));
    words.push_back("-seed=" + std::to_string(1 + seed % INT32_MAX));
    runLibFuzzer(worker, std::move(words));
  } catch (const std::exception& error) {
    board.fail(error.what());
  }
  _exit(0);
}

} // namespace wavecheck
