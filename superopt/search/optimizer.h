#pragma once

#include "superopt/code/schedule.h"
#include "superopt/edit/rewrite.h"
#include "superopt/search/synthesis.h"
#include "superopt/search/task.h"

namespace wavecheck::superopt {

constexpr unsigned longestSearch = 3;

struct Options {
  Metric metric = Metric::Cycles;
  unsigned length = 2; ///< The most instructions in one replacement, moves of constants aside.
  double seconds = 30; ///< Processor time for one function.
  unsigned threads = 1;
  std::string cacheFolder;
  std::function<void(const std::string&)> progress;
  /// Takes the place of the search, if set. What it proposes gets the same checks.
  std::function<std::optional<Recipe>(const Slice&)> proposer;
};

/// By line of the assembly, the instructions that take the place of the one there.
using Patch = std::map<unsigned, std::vector<std::string>>;

struct Improvement {
  Measured before;
  std::optional<Measured> after; ///< Only if every change is proved.
  std::vector<Rewrite> rewrites;
  Result whole; ///< The verdict on the whole changed function.
  Patch patch;
  std::string reason;   ///< Why cheaper code was not offered, or why there was no search.
  bool finished = true; ///< False if the time ran out before the last stage ended.
  Statistics statistics;
};

/// Improves functions one after another, and shares what it learns among them.
class Optimizer {
public:
  explicit Optimizer(Options options) : options_(std::move(options)) {}

  /// Throws Unsupported.
  Improvement improve(const Task& task);
  Options& options() { return options_; }
  Machine& machineFor(const Task& task) { return benchFor(task).machine; }

private:
  struct Bench {
    Bench(const Task& task, const Options& options);
    Machine machine;
    Synthesiser synthesiser;
  };
  Bench& benchFor(const Task& task);

  Options options_;
  std::map<std::string, Bench> benches_; ///< By target and mode.
};

} // namespace wavecheck::superopt
