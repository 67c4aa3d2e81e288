#pragma once

#include "verify/static/hazards/rule.h"

#include <set>

namespace wavecheck::hazards {

/// One path on which a rule is broken.
struct Violation {
  const Rule* rule = nullptr;
  SiteIndex first = noSite;
  SiteIndex between = noSite;
  SiteIndex second = noSite;
  std::optional<Register> reg;
  unsigned missing = 0;        ///< In the unit of the rule's gap.
  std::vector<SiteIndex> path; ///< Up to `second`, from after `between`, or else from after `first`.
};

/// A way in which a hazard is taken to end that no guide states.
enum class Inference : uint8_t { NoLaneWritten, Overwritten };

struct SearchOptions {
  bool skipsInlineAssembly = false; ///< It still counts as time that passes.
  bool staysAtRoot = false;         ///< A path must have an instruction of the root function.
  bool weighsWaits = false;
  std::optional<Inference> without;
};

struct SearchResult {
  std::vector<Violation> violations; ///< Only the first few of each rule.
  /// With `weighsWaits`, for each instruction: how many of its wait states the rules need while all else
  /// stays. At least 1 if some rule counts on it in another way.
  std::vector<uint8_t> needed;
  std::set<std::pair<Inference, const Rule*>> inferred; ///< Each has cut some path short.
};

/// Follows every path from each first event, until the rule's gap has closed. The time is linear in the
/// code: a gap of wait states is short, and any other is followed once for each register.
SearchResult search(const LinkedCode& code, llvm::ArrayRef<const Rule*> rules, const SearchOptions& options);

} // namespace wavecheck::hazards
