#pragma once

#include "fuzzers/campaign/folder.h"
#include "fuzzers/examine.h"

#include <set>

namespace wavecheck {

/// Keeps a few of the functions that are neither right nor findings, for people to read.
class Samples {
public:
  /// `release` is that of the compiler under test.
  Samples(const CampaignFolder& folder, unsigned release) : folder_(folder), release_(release) {}

  /// One for each reason why a function could not be judged.
  void keepUnjudged(FuzzInput input, const Examined& examined);
  /// One for each construct that the IR side lacks.
  void keepDifference(FuzzInput input, const Examined& examined);
  /// One for each way in which an IR pass fails, with each set of operations that it brings in.
  void keepFaultOfPass(FuzzInput input, const Examined& examined);

private:
  void keepOnce(CampaignFolder::Shelf shelf, const std::string& name, FuzzInput input);

  const CampaignFolder& folder_;
  unsigned release_;
  std::map<CampaignFolder::Shelf, std::set<std::string>> seen_;
};

} // namespace wavecheck
