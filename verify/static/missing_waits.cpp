#include "verify/static/missing_waits.h"

#include "support/errors.h"

#include <llvm/ADT/StringRef.h>

namespace wavecheck {
namespace {

StaticFault missingWait(llvm::StringRef message) {
  return {.check = "waits",
          .rule = "missing-wait",
          .source = "Data Dependency Resolution, in each of AMD's guides",
          .message = message.str()};
}

StaticFault faultOf(const WaitHazard& hazard, const MachineFunction& code) {
  StaticFault fault = missingWait(llvm::StringRef(describe(hazard, code)).rsplit("; it needs ").first);
  fault.fix = "`" + hazard.wait + "`";
  fault.first =
      hazard.operation ? placeOf(code.instructions[*hazard.operation]) : Place{"an operation of the caller"};
  fault.second = hazard.use < code.instructions.size() ? placeOf(code.instructions[hazard.use])
                                                       : Place{"the end of the code"};
  for (size_t index : hazard.path)
    fault.path.push_back(placeOf(code.instructions[index]));
  return fault;
}

} // namespace

void findMissingWaits(const StaticSubject& subject, StaticReport& report) {
  // `lint` gives each callee a report of its own.
  WaitReport waits =
      subject.isLint ? reportWaits(subject.code, subject.target, subject.waits)
                     : WaitReport{checkWaits(subject.assembly, subject.code, subject.target, subject.waits)};
  if (waits.result.verdict == Verdict::Unsupported)
    throw Unsupported(waits.result.reason);
  if (waits.result.verdict == Verdict::Inconclusive && !report.refusal)
    report.refusal = waits.result;
  if (waits.result.verdict == Verdict::Miscompile && waits.hazards.empty())
    report.faults.push_back(missingWait(llvm::StringRef(waits.result.reason).split(": ").second));
  for (const WaitHazard& hazard : waits.hazards)
    report.faults.push_back(faultOf(hazard, subject.code));
  for (const WaitAdvice& advice : waits.advice)
    report.advice.push_back({"waits", nameOf(advice.kind),
                             placeOf(subject.code.instructions[advice.instruction]), advice.message});
  for (const std::string& id : waits.result.assumes)
    report.assume(id);
}

const char* nameOf(WaitAdvice::Kind kind) {
  switch (kind) {
  case WaitAdvice::Kind::Unneeded: return "unneeded";
  case WaitAdvice::Kind::TooStrong: return "too-strong";
  case WaitAdvice::Kind::Hoistable: return "hoistable";
  }
  return "";
}

} // namespace wavecheck
