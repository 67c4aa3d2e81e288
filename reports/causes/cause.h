#pragma once

#include "codegen/compile/compiler.h"
#include "reports/causes/known.h"

// Gives failures that one bug causes the same name, whatever their types, processors and releases.
namespace wavecheck {

struct Cause {
  std::string name;
  /// For a cause that is not known, the pattern from which its name is made.
  std::string signature;
  /// What refineBlame makes of the blame, if that had to be found out.
  std::optional<Blame> refined;
};

/// The known cause that a fault has, as far as that shows without knowing the pass. It costs one compilation.
const KnownCause* recogniseQuickly(const Fault& fault, const Compiler& compiler, bool isReduced);

/// The cause of a reduced fault, whose `blame` is what blamePass found.
Cause causeOf(const Fault& reduced, const Blame& blame, const Compiler& compiler, bool isReduced = true);

/// The known cause of a stored finding, by what is stored.
const KnownCause* recogniseStored(const Finding& finding);

} // namespace wavecheck
