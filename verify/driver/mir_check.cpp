#include "verify/driver/mir_check.h"

#include "support/errors.h"
#include "verify/core/comparison.h"

namespace wavecheck {

Result checkMirFunction(const MirSubject& subject, const CheckOptions& options) {
  try {
    Graph graph(subject.target.waveSize);
    return decide(*compareMir(graph, subject), options);
  } catch (const Unsupported& unsupported) {
    return {.verdict = Verdict::Unsupported, .reason = unsupported.what()};
  }
}

} // namespace wavecheck
