#pragma once

#include "superopt/search/recipe.h"
#include "superopt/search/search.h"

namespace wavecheck::superopt {

struct Statistics {
  uint64_t searches = 0;
  uint64_t cacheHits = 0;
  uint64_t candidates = 0;
  uint64_t refuted = 0; ///< Candidates that passed every sample, and were shown wrong.
};

/// Finds proved recipes for slices on one machine, and remembers the answers.
class Synthesiser {
public:
  /// Answers that took long are also kept in `cacheFolder`, unless that is empty.
  Synthesiser(Machine& machine, unsigned threads, std::string cacheFolder = {});

  /// The recipe that saves most among the candidates of one stage, if any saves anything.
  std::optional<Recipe> improve(const Slice& slice, Stage stage, const Deadline& deadline);
  /// What has been done since the last call.
  Statistics takeStatistics() { return std::exchange(statistics_, {}); }

private:
  struct Answer {
    std::optional<Recipe> recipe;
    bool final = true; ///< False if more time might have given another.
  };

  Answer synthesise(const Slice& slice, Stage stage, const Deadline& deadline);
  std::optional<Answer> load(const std::string& name) const;
  void store(const std::string& name, const std::optional<Recipe>& recipe) const;

  Workshop workshop_;
  std::string cacheFolder_;
  llvm::StringMap<std::optional<Recipe>> answers_;
  Statistics statistics_;
};

/// The time for one question to the prover.
double secondsForProof(const Deadline& deadline);

} // namespace wavecheck::superopt
