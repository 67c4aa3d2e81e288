#pragma once

#include "fuzzers/campaign/board.h"
#include "fuzzers/campaign/campaign.h"
#include "fuzzers/campaign/folder.h"

namespace wavecheck {

/// Makes this process worker number `index` of a campaign, under libFuzzer, until the board says to stop.
[[noreturn]] void becomeWorker(const CampaignOptions& options, const CampaignFolder& folder, Board& board,
                               unsigned index, uint64_t seed);

} // namespace wavecheck
