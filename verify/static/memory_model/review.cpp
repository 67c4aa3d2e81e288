// Without a proof, a fault is reported only if no pairing of instructions with events avoids it. A proof
// knows the pairing, and each of its pairs must then be flawless.

#include "verify/static/memory_model/pairing.h"
#include "verify/static/memory_model/paths.h"

namespace wavecheck::memory_model {
namespace {

std::string lacksOrder(const llvm::Instruction& cause) {
  return "the code may lack a wait, a scope or a cache operation that " + quote(cause) + " needs";
}

} // namespace

std::string reviewOrders(const DescribedCode& code, const llvm::Function& source, const Caches& caches,
                         const Counterparts& counterparts) {
  const SourceEvents events = eventsOf(source, code, Tying::Everywhere);
  if (events.hasInlinedOrder)
    return std::string(inlinedOrder);
  std::multimap<const llvm::Instruction*, const Event*> eventsAt;
  for (const Event& event : events.events)
    if (event.presence != Event::Presence::Optional)
      eventsAt.emplace(event.instruction, &event);

  PathChecker paths(code, source, events, caches, counterparts);
  for (size_t index = 0; index < code.size(); ++index)
    for (const llvm::Instruction* wanted : paths.accesses()[index].counterparts)
      for (const auto& [unused, event] : llvm::make_range(eventsAt.equal_range(wanted))) {
        if (!paths.isOfKind(*event, index))
          continue;
        if (code[index].unit == ExecutionUnit::Smem && event->coherence > Scope::Wave)
          return lacksOrder(*wanted);
        if (const std::optional<Flaw> flaw = paths.flawOf(*event, index))
          return lacksOrder(*flaw->cause);
      }
  for (const std::optional<Flaw>& flaw : {paths.flawAtEntry(), paths.flawAtExits()})
    if (flaw)
      return lacksOrder(*flaw->cause);
  return paths.isExhausted() ? "there are too many atomics and fences to follow" : "";
}

} // namespace wavecheck::memory_model
