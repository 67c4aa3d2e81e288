#pragma once

#include "reports/finding.h"

namespace wavecheck {

/// How far one fuzzing run had come at some time.
struct RunProgress {
  std::string run; ///< Any name for the run that is its own among all machines.
  int64_t time = 0;
  uint64_t functions = 0; ///< Checked so far.
  uint64_t features = 0;  ///< Covered so far.
};

/// The findings under DIR/findings, as docs/using/findings.md lays them out. A finding's folder appears in
/// one step and its files are replaced in one step, so processes and machines can share DIR. Throws
/// InputError.
class FindingStore {
public:
  static constexpr unsigned formatVersion = 1;

  explicit FindingStore(std::string directory) : directory_(std::move(directory)) {}

  std::string folderOf(std::string_view id) const;
  bool has(std::string_view id) const;
  /// The ids of the findings that were stored with this cause, in order.
  std::vector<std::string> findingsOf(std::string_view cause) const;
  /// In order of id.
  std::vector<std::string> folders() const;

  /// Writes a finding's folder, or mends a damaged one. False if the id is taken. It does not count a
  /// sighting.
  bool insert(const Finding& finding) const;
  /// Counts further failures with this key.
  void countSightings(std::string_view id, uint64_t count = 1) const;

  /// Adds a point to the report's plot of coverage. Once in a while is enough.
  void recordProgress(const RunProgress& progress) const;
  std::vector<RunProgress> progress() const;

private:
  std::string directory_;
};

/// A finding that was stored without a cause gets the known one that it has, or else its id. Throws
/// InputError, unless only its mark or its sightings are damaged.
Finding loadFinding(const std::string& folder);
/// Writes a loaded finding's title, cause, draft and test as this version would have. Throws InputError.
void redraft(Finding& finding);
/// The folders that a path stands for: a finding's own, a DIR, or its `findings`. Throws InputError.
std::vector<std::string> findFindings(const std::string& path);
void markFinding(const std::string& folder, Mark mark);

} // namespace wavecheck
