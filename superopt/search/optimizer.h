#pragma once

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
};

struct Improvement {
  Measured before;
  std::optional<Measured> after; ///< Only if the whole changed function is proved.
  std::vector<Rewrite> rewrites;
  Result proof;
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
  void setProgress(std::function<void(const std::string&)> progress) {
    options_.progress = std::move(progress);
  }

private:
  struct Bench {
    Bench(const Task& task, const Options& options);
    Machine machine;
    Synthesiser synthesiser;
  };

  Options options_;
  std::map<std::string, Bench> benches_; ///< By target and mode.
};

} // namespace wavecheck::superopt
