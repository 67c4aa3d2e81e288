#include "fuzzers/campaign/campaign.h"

#include "codegen/compile/optimizer.h"
#include "codegen/compile/program.h"
#include "fuzzers/campaign/findings.h"
#include "fuzzers/campaign/worker.h"
#include "process/child.h"
#include "reports/store.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Process.h>

#include <chrono>
#include <cmath>
#include <csignal>
#include <sys/wait.h>

namespace wavecheck {
namespace {

using Clock = std::chrono::steady_clock;
using Shelf = CampaignFolder::Shelf;

/// How long workers get to finish what they have in hand. Killing them then loses only that.
constexpr double graceSeconds = 2;
constexpr double closingShare = 0.1;
constexpr double longestClosing = 120;
/// After this many deaths with no function checked between them, another try is pointless.
constexpr unsigned mostFruitlessRestarts = 20;

/// Holds back the signals that the supervisor waits for.
class Signals {
public:
  Signals() {
    sigemptyset(&awaited_);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGCHLD})
      sigaddset(&awaited_, signal);
    // Under nohup, a hang-up is not a request to stop.
    if (struct sigaction action{}; sigaction(SIGHUP, nullptr, &action) == 0 && action.sa_handler == SIG_IGN)
      sigdelset(&awaited_, SIGHUP);
    sigprocmask(SIG_BLOCK, &awaited_, &previous_);
  }
  Signals(const Signals&) = delete;
  ~Signals() { sigprocmask(SIG_SETMASK, &previous_, nullptr); }

  /// Sleeps for a moment, or until a worker ends. True if the user has asked to stop.
  bool wait() const {
    constexpr timespec moment{.tv_nsec = 100'000'000};
    const int signal = sigtimedwait(&awaited_, nullptr, &moment);
    return signal > 0 && signal != SIGCHLD;
  }

private:
  sigset_t awaited_{};
  sigset_t previous_{};
};

class Supervisor {
public:
  explicit Supervisor(const CampaignOptions& options)
      : options_(options), folder_(options.folder), workers_(options.workers),
        // A resumed campaign must not repeat its first run.
        seeds_(options.seed ^ Dice(folder_.list(Shelf::Corpus).size()).next()) {
    folder_.sweep();
  }

  CampaignStatus run(const std::function<void(const CampaignStatus&)>& show) {
    const double processorBefore = processorSeconds();
    updateFindings(folder_, findings_);
    for (unsigned index = 0; index < workers_.size(); ++index)
      start(index);
    for (double shown = 0, recorded = 0; !board_->stopping;) {
      const double left = options_.seconds > 0 ? options_.seconds - elapsed() : INFINITY;
      board_->closing = left < std::min(longestClosing, closingShare * options_.seconds);
      if (signals_.wait() || left <= 0)
        board_->stopping = true;
      replaceDeadWorkers();
      if (elapsed() >= shown + 1) {
        shown = elapsed();
        show(status());
      }
      // Ever more rarely, so that a run of weeks leaves a few hundred points.
      if (elapsed() >= 1.02 * recorded + 10) {
        recorded = elapsed();
        recordProgress();
      }
    }
    stopWorkers();
    recordProgress();
    CampaignStatus last = status();
    last.processorSeconds = processorSeconds() - processorBefore;
    return last;
  }

private:
  double elapsed() const { return std::chrono::duration<double>(Clock::now() - started_).count(); }

  void start(unsigned index) {
    const uint64_t seed = seeds_.next();
    workers_[index] = startChild([&] { becomeWorker(options_, folder_, *board_, index, seed); });
  }

  static bool hasEnded(pid_t& worker) {
    if (worker != 0 && waitpid(worker, nullptr, WNOHANG) != 0)
      worker = 0;
    return worker == 0;
  }

  void replaceDeadWorkers() {
    for (unsigned index = 0; index < workers_.size(); ++index) {
      if (!hasEnded(workers_[index]) || board_->stopping)
        continue;
      ++restarts_;
      const uint64_t functions = board_->functions;
      fruitlessRestarts_ =
          std::exchange(functionsAtRestart_, functions) == functions ? fruitlessRestarts_ + 1 : 0;
      if (fruitlessRestarts_ > mostFruitlessRestarts + workers_.size())
        board_->fail("workers keep dying before they have checked a function");
      else
        start(index);
    }
  }

  void stopWorkers() {
    const double deadline = elapsed() + graceSeconds;
    while (!std::all_of(workers_.begin(), workers_.end(), hasEnded) && elapsed() < deadline)
      signals_.wait();
    for (const pid_t worker : workers_)
      if (worker != 0) {
        kill(worker, SIGKILL);
        awaitChild(worker);
      }
  }

  void recordProgress() {
    try {
      FindingStore(folder_.path())
          .recordProgress({name_, std::time(nullptr), board_->functions, board_->features});
    } catch (const InputError& error) {
      board_->fail(error.what());
    }
  }

  CampaignStatus status() {
    try {
      updateFindings(folder_, findings_);
    } catch (const InputError& error) {
      board_->fail(error.what());
    }
    CampaignStatus status{.seconds = elapsed(),
                          .functions = board_->functions,
                          .programs = board_->programs,
                          .solverRuns = board_->solverRuns,
                          .reductions = board_->reductions,
                          .shortOfInputs = board_->shortOfInputs,

                          .checkerFailures = board_->checkerFailures,
                          .restarts = restarts_,
                          .features = board_->features,
                          .corpus = board_->corpus,
                          .pending = folder_.list(Shelf::Pending).size(),
                          .findings = findings_,
                          .error = board_->failure.data()};
    for (size_t verdict = 0; verdict < board_->verdicts.size(); ++verdict)
      if (const uint64_t count = board_->verdicts[verdict])
        status.verdicts[static_cast<Verdict>(verdict)] = count;
    double microseconds = 0;
    for (const auto& [share, spent] : llvm::zip(status.shares, board_->microseconds))
      microseconds += share = static_cast<double>(spent);
    for (double& share : status.shares)
      share /= std::max(microseconds, 1.0);
    return status;
  }

  const CampaignOptions& options_;
  CampaignFolder folder_;
  std::shared_ptr<Board> board_ = Board::make();
  Signals signals_;
  std::vector<pid_t> workers_;
  Dice seeds_;
  std::string name_ = llvm::utohexstr(llvm::sys::Process::GetRandomNumber(), true);
  std::vector<CampaignFinding> findings_;
  Clock::time_point started_ = Clock::now();
  uint64_t restarts_ = 0;
  uint64_t functionsAtRestart_ = 0;
  unsigned fruitlessRestarts_ = 0;
};

} // namespace

void checkConfiguration(const CampaignOptions& options) {
  Dice dice(options.seed);
  const Configurations configurations(options.flags, options.compiler.release());
  LlcFlags flags = configurations.draw(dice);
  if (flags.has("passes")) {
    LlcFlags forOpt({"-mcpu=" + flags.value("mcpu"), "-passes=" + flags.value("passes")});
    Optimizer("", options.compiler).run({"an empty module", ""}, forOpt, tripleOf(flags, ""));
    flags.erase("passes");
  }
  configurations.targetOf(flags);
  const Compilation compiled =
      Program({"an empty function", "define void @f() { ret void }"}, flags, options.compiler).compile();
  if (!compiled.succeeded())
    throw InputError("even an empty function fails with " + flags.text() + ": " + compiled.message);
}

CampaignStatus runCampaign(const CampaignOptions& options,
                           const std::function<void(const CampaignStatus&)>& show) {
  checkConfiguration(options);
  return Supervisor(options).run(show);
}

} // namespace wavecheck
