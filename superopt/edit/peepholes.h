#pragma once

#include "superopt/edit/editor.h"

// Proposals that need no search. Each function gives the ways to improve one line, the best first.
namespace wavecheck::superopt {

/// Takes out a line whose results are never read, or are the constants that its registers hold already.
std::vector<Edit> proposeRemoval(const Dataflow& flow, size_t line);
/// Has the one reader of a DPP move fetch the other lane's value itself.
std::vector<Edit> proposeDppFold(const Dataflow& flow, size_t line);
/// Issues a line together with one of the next few.
std::vector<Edit> proposePairs(const Dataflow& flow, size_t line);

} // namespace wavecheck::superopt
