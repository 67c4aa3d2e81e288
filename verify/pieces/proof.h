#pragma once

#include "verify/proving/refinement.h"

namespace wavecheck {

/// The reason that comes with a suspect input on which a loop may run for very long.
constexpr std::string_view needsLongRun = "the proof fails only for large counts";

/// Tries to prove that machine code refines its source one stretch at a time, from each barrier or loop head
/// to the next, so that loops may run for any number of iterations. Z3 may overrun the deadline.
ProofAttempt proveInPieces(Comparison& comparison, const ProofOptions& options, const Deadline& deadline);

} // namespace wavecheck
