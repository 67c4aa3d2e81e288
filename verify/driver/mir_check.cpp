#include "verify/driver/mir_check.h"

#include "codegen/mir/mir_interface.h"
#include "support/errors.h"
#include "verify/comparisons/target_mir_comparison.h"
#include "verify/core/comparison.h"

#include <llvm/ADT/StringRef.h>

namespace wavecheck {
namespace {

/// Each side has its own values for what is left unspecified. A difference counts only if it stays when those
/// are all zero, and when they are all ones.
bool restsOnUnspecifiedBits(Comparison& comparison, const Counterexample& found) {
  for (const bool ones : {false, true}) {
    Witness witness = found.witness;
    for (auto& [name, lanes] : witness.inputs)
      if (name.starts_with("junk") || name.starts_with("undef "))
        lanes = {ones ? llvm::APInt::getAllOnes(lanes[0].getBitWidth())
                      : llvm::APInt::getZero(lanes[0].getBitWidth())};
    if (witness.inputs == found.witness.inputs)
      continue;
    const Result again = replay(comparison, witness).result;
    if (again.verdict != Verdict::Miscompile || again.counterexample->expected.hex != found.expected.hex)
      return true;
  }
  return false;
}

Result checkTargetMir(const MirSubject& subject, const CheckOptions& options, bool unusedResults) {
  Graph graph(subject.target.waveSize);
  const std::unique_ptr<Comparison> comparison = compareTargetMir(graph, subject, unusedResults);
  Result result = decide(*comparison, options);
  if (!result.counterexample)
    return result;
  // A pass need not keep a register that nothing reads.
  if (unusedResults)
    if (Result strict = checkTargetMir(subject, options, false); strict.verdict > Verdict::Tested)
      return strict;
  std::string freedom = unusedResults ? "a register that nothing reads" : freedomOf(subject.before);
  if (result.verdict == Verdict::Miscompile && freedom.empty() &&
      restsOnUnspecifiedBits(*comparison, *result.counterexample))
    freedom = "unspecified bits";
  if (result.verdict == Verdict::Miscompile && !freedom.empty()) {
    result.verdict = Verdict::Inconclusive;
    result.reason = "the difference may rest on " + freedom;
  }
  return result;
}

} // namespace

Result checkMirFunction(const MirSubject& subject, const CheckOptions& options) {
  try {
    if (stageOf(subject.before) != MirStage::Generic)
      return checkTargetMir(subject, options, /*unusedResults=*/true);
    Graph graph(subject.target.waveSize);
    return decide(*compareMir(graph, subject), options);
  } catch (const Unsupported& unsupported) {
    return {.verdict = Verdict::Unsupported, .reason = unsupported.what()};
  }
}

} // namespace wavecheck
