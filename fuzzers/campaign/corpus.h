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
  /// An entry for libFuzzer, and the features that running it would give. libFuzzer keeps all that it is
  /// given in memory, so it gets only the name.
  struct Offer {
    std::string name;
    std::vector<Feature> features;
  };

  /// `isMine` divides the work on entries that need compiling between the workers.
  Corpus(const CampaignFolder& folder, Board& board, const Configurations& configurations, std::string stamp,
         std::function<bool(std::string_view)> isMine)
      : folder_(folder), board_(board), configurations_(configurations), stamp_(std::move(stamp)),
        isMine_(std::move(isMine)) {}

  /// Takes in the entries of earlier runs and of other workers.
  void refresh();
  /// Adds a function that has no configuration yet.
  void addSeed(const std::string& ir);
  /// Stores and offers a function that has new features.
  void admit(FuzzInput entry, const std::vector<Feature>& features);

  /// How much that is rare an entry does, for what it costs to check. Its mutants tend to do likewise.
  double promiseOf(const FuzzInput& entry) const;

  /// Up to `count` seeds, or entries from another compiler, joined in one module. Nothing once all are taken.
  std::optional<FuzzInput> takeUnexamined(size_t count, Dice& dice);

  std::deque<Offer> offers;

private:
  const CampaignFolder& folder_;
  Board& board_;
  const Configurations& configurations_;
  std::string stamp_;
  std::function<bool(std::string_view)> isMine_;
  llvm::DenseSet<uint64_t> imported_;
  /// By their flags' words; with none, they may be compiled in any way.
  std::map<std::vector<std::string>, std::vector<std::string>> unexamined_;
};

} // namespace wavecheck
