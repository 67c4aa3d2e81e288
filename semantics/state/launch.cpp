#include "semantics/state/launch.h"

namespace wavecheck {

Term Launch::isInAperture(Term address) const {
  const Term high = extract(address, 32, 32);
  return eq(high, sharedAperture) | eq(high, privateAperture);
}

Term Launch::isNearAperture(Term address) const {
  const Term high = extract(address, 32, 32);
  Term near = isInAperture(address);
  for (const Term aperture : {sharedAperture, privateAperture})
    near = near | eq(high + 1, aperture) | eq(high, aperture + 1);
  return near;
}

Launch plainLaunch(Graph& graph) {
  const auto fixed = [&](std::string_view name, unsigned width, uint64_t value) {
    return graph.input(name, width, Scope::Wave, {.kind = Hint::Kind::Fixed, .number = value});
  };
  Launch launch;
  launch.graph = &graph;
  launch.exec = graph.input("exec", graph.waveSize(), Scope::Wave, {.kind = Hint::Kind::LaneMask});
  launch.sharedAperture = fixed("shared-aperture", 32, test_layout::sharedAperture);
  launch.privateAperture = fixed("private-aperture", 32, test_layout::privateAperture);
  // The stack is aligned to 16 bytes, and scratch memory is far smaller than 16 MiB a lane.
  launch.stackPointer = shl(zext(fixed("stack", 20, test_layout::stackPointer >> 4), 32), 4);
  launch.precondition = ne(launch.sharedAperture, launch.privateAperture) & ne(launch.sharedAperture, 0) &
                        ne(launch.privateAperture, 0);
  launch.floatMode = graph.constant(8, 0xf0);
  return launch;
}

} // namespace wavecheck
