#pragma once

#include "process/deadline.h"
#include "verify/core/comparison.h"
#include "verify/core/result.h"

namespace wavecheck {

/// What the target did in one lane on one input.
struct Observed {
  struct Byte {
    uint64_t address = 0;
    uint8_t value = 0;
    bool written = false;
    bool poison = false;
  };

  std::vector<llvm::APInt> result;
  std::vector<bool> resultIsPoison;
  std::vector<Byte> memory;
  bool brokeRule = false; ///< Then only undefined behaviour in the source excuses it.
};

struct Exclusion {
  enum class Kind : uint8_t { Excluded, Allowed, AllowedIfDoubt, Unknown };

  Kind kind = Kind::Unknown;
  std::string doubt;
};

/// Decides whether any of the source's choices gives what was observed.
Exclusion excludeChoices(Comparison& comparison, const Witness& witness, unsigned lane,
                         const Observed& observed, const Deadline& deadline);

} // namespace wavecheck
