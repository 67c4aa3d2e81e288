#pragma once

#include "fuzzers/campaign/avoidance.h"
#include "fuzzers/campaign/board.h"
#include "fuzzers/examine.h"
#include "fuzzers/programs/recipe.h"

namespace llvm {
class Module;
} // namespace llvm

namespace wavecheck {

/// Chooses the whole programs that a worker checks, and learns from what comes of them.
class ProgramSearch {
public:
  struct Failure {
    programs::Recipe recipe;
    LlcFlags flags;
    Examined examined;
    std::string ir; ///< Set once it has been shrunk.
  };

  /// Without `feedback`, every program is new and nothing is avoided.
  ProgramSearch(const Board& board, bool feedback) : board_(board), feedback_(feedback) {}

  /// Adds programs to an empty module, and returns their recipes by name. `scale` multiplies its size.
  std::map<std::string, programs::Recipe> breed(llvm::Module& module, const Target& target, Dice& dice,
                                                unsigned scale = 1) const;
  /// The flags of a promising parent, if there is one.
  std::optional<LlcFlags> promisingFlags(Dice& dice) const;

  /// Makes a program of the corpus a parent. Beyond a fixed number, it displaces a less promising one.
  void addParent(const FuzzInput& entry, std::vector<Feature> features, Dice& dice);
  /// Counts the outcome for or against the program's constructs, and keeps a failure for shrinking.
  void record(const programs::Recipe& recipe, const LlcFlags& flags, const Target& target,
              const Examined& examined);

  bool hasFailure() const { return !failures_.empty(); }
  /// Whether the next failure holds all the constructs of one that has been shrunk.
  bool isNextFamiliar() const { return familiarityOf(next()) > 0; }
  /// Shrinks the failure that is least like earlier ones. Nothing if it does not fail on its own.
  std::optional<Failure> shrinkNext(Examiner& examiner, const Configurations& configurations,
                                    uint64_t inputs);

private:
  struct Parent {
    programs::Recipe recipe;
    LlcFlags flags;
    std::vector<Feature> features;
  };
  /// What failures have shrunk to: how they fail, and their constructs.
  using Core = std::pair<std::string, std::vector<std::string>>;

  double promiseOf(const Parent& parent) const;
  const Parent& chooseParent(Dice& dice) const;
  unsigned familiarityOf(const Failure& failure) const;
  const Failure& next() const;

  const Board& board_;
  bool feedback_;
  Avoidance avoidance_;
  std::vector<Parent> parents_;
  std::vector<Failure> failures_;
  std::map<Core, unsigned> cores_;
};

} // namespace wavecheck
