#include "semantics/isa/symbols.h"

#include "semantics/isa/memory.h"
#include "support/errors.h"

#include <llvm/ADT/StringRef.h>

namespace wavecheck {
namespace {

constexpr std::string_view driverTableHigh = "driver-table";

} // namespace

Term relocatedValue(const Launch& launch, const Operand& operand) {
  if (operand.name == "SCRATCH_RSRC_DWORD0" || operand.name == "SCRATCH_RSRC_DWORD1")
    return extract(scratchDescriptor(*launch.graph), operand.name.back() == '0' ? 0 : 32, 32);
  const auto [kind, half] = llvm::StringRef(operand.relocation).split('@');
  if (!isPcRelative(operand) && (!operand.base.empty() || (kind != "abs32" && kind != "abs64")))
    throw Unsupported(kind.empty() ? "a symbol with no relocation" : "relocation " + operand.relocation);
  const auto& addresses = kind.starts_with("got") ? launch.gotEntries : launch.symbols;
  const auto found = addresses.find(operand.name);
  if (found == addresses.end())
    throw Unsupported("symbol that the source does not define");
  Term value = zext(found->second, 64) + operand.integer;
  if (!operand.base.empty())
    value = value - programCounter(*launch.graph, operand.base);
  if (kind == "abs64" || kind == "rel64" || kind == "gotpcrel")
    return value;
  return extract(value, half == "hi" ? 32 : 0, 32);
}

Term programCounter(Graph& graph, std::string_view name) {
  return sext(concat(graph.input(name, 46, Scope::Wave), graph.constant(2, 0)), 64);
}

bool isPcRelative(const Operand& operand) {
  return operand.relocation.starts_with("rel32@") || operand.relocation.starts_with("gotpcrel32@") ||
         operand.relocation == "rel64" || operand.relocation == "gotpcrel";
}

Term driverTablePointer(Graph& graph) {
  return concat(graph.input(driverTableHigh, 32, Scope::Wave), graph.junk(32, Scope::Wave));
}

bool isInDriverTable(Term address) {
  Term high = extract(address, 32, 32);
  return high.is(Op::Var) && high.graph().variable(high).name == driverTableHigh;
}

} // namespace wavecheck
