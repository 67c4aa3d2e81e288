#pragma once

#include "semantics/term/graph.h"

#include <array>

namespace wavecheck {

/// Where a work-group lies among those that gfx1250 launches together (CDNA 5 guide, 2.3). The terms are made
/// of inputs with fixed names, so every user of one graph gets the same.
struct Cluster {
  explicit Cluster(Graph& graph);

  Term number;                  ///< Four bits, which are 0 for a work-group that is in no cluster.
  std::array<Term, 3> position; ///< In the grid, as 32 bits. With no cluster, it is the work-group's own.
  std::array<Term, 3> last;     ///< The size less one. These and the rest are four bits wide.
  std::array<Term, 3> place;    ///< Of the work-group within the cluster.
  Term flatLast;
  Term flatPlace;

  Term workGroupId(unsigned axis) const;
  /// What ttmp6 holds.
  Term packed() const;

  /// Makes tests draw only these values, if no Cluster has been made of the graph yet. Zero sizes stand for
  /// no cluster. Returns the condition that the inputs have them.
  static Term fixSize(Graph& graph, const std::array<uint32_t, 3>& size);
  /// The same for a work-group that is in some cluster.
  static Term fixMembership(Graph& graph, bool isMember);
};

} // namespace wavecheck
