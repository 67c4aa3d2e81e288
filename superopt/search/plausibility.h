#pragma once

#include "superopt/search/search.h"

// LLVM's scheduling model is coarse. It has byte-wise sums as cheap as a move on some processors, and
// conversions dearer than other float arithmetic. These rules keep the search from living off such gaps.
namespace wavecheck::superopt {

/// Whether a saving in cycles is likely to hold on the hardware too. A saving in bytes or instructions always
/// does.
bool isPlausible(const Match& match, Cost cost, const Slice& slice);

/// For breaking ties: 0 if a match has only moves and the operations of the old code, and more the further it
/// strays from those.
int strangenessOf(const Match& match, const Slice& slice);

} // namespace wavecheck::superopt
