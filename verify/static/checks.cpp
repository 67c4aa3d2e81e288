#include "verify/static/checks.h"

#include "support/errors.h"
#include "verify/static/hazards/hazards.h"
#include "verify/static/launch/launch.h"
#include "verify/static/memory_model/memory_model.h"
#include "verify/static/missing_waits.h"

#include <llvm/ADT/STLExtras.h>

namespace wavecheck {
namespace {

struct Check {
  const char* name;
  bool Progress::* isDue; ///< Null if each of its rules says so for itself.
  /// Adds to the report. May throw Unsupported.
  void (*run)(const StaticSubject&, StaticReport&);
};

constexpr Check checks[] = {
    {"waits", &Progress::hasWaits, findMissingWaits},
    {"hazards", nullptr, findHazards},
    {"memory-model", &Progress::isFinished, checkMemoryModel},
    {"launch", &Progress::isFinished, checkLaunch},
};

} // namespace

StaticReport checkStatically(const StaticSubject& subject) {
  StaticReport report;
  for (const Check& check : checks) {
    auto refuse = [&](const char* reason) {
      if (!report.refusal)
        report.refusal = {.verdict = Verdict::Unsupported, .method = check.name, .reason = reason};
    };
    try {
      if (!check.isDue || subject.progress.*check.isDue)
        check.run(subject, report);
    } catch (const Unsupported& unsupported) {
      refuse(unsupported.what());
    } catch (const InputError& error) {
      // One function that jumps into another need not stop the check of the rest.
      refuse(error.what());
    }
  }
  if (!subject.refusal.empty() && !report.refusal)
    report.refusal = {.verdict = Verdict::Unsupported, .method = "lint", .reason = subject.refusal};
  return report;
}

Result withStaticChecks(const StaticSubject& subject, llvm::function_ref<Result()> checkValues) {
  StaticReport report = checkStatically(subject);
  Result rules = report.result();
  if (rules.verdict == Verdict::Miscompile && rules.method != "memory-model")
    return rules;
  Result values = checkValues();
  // The memory model's rules say what the source asks, and one that is never defined asks nothing.
  if (rules.verdict == Verdict::Miscompile)
    return values.verdict == Verdict::Undefined ? values : rules;
  // A doubtful rule says more than that the values could not be judged, and less than a difference in them.
  if (rules.verdict == Verdict::Inconclusive && values.verdict < Verdict::Rejected && !values.counterexample)
    return rules;
  if (values.verdict > Verdict::Tested)
    return values;
  if (rules.verdict != Verdict::Proved)
    return rules;
  for (std::string& id : rules.assumes)
    if (!llvm::is_contained(values.assumes, id))
      values.assumes.push_back(std::move(id));
  return withoutProof(std::move(values), report.obstacle);
}

} // namespace wavecheck
