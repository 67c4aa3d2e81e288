#include "verify/driver/check.h"

#include "semantics/term/graph.h"
#include "support/errors.h"
#include "verify/core/comparison.h"
#include "verify/driver/blind_spots.h"
#include "verify/static/checks.h"
#include "verify/static/launch/launch.h"
#include "verify/static/memory_model/memory_model.h"

#include <llvm/IR/Function.h>

namespace wavecheck {
namespace {

Result checkValues(Subject subject, const MachineFunction* code, const CheckOptions& options,
                   const Review& review = {}) {
  subject.knowledge = options.knowledge.get();
  try {
    Graph graph(subject.target.waveSize);
    Result values = decide(*compareWithMachine(graph, subject), options, review);
    return code ? withBlindSpots(subject, *code, std::move(values)) : values;
  } catch (const Unsupported& unsupported) {
    return {.verdict = Verdict::Unsupported, .reason = unsupported.what()};
  }
}

} // namespace

Result checkFunction(const Subject& subject, const CheckOptions& options) {
  const MachineFunction* code = subject.assembly.find(subject.source.getName());
  if (!code)
    return checkValues(subject, code, options);
  const StaticSubject rules{subject.assembly, *code, subject.target, &subject.source,
                            waitContextOf(subject.source)};
  return withStaticChecks(rules, [&] {
    Subject declared = subject;
    declared.declaredStackBytes = declaredStackBytes(rules);
    return checkValues(declared, code, options, [&](const Counterparts& counterparts) {
      return reviewMemoryModel(rules, counterparts);
    });
  });
}

Replay replayFunction(const Subject& subject, const Witness& witness) {
  try {
    Graph graph(subject.target.waveSize);
    return replay(*compareWithMachine(graph, subject), witness);
  } catch (const Unsupported& unsupported) {
    return {{.verdict = Verdict::Unsupported, .reason = unsupported.what()}};
  }
}

} // namespace wavecheck
