#pragma once

#include "superopt/code/listing.h"

namespace wavecheck::superopt {

/// Keeps edits from bringing hazards into a function.
class HazardGuard {
public:
  /// What the original lacks or has to spare is none of an edit's doing, and does not count in its saving.
  explicit HazardGuard(const Listing& original);

  enum class Outcome { Unchanged, Mended, Broken };
  /// Adds the no-ops and dependency waits that the hazard check asks for, and takes out those that only the
  /// original needed. Some rules cannot be mended by any added instruction.
  [[nodiscard]] Outcome guard(Listing& edited) const;

private:
  std::set<std::pair<std::string, unsigned>> lacked_; ///< Rules and the ids of lines.
  std::set<unsigned> spare_;
};

} // namespace wavecheck::superopt
