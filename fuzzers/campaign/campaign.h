#pragma once

#include "fuzzers/campaign/activity.h"
#include "fuzzers/examine.h"

namespace wavecheck {

struct CampaignOptions {
  std::string folder;
  LlcFlags flags; ///< What these leave open is varied.
  Compiler compiler;
  ExamineOptions examine;
  std::vector<std::string> seeds; ///< Modules of one function each.
  double seconds = 0;             ///< On the clock; 0 to go on until a signal.
  uint64_t functions = 0;         ///< Stop after about this many; 0 for no limit.
  unsigned workers = 1;
  uint64_t seed = 1;
  bool feedback = true;
  bool reduce = true;        ///< If not, failing functions stay pending.
  double solverShare = 0.04; ///< Of processor time.
  /// The share of the search that goes to whole programs, which is below 1.
  double programShare = 0.6;
  double solverSeconds = 1; ///< For each function.

  /// If set, these run in the workers: only small functions that are `wanted` are bred, and `observe`
  /// sees each module of them.
  std::function<bool(const llvm::Function&)> wanted;
  std::function<void(const FuzzInput&)> observe;
};

/// One finding, or one difference between two compilations.
struct CampaignFinding {
  std::string id;
  std::string verdict; ///< `miscompile`, `crash` or `difference`.
  std::string path;
  std::string summary;
  std::string cause; ///< Empty for a difference.
};

/// Counts are of this run on this machine; the rest describes the whole folder.
struct CampaignStatus {
  double seconds = 0;
  double processorSeconds = 0; ///< Set only at the end.
  uint64_t functions = 0;
  std::map<Verdict, uint64_t> verdicts;
  uint64_t programs = 0;                             ///< How many of the functions were whole programs.
  std::array<double, activityNames.size()> shares{}; ///< Of the workers' processor time, by Activity.
  uint64_t solverRuns = 0;
  uint64_t reductions = 0;

  uint64_t shortOfInputs = 0; ///< Functions that passed on fewer inputs than were asked for.
  uint64_t checkerFailures = 0;
  uint64_t restarts = 0;

  uint64_t features = 0;
  uint64_t corpus = 0;
  uint64_t pending = 0;
  std::vector<CampaignFinding> findings;
  std::string error; ///< Why it had to stop early, such as a full disk.
};

/// Throws InputError or Unsupported if no function could be checked with this compiler and these flags.
void checkConfiguration(const CampaignOptions& options);

/// Runs workers, and replaces any that dies, until the time is up or SIGINT or SIGTERM arrives. Calls `show`
/// about once a second. Throws InputError if it cannot start.
CampaignStatus runCampaign(const CampaignOptions& options,
                           const std::function<void(const CampaignStatus&)>& show);

} // namespace wavecheck
