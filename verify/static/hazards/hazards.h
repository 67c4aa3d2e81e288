#pragma once

#include "verify/static/checks.h"

// Hazards: pairs of instructions that the hardware needs apart and does not keep apart by itself.
namespace wavecheck {

/// Checks the subject's function, and the paths into and out of those that it calls. Throws Unsupported.
void findHazards(const StaticSubject& subject, StaticReport& report);

/// What it takes to make one function keep every rule, and every precaution of compilers. Instructions are
/// named by their index.
struct HazardRepairs {
  struct Repair {
    std::string rule;
    size_t before = 0;
    std::string instruction; ///< To be added. Empty if that cannot mend it.
  };
  std::vector<Repair> repairs;
  std::vector<size_t> needless; ///< No-ops and dependency waits. Each can go while the others stay.
};

/// Throws Unsupported.
HazardRepairs findRepairs(const MachineFunction& code, const Target& target, bool isCalled);

} // namespace wavecheck
