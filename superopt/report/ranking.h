#pragma once

#include "superopt/report/example.h"

namespace wavecheck::superopt {

/// Gathers the changes to many functions into missed optimizations.
class Ranking {
public:
  /// It must not outlive `options`, or the units that it is told of.
  explicit Ranking(const ImproveOptions& options) : options_(options) {}

  void add(const Unit& unit, const Entry& entry);
  /// Totals, and the leading patterns if there are several functions.
  std::string summary() const;
  /// Markdown, with a draft report for each pattern that a small IR function shows. It compiles and searches
  /// again.
  std::string report() const;

private:
  struct Occurrence {
    const Unit* unit;
    std::string function;
    std::string mcpu;
    int size; ///< Of the function, in instructions.
    Rewrite rewrite;
  };
  struct Pattern {
    std::vector<Occurrence> occurrences; ///< In the smallest function first.
    Cost saving;                         ///< Over all of them.
    int64_t weighted = 0; ///< The metric's figure of that, with each weighed by its loop depth.
  };

  struct Section {
    const Pattern* pattern;
    char mark; ///< Whether it has an example, and what the newer compiler makes of that.
    std::string title;
    std::string draft;
  };

  std::vector<const Pattern*> ranked() const;
  std::string totals() const;
  std::vector<Section> writeSections() const;
  std::string preamble(llvm::ArrayRef<Section> sections) const;
  static std::string draft(const Pattern& pattern, const Example& example);

  const ImproveOptions& options_;
  std::map<std::string, Pattern> patterns_;
  size_t functions_ = 0;
  size_t skipped_ = 0;
  size_t unfinished_ = 0;
  size_t improved_ = 0;
  Cost saving_;
};

} // namespace wavecheck::superopt
