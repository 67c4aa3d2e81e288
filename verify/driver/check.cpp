#include "verify/driver/check.h"

#include "semantics/term/graph.h"
#include "support/errors.h"
#include "verify/core/comparison.h"
#include "verify/static/waits/waits.h"

#include <llvm/IR/Function.h>

namespace wavecheck {
namespace {

Result checkValues(const Subject& subject, const CheckOptions& options) {
  try {
    Graph graph(subject.target.waveSize);
    return decide(*compareWithMachine(graph, subject), options);
  } catch (const Unsupported& unsupported) {
    return {.verdict = Verdict::Unsupported, .reason = unsupported.what()};
  }
}

} // namespace

Result checkFunction(const Subject& subject, const CheckOptions& options) {
  const MachineFunction* code = subject.assembly.find(subject.source.getName());
  if (!code)
    return checkValues(subject, options);
  Result waits = checkWaits(subject.assembly, *code, subject.target, waitContextOf(subject.source));
  if (waits.verdict == Verdict::Miscompile)
    return waits;
  Result result = checkValues(subject, options);
  if (result.verdict > Verdict::Tested)
    return result;
  if (waits.verdict != Verdict::Proved)
    return waits;
  for (std::string& id : waits.assumes)
    if (std::ranges::find(result.assumes, id) == result.assumes.end())
      result.assumes.push_back(std::move(id));
  return result;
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
