#pragma once

#include "semantics/state/launch.h"
#include "verify/comparisons/machine_comparison.h"
#include "verify/core/group_launch.h"

namespace wavecheck {

/// Makes the ids and sizes of a launch, within what the function's attributes and the user allow.
class WorkGroup {
public:
  /// Throws InputError if the user asks for a launch that the function rules out.
  WorkGroup(Graph& graph, const Subject& subject);

  /// Surroundings with this group's EXEC, and no ids yet.
  Launch plainLaunch() const;
  void addGroupIds(Launch& launch);
  /// With `needsSizes`, the group's size gets terms too.
  void addItemIds(Launch& launch, bool needsSizes);
  /// Says what a word of the runtime's data holds in a real launch.
  void describe(Term& word, GroupLaunch::Field field, unsigned axis = 0);
  /// Hands all this to a kernel's launch, once its LDS is laid out.
  void finish(Launch& launch);

  /// 16 bits each. Missing unless they were asked for.
  const std::array<Term, 3>& size() const { return size_; }

private:
  void deriveItemIds(Launch& launch);

  Graph& graph_;
  const Subject& subject_;
  GroupLaunch group_;
  std::array<Term, 3> size_;
};

} // namespace wavecheck
