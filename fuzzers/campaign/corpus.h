#pragma once

#include "fuzzers/campaign/board.h"
#include "fuzzers/campaign/folder.h"

#include <llvm/ADT/DenseSet.h>

#include <deque>

namespace wavecheck {

/// One worker's view of the shared corpus: what libFuzzer has yet to be given, and what has yet to be
/// compiled.
class Corpus {
public:
  /// libFuzzer never forgets an input. So its inputs are the numbers of a fixed count of seats, and once all
  /// are taken a new entry unseats an old one. An offer is a new seat, with the features that running it
  /// would give.
  struct Offer {
    size_t seat = 0;
    std::vector<Feature> features;
  };

  /// `isMine` divides the work on entries that need compiling between the workers.
  Corpus(const CampaignFolder& folder, Board& board, const Configurations& configurations, std::string stamp,
         std::function<bool(std::string_view)> isMine, size_t seats = 8192)
      : folder_(folder), board_(board), configurations_(configurations), stamp_(std::move(stamp)),
        isMine_(std::move(isMine)), mostSeats_(seats) {}

  /// Takes in the entries of earlier runs and of other workers.
  void refresh();
  /// Adds a function that has no configuration yet.
  void addSeed(const std::string& ir);
  /// Stores and offers a function that has new features.
  void admit(FuzzInput entry, const std::vector<Feature>& features);

  /// Empty if there is no such seat, or the corpus has been minimised.
  FuzzInput entryIn(size_t seat) const;

  /// How much that is rare an entry does, for what it costs to check. Its mutants tend to do likewise.
  double promiseOf(const FuzzInput& entry) const;

  /// Up to `count` seeds, or entries from another compiler, joined in one module. Nothing once all are taken.
  std::optional<FuzzInput> takeUnexamined(size_t count, Dice& dice);

  std::deque<Offer> offers;
  /// Whole programs take no seat. They are mutated by their recipes, and handed to this instead.
  std::function<void(const FuzzInput&, const std::vector<Feature>&)> takeProgram;

private:
  void seat(const std::string& name, const FuzzInput& entry, const std::vector<Feature>& features);

  const CampaignFolder& folder_;
  Board& board_;
  const Configurations& configurations_;
  std::string stamp_;
  std::function<bool(std::string_view)> isMine_;
  size_t mostSeats_;
  std::vector<std::string> seated_;
  Dice dice_{1};
  llvm::DenseSet<uint64_t> imported_;
  /// By their flags' words; with none, they may be compiled in any way.
  std::map<std::vector<std::string>, std::vector<std::string>> unexamined_;
};

} // namespace wavecheck
