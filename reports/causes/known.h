#pragma once

#include "reports/causes/traits.h"

#include <span>

// The causes in reports/findings, which are built into the program.
namespace wavecheck {

/// What a finding's cause.json says.
struct KnownCause {
  std::string finding; ///< The id of its example.
  std::string name;
  std::string summary;
  std::string report;                ///< A public one, mostly as a URL. Empty if a search found none.
  std::string searched;              ///< The words with which LLVM's tracker was searched.
  std::vector<std::string> related;  ///< URLs that the search gave, of reports on nearby faults.
  std::vector<int> releases;         ///< Those of LLVM 22 and later in which the example fails.
  std::vector<std::string> patterns; ///< A failure has this cause if it matches one.
};

/// The latest release with which every example was tried. Later ones are taken to be like it.
constexpr unsigned latestReleaseTried = 23;

/// In order of name.
std::span<const KnownCause> knownCauses();

/// The cause of that name, or null.
const KnownCause* findKnownCause(std::string_view name);

/// What a person has said of a finding, or else `known` if its cause is.
std::string statusOf(const Finding& finding);

/// The cause that a failure under `release` has by its traits, or null. Of several, the one whose pattern
/// leaves fewest operations out, and then the one whose pattern has most conditions.
const KnownCause* recognise(const FaultTraits& traits, unsigned release, bool isReduced = true);

} // namespace wavecheck
