#include "semantics/state/flat_scratch.h"

#include "semantics/term/walk.h"

#include <algorithm>

namespace wavecheck::flat_scratch {
namespace {

constexpr std::string_view regionName = "flat-scratch.region";
constexpr unsigned regionBit = 58, alignmentBits = 12, offsetEnd = 51, constantBits = 24;

Term fieldOfBase(Graph& graph, std::string_view name, unsigned low, unsigned end) {
  return graph.input(name, end - low, Scope::Wave,
                     {.kind = Hint::Kind::Fixed, .number = testedBase << (64 - end) >> (64 - end + low)});
}

Term region(Graph& graph) { return fieldOfBase(graph, regionName, regionBit, 64); }

Term baseOfLane(Graph& graph) { return insert(base(graph), offsetEnd + 1, trunc(laneId(graph), 5)); }

} // namespace

Term base(Graph& graph) {
  return join({graph.constant(alignmentBits, 0),
               fieldOfBase(graph, "flat-scratch.offset", alignmentBits, offsetEnd),
               graph.constant(regionBit - offsetEnd, 0), region(graph)});
}

Term holds(Term address) { return eq(extract(address, regionBit, 64 - regionBit), region(address.graph())); }

Term borders(Term address) {
  constexpr int64_t reach = int64_t{1} << constantBits;
  return ~holds(address) & (holds(address + reach) | holds(address - reach));
}

Term toFlat(Term privateAddress) { return baseOfLane(privateAddress.graph()) + zext(privateAddress, 64); }

Term toPrivate(Term address) { return trunc(address, 32) - trunc(base(address.graph()), 32); }

Term inModel(const Launch& launch, Term address) {
  // Addresses are matched by their form, which is a term plus a constant.
  if (address.is(Op::Add) && address[1].isConstant() && address[1].value().isSignedIntN(constantBits))
    return inModel(launch, address[0]) + address[1];
  const Term distance = shl(zext(launch.privateAperture, 64), 32) - baseOfLane(address.graph());
  return ite(holds(address), address + distance, address);
}

void reserve(Launch& launch) {
  const Term own = region(*launch.graph);
  launch.precondition = launch.precondition & ne(own, 0) & ne(own, -1);
  for (const Term aperture : {launch.sharedAperture, launch.privateAperture})
    launch.precondition = launch.precondition & ne(extract(aperture, regionBit - 32, own.width()), own);
}

bool isReserved(const Launch& launch) {
  return launch.precondition && std::ranges::any_of(variablesOf(launch.precondition), [&](Term variable) {
           return launch.graph->variable(variable).name == regionName;
         });
}

} // namespace wavecheck::flat_scratch
