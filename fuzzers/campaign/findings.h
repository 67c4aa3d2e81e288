#pragma once

#include "fuzzers/campaign/campaign.h"
#include "fuzzers/campaign/folder.h"

#include <set>

// The fuzzer's use of the finding store.
namespace wavecheck {

/// Tells compilers apart, so that what was learnt from one is not taken to hold for another.
std::string stampOf(const Compiler& compiler);

struct StoredFinding {
  std::string id;
  FuzzInput reduced;
  std::string cause;
  bool isKnown = false; ///< The cause is one that wavecheck comes with.
};

/// Confirms a failure, reduces it and files it under its key. Nothing if
/// it did not fail again. Throws InputError if the folder cannot be written.
std::optional<StoredFinding> storeFinding(const CampaignFolder& folder, const FuzzInput& failing,
                                          const CampaignOptions& options);

/// Adds the folder's findings and differences that the list lacks, but for damaged ones.
void updateFindings(const CampaignFolder& folder, std::vector<CampaignFinding>& findings);

/// The ids and causes in a text file, one at the start of each line, or a campaign folder's causes. Throws
/// InputError.
std::set<std::string> readBaseline(const std::string& path);

} // namespace wavecheck
