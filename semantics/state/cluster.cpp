#include "semantics/state/cluster.h"

#include <string>

namespace wavecheck {
namespace {

constexpr const char* axisNames[] = {"x", "y", "z"};

Term fieldNamed(Graph& graph, const std::string& name, Hint hint = {}) {
  return graph.input("cluster." + name, 4, Scope::Wave, hint);
}

Term fixField(Graph& graph, const std::string& name, uint32_t value) {
  return eq(fieldNamed(graph, name, {.kind = Hint::Kind::Fixed, .number = value % 16}), value % 16);
}

} // namespace

Cluster::Cluster(Graph& graph)
    : number(fieldNamed(graph, "number", {.kind = Hint::Kind::Below, .number = 3})),
      flatLast(fieldNamed(graph, "last")), flatPlace(umin(fieldNamed(graph, "place"), flatLast)) {
  for (unsigned axis = 0; axis < 3; ++axis) {
    const std::string name = axisNames[axis];
    position[axis] =
        zext(graph.input("work-group." + name, axis == 0 ? 32 : 16, Scope::Wave, {Hint::Kind::Integer}), 32);
    last[axis] = fieldNamed(graph, "last." + name);
    place[axis] = umin(fieldNamed(graph, "place." + name), last[axis]);
  }
}

Term Cluster::workGroupId(unsigned axis) const {
  return ite(eq(number, 0), position[axis],
             zext(place[axis], 32) + position[axis] * (zext(last[axis], 32) + 1));
}

Term Cluster::packed() const {
  return join({place[0], place[1], place[2], last[0], last[1], last[2], flatLast,
               fieldNamed(number.graph(), "reserved")});
}

Term Cluster::fixMembership(Graph& graph, bool isMember) {
  const Term isAlone = eq(fieldNamed(graph, "number", {.kind = Hint::Kind::Fixed, .number = isMember}), 0);
  return isMember ? ~isAlone : isAlone;
}

Term Cluster::fixSize(Graph& graph, const std::array<uint32_t, 3>& size) {
  const uint32_t volume = size[0] * size[1] * size[2];
  Term holds = fixMembership(graph, volume != 0);
  if (volume == 0)
    return holds;
  for (unsigned axis = 0; axis < 3; ++axis)
    holds = holds & fixField(graph, std::string("last.") + axisNames[axis], size[axis] - 1);
  return holds & fixField(graph, "last", volume - 1);
}

} // namespace wavecheck
