#pragma once

#include "verify/core/options.h"
#include "verify/groups/group_tester.h"

namespace wavecheck {

/// How much a function needs to be run in whole work-groups.
enum class GroupNeed : uint8_t {
  None,     ///< It is no kernel.
  Unmet,    ///< It is a shader, which cannot be run so, and its work-items share LDS variables.
  Spare,    ///< Only if single waves do not reach its body.
  Brief,    ///< Its work-items meet in atomics.
  Thorough, ///< It finds its work by its group's id, or in a loop, so random inputs miss most of it.
  Only,     ///< Its work-items hand each other values, so one wave alone shows nothing.
};

/// Whether a kernel may load from LDS what another lane stored there, with or without a fence between.
bool mayExchangeInLds(const Recording& source, const Launch& launch);

GroupNeed groupNeedOf(const Recording& source, const Launch& launch);
GroupTester::Effort groupEffort(GroupNeed need, size_t lines, const CheckOptions& options);

/// A proof follows one lane, whose memory no other writes. This says why that does not hold for a side, or
/// nothing.
std::string obstacleToProof(const Recording& recording, Side side, const Launch& launch);

} // namespace wavecheck
