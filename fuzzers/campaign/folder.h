#pragma once

#include "fuzzers/features.h"
#include "fuzzers/input.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace wavecheck {

/// A campaign's plain files; docs/using/fuzzing.md has the layout. Each file is named after its contents or
/// its key and replaced in one step, so any number of processes and machines can share the folder without
/// locks. Whatever writes throws InputError if it cannot.
class CampaignFolder {
public:
  static constexpr unsigned formatVersion = 1;

  enum class Shelf { Corpus, Pending, Known, Differences, Samples };

  /// Makes the folder, or checks the format of an existing one. Throws InputError.
  explicit CampaignFolder(std::string path);

  static bool isAt(const std::string& path);

  const std::string& path() const { return path_; }
  std::string pathOf(Shelf shelf, std::string_view name) const;

  /// The names on a shelf, in order.
  std::vector<std::string> list(Shelf shelf) const;
  /// The same names in any order, without holding them all. Returns their number.
  size_t forEach(Shelf shelf, llvm::function_ref<void(const std::string&)> visit) const;
  bool has(Shelf shelf, std::string_view name) const;
  /// Nothing if another process has removed it, or if it is damaged.
  std::optional<FuzzInput> read(Shelf shelf, std::string_view name) const;
  void write(Shelf shelf, std::string_view name, const FuzzInput& input) const;
  void remove(Shelf shelf, std::string_view name) const;

  /// Removes the temporary files that processes killed long ago have left.
  void sweep() const;

  /// Removes the corpus entries whose features smaller ones have too. Returns how many are left.
  size_t minimizeCorpus() const;

private:
  std::string path_;
};

/// A corpus entry keeps its features, so that a campaign resumes without compiling its corpus again. They
/// hold only for the compiler and the scheme that `stamp` stands for.
void recordFeatures(FuzzInput& entry, std::string_view stamp, const std::vector<Feature>& features);
std::optional<std::vector<Feature>> recordedFeatures(const FuzzInput& entry, std::string_view stamp);

} // namespace wavecheck
